import { resolve } from 'node:path';
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { systemClock, within } from '../../store/index.ts';
import type { AgentPort, ToolRequest } from '../driver.ts';
import { describeCall, merge } from './calls.ts';
import { diffsOf, textOf } from './fields.ts';
import type { Preset } from './preset.ts';

const INPUT_MS = 10_000;

interface Call {
  state: ToolCallUpdate;
  request: ToolRequest;
  started: boolean;
  asked: boolean;
  ended: boolean;
  output: string;
}

/** Tells the hub what an agent says and does in one turn. */
export class Narrator {
  /** The latest message. */
  lastWords = '';
  private text: { id: string; kind: 'text' | 'thinking'; messageId: ContentChunk['messageId'] } | undefined;
  private texts = 0;
  private readonly awaitingInput = new Map<string, () => void>();
  private readonly calls = new Map<string, Call>();

  constructor(
    private readonly port: AgentPort,
    private readonly cwd: string,
    private readonly known: Preset | undefined,
    /** Called once a call that can change things has been made without asking. */
    private readonly onUnasked: (title: string) => void,
  ) {}

  tell(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.say('text', update);
        break;
      case 'agent_thought_chunk':
        this.say('thinking', update);
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.progress(update);
        break;
      case 'plan':
        this.port.emit({
          type: 'todos',
          todos: update.entries.map(({ content, status }) => ({ text: content, status })),
        });
        break;
    }
  }

  /** Notes that the agent asks about a call, and gives the request for the gate. Undefined: it never said what it is. */
  async asks(update: ToolCallUpdate): Promise<ToolRequest | undefined> {
    const id = update.toolCallId;
    if (this.known?.asksEarly && !this.calls.get(id)?.started) {
      const told = new Promise<true>((resolve) => this.awaitingInput.set(id, () => resolve(true)));
      if (!(await within(systemClock, INPUT_MS, told))) return undefined;
    }
    // A further question about a call, such as whether it may leave the folder, does not change what the call is.
    const isAside = update.kind === 'other' && (this.calls.get(id)?.state.kind ?? 'other') !== 'other';
    const call = this.note(isAside ? { toolCallId: id } : update, true);
    call.asked = true;
    return call.request;
  }

  /** Ends a call that the agent will not carry out; not every agent says so. */
  refused(id: string, reason: string): void {
    const call = this.calls.get(id);
    if (call) call.ended = true;
    this.port.emit({ type: 'tool_ended', id, ok: false, output: reason });
  }

  endText(): void {
    if (this.text) this.port.emit({ type: 'text_ended', id: this.text.id });
    this.text = undefined;
  }

  private say(kind: 'text' | 'thinking', { content, messageId }: ContentChunk): void {
    if (content.type !== 'text') return;
    if (this.text?.kind !== kind || this.text.messageId !== messageId) {
      this.endText();
      this.text = { id: `text-${++this.texts}`, kind, messageId };
      if (kind === 'text') this.lastWords = '';
    }
    if (kind === 'text') this.lastWords += content.text;
    this.port.emit({ type: 'text', id: this.text.id, kind, delta: content.text });
  }

  /** Once a call has asked, it is shown as what the gate judged. */
  private note(update: ToolCallUpdate, asking = false): Call {
    const before = this.calls.get(update.toolCallId);
    if (before?.asked && !asking) return before;
    const state = merge(before?.state, update);
    const facts = this.known?.factsOf(state) ?? {};
    const { input, ...request } = describeCall(state, facts, this.cwd);
    if (facts.todos) this.port.emit({ type: 'todos', todos: facts.todos });
    const call = Object.assign(before ?? { started: false, asked: false, ended: false, output: '' }, {
      state,
      request,
    });
    this.calls.set(update.toolCallId, call);
    const { callId: id, tool: name, title, action } = request;
    if (!before) this.endText();
    const edits = action.kind === 'write' ? action.edits : [];
    this.port.emit({ type: 'tool_started', id, name, title, kind: action.kind, input, edits });
    return call;
  }

  private progress(update: ToolCallUpdate): void {
    const { toolCallId: id, status, content } = update;
    if (this.calls.get(id)?.ended) return;
    const call = this.note(update);
    const { action, title } = call.request;
    call.started ||= status === 'in_progress';
    if (call.started) this.awaitingInput.get(id)?.();
    const output = textOf(content);
    const isCommand = call.state.kind === 'execute';
    // A preset's program always asks, though it may report a command as running first.
    if (isCommand && call.started && !call.asked && !this.known) this.port.emit({ type: 'ungated_command', id });
    if (status === 'in_progress' && call.asked && output.startsWith(call.output)) {
      this.port.emit({ type: 'tool_output', id, delta: output.slice(call.output.length) });
      call.output = output;
    }
    if (status !== 'completed' && status !== 'failed') return;
    call.ended = true;
    const unasked = status === 'completed' && !call.asked && (isCommand || action.kind === 'write');
    if (unasked && action.kind === 'write') {
      const files = diffsOf(call.state.content).map(({ path, oldText }) => ({
        path: resolve(this.cwd, path),
        before: oldText ?? null,
      }));
      this.port.emit({ type: 'ungated_write', files });
    }
    this.port.emit({ type: 'tool_ended', id, ok: status === 'completed', output: output || undefined });
    if (unasked) this.onUnasked(title);
  }
}
