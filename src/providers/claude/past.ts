import { relative } from 'node:path';
import type { SessionMessage } from '@anthropic-ai/claude-agent-sdk';
import type { ToolCall } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import type { PastItem, PastTurn, Saved } from '../archive.ts';
import { describeCall, editOf, type ToolInput, type ToolUse, textOf } from './tools.ts';

type Block =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'tool_use'; id: string; name: string; input: ToolInput }
  | { type: 'tool_result'; tool_use_id: string; content: unknown; is_error?: boolean }
  | { type: 'image' | 'document' };

/** The SDK gives these fields, and its types leave them out. */
type Entry = SessionMessage & {
  timestamp?: string;
  isCompactSummary?: boolean;
  message: { content: string | Block[] };
};

const tagged = (tag: string, text: string) => new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(text)?.[1];

/** What the user typed, out of what the program has wrapped around it. */
function typed(block: Block): string {
  if (block.type === 'image' || block.type === 'document') return `(${block.type})`;
  if (block.type !== 'text') return '';
  const command = block.text.startsWith('<command-') && tagged('command-name', block.text);
  if (command) return `${command} ${tagged('command-args', block.text) ?? ''}`.trim();
  return block.text.replace(/^<(system-reminder|local-command-caveat|ide_\w+)>.*?<\/\1>/s, '').trim();
}

/** A file has moved on since, so an edit is shown from the call's own texts. */
async function callOf(use: ToolUse, root: string): Promise<ToolCall> {
  const { name, input } = use;
  const call = { type: 'tool', name, output: '', status: 'cancelled' } as const;
  if (name === 'Write' || name === 'Edit') {
    const path = String(input.file_path);
    const edits = [editOf(use, path, name === 'Edit' ? String(input.old_string) : null)];
    return { ...call, title: isInside(root, path) ? relative(root, path) : path, kind: 'write', input: '', edits };
  }
  const { title, action } = await describeCall(use, { root, cwd: root, sandboxed: false });
  const shown = action.kind === 'command' ? action.command : JSON.stringify(input, null, 2);
  return { ...call, title, kind: action.kind, input: shown, edits: [] };
}

/** A saved conversation's messages as turns. */
export async function turnsOf(messages: SessionMessage[], { path, updatedAt }: Saved): Promise<PastTurn[]> {
  let turn: PastTurn = { items: [] };
  const turns = [turn];
  const calls = new Map<string, ToolCall & PastItem>();
  for (const { type, uuid, timestamp, isCompactSummary, message } of messages as Entry[]) {
    const at = timestamp ? Date.parse(timestamp) : updatedAt;
    const blocks: Block[] =
      typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    const isPrompt = type === 'user' && !blocks.some((block) => block.type === 'tool_result');
    const text = isPrompt ? blocks.map(typed).filter(Boolean).join('\n\n') : '';
    const aside = /^(?:<local-command-stdout>(.*)<\/local-command-stdout>|\[(Request interrupted by user).*\])$/s.exec(
      text,
    );
    if (isCompactSummary) turn.items.push({ type: 'compaction', tokensBefore: null, tokensAfter: null, at });
    else if (aside) turn.items.push({ type: 'notice', level: 'info', text: aside[1] ?? aside[2] ?? '', at });
    else if (text) {
      turn = { items: [{ type: 'message', text, at }] };
      turns.push(turn);
    }
    for (const block of isPrompt ? [] : blocks) {
      if (block.type === 'text' && type === 'assistant') turn.items.push({ type: 'text', text: block.text, at });
      if (block.type === 'thinking') turn.items.push({ type: 'thinking', text: block.thinking, at });
      if (block.type === 'tool_use') {
        const call = { ...(await callOf(block, path)), at };
        calls.set(block.id, call);
        turn.items.push(call);
      }
      const call = block.type === 'tool_result' && calls.get(block.tool_use_id);
      if (!call) continue;
      call.status = block.is_error ? 'failed' : 'done';
      if (block.is_error || call.edits.length === 0) call.output = textOf(block.content);
    }
    turn.end = uuid;
  }
  return turns;
}
