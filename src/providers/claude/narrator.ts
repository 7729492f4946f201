import type { SDKAssistantMessage, SDKMessage, SDKPartialAssistantMessage } from '@anthropic-ai/claude-agent-sdk/core';
import type { AgentPort } from '../driver.ts';
import type { Calls } from './calls.ts';
import { type ToolInput, textOf } from './tools.ts';

/** The model of messages that the program made up itself: errors, and the output of its own commands. */
const SYNTHETIC = '<synthetic>';

/** Whether the program keeps this message in the conversation's own transcript, under its `uuid`. */
export const isSaved = (message: SDKMessage): boolean =>
  (message.type === 'user' || (message.type === 'assistant' && message.message.model !== SYNTHETIC)) &&
  !message.parent_tool_use_id;

/** Turns the program's messages into what the transcript shows. */
export class Narrator {
  /** The main agent's latest text. */
  lastWords = '';
  /** Tokens in the context after the latest reply. */
  contextUsed = 0;
  private texts = 0;
  private openText: string | undefined;
  private streamedMessage: string | undefined;
  private promptTokens = 0;

  constructor(
    private readonly port: AgentPort,
    private readonly calls: Calls,
  ) {}

  hear(message: SDKMessage): void {
    if (message.type === 'stream_event') this.stream(message);
    else if (message.type === 'assistant') this.reply(message);
    else if (message.type === 'system') this.system(message);
    else if (message.type === 'user' && typeof message.message.content !== 'string') {
      for (const block of message.message.content) {
        if (block.type === 'tool_result') this.calls.end(block.tool_use_id, !block.is_error, textOf(block.content));
      }
    } else if (message.type === 'conversation_reset') {
      this.notice('info', 'The context was cleared: Claude no longer knows the messages above.');
      this.port.emit({ type: 'todos', todos: [] });
      this.context(0);
    }
  }

  /** The output of a command of the program's own: Markdown, or else lines that are laid out for a terminal. */
  print(output: string): void {
    const laidOut = output.includes('\n') && !/^(#|```)/m.test(output);
    this.say('text', laidOut ? `\`\`\`\n${output}\n\`\`\`` : output);
  }

  private say(kind: 'text' | 'thinking', delta: string, parentId?: string): void {
    const id = `text-${++this.texts}`;
    this.port.emit({ type: 'text', id, kind, delta, parentId });
    this.port.emit({ type: 'text_ended', id });
  }

  notice(level: 'info' | 'warning', text: string): void {
    this.port.emit({ type: 'notice', level, text });
  }

  private context(used: number): void {
    this.contextUsed = used;
    this.port.emit({ type: 'context', used, max: null });
  }

  private endText(): void {
    if (this.openText) this.port.emit({ type: 'text_ended', id: this.openText });
    this.openText = undefined;
  }

  private stream({ event, parent_tool_use_id }: SDKPartialAssistantMessage): void {
    if (parent_tool_use_id) return;
    if (event.type === 'content_block_delta') {
      const { delta } = event;
      if (delta.type !== 'text_delta' && delta.type !== 'thinking_delta') return;
      this.openText ??= `text-${++this.texts}`;
      const [kind, text] =
        delta.type === 'text_delta' ? (['text', delta.text] as const) : (['thinking', delta.thinking] as const);
      this.port.emit({ type: 'text', id: this.openText, kind, delta: text });
    } else if (event.type === 'content_block_stop') this.endText();
    else if (event.type === 'message_start') {
      this.endText();
      this.streamedMessage = event.message.id;
      this.promptTokens = promptSize(event.message.usage);
    } else if (event.type === 'message_delta') {
      // Some gateways count the prompt only at the end.
      this.context(Math.max(this.promptTokens, promptSize(event.usage)) + event.usage.output_tokens);
    }
  }

  /** Subagents' replies come only whole, and so does a reply whose stream broke. */
  private reply({ message, parent_tool_use_id }: SDKAssistantMessage): void {
    if (message.model === SYNTHETIC) return;
    const parentId = parent_tool_use_id ?? undefined;
    const streamed = !parentId && message.id === this.streamedMessage;
    for (const block of message.content) {
      if (block.type === 'tool_use')
        this.calls.announce(block.id, { name: block.name, input: block.input as ToolInput }, parentId);
      if (block.type === 'text' && !parentId) this.lastWords = block.text;
      if (block.type === 'text' && !streamed) this.say('text', block.text, parentId);
      if (block.type === 'thinking' && !streamed) this.say('thinking', block.thinking, parentId);
    }
  }

  private system(message: Extract<SDKMessage, { type: 'system' }>): void {
    switch (message.subtype) {
      case 'task_started':
        if (message.tool_use_id) this.calls.subagentStarted(message.task_id, message.tool_use_id);
        break;
      case 'permission_denied':
        this.calls.end(message.tool_use_id, false, message.message);
        break;
      case 'compact_boundary': {
        const { pre_tokens, post_tokens } = message.compact_metadata;
        this.port.emit({ type: 'compacted', tokensBefore: pre_tokens, tokensAfter: post_tokens ?? null });
        if (post_tokens !== undefined) this.context(post_tokens);
        break;
      }
      case 'status':
        if (message.compact_error) this.notice('warning', `Compaction failed: ${message.compact_error}`);
        break;
      case 'local_command_output':
        this.print(message.content);
        break;
      case 'informational':
        // Claude Code too shows `info` only in its detailed view.
        if (message.level !== 'info') this.notice(message.level === 'warning' ? 'warning' : 'info', message.content);
        break;
      case 'model_refusal_fallback':
        this.notice('warning', message.content);
        break;
    }
  }
}

type PromptUsage = Record<'input_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens', number | null>;

const promptSize = (usage: PromptUsage) =>
  (usage.input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
