import { reportFault } from '../../store/index.ts';
import type { Conversation } from './conversation.ts';
import { editOf } from './patch.ts';
import type { Item, Notification } from './protocol.ts';
import { adoptUngated } from './ungated.ts';

export function endOf(item: Item): { ok: boolean; output?: string } {
  const ok = !('status' in item) || item.status === 'completed';
  if (item.type === 'commandExecution') {
    const output = item.aggregatedOutput ?? undefined;
    return { ok, output: item.exitCode ? `${output?.replace(/\n?$/, '\n') ?? ''}Exit code ${item.exitCode}` : output };
  }
  if (item.type !== 'mcpToolCall') return { ok };
  const parts = item.result?.content.map(({ type, text }) => text ?? `(${type})`);
  return { ok, output: item.error?.message ?? parts?.join('\n') };
}

/** Turns Codex's items into the hub's texts and tool calls. */
export class Items {
  private readonly streamed = new Set<string>();

  constructor(private readonly talk: Conversation) {}

  read({ method, params }: Notification): void {
    const { threadId } = params;
    const { port } = this.talk;
    switch (method) {
      case 'item/agentMessage/delta':
        this.write(threadId, params.itemId, 'text', params.delta);
        return;
      case 'item/reasoning/summaryTextDelta':
      case 'item/reasoning/textDelta':
        this.write(threadId, params.itemId, 'thinking', params.delta);
        return;
      case 'item/reasoning/summaryPartAdded':
        this.write(threadId, params.itemId, 'thinking', this.streamed.has(params.itemId) ? '\n\n' : '');
        return;
      case 'item/commandExecution/outputDelta':
        port.emit({ type: 'tool_output', id: params.itemId, delta: params.delta });
        return;
      case 'item/commandExecution/terminalInteraction':
        this.talk.calls.polled(params.itemId);
        return;
      case 'item/started':
      case 'item/completed':
        this.item(threadId, params.item, method === 'item/completed');
        return;
      case 'turn/plan/updated': {
        const todos = params.plan.map(({ step, status }) => ({
          text: step,
          status: status === 'inProgress' ? ('in_progress' as const) : status,
        }));
        if (threadId === this.talk.id) port.emit({ type: 'todos', todos });
      }
    }
  }

  private write(threadId: string, id: string, kind: 'text' | 'thinking', delta: string): void {
    if (!delta) return;
    this.streamed.add(id);
    this.talk.port.emit({ type: 'text', id, kind, delta, parentId: this.talk.parentOf(threadId) });
  }

  private endText(threadId: string, id: string, kind: 'text' | 'thinking', whole: string): void {
    if (!this.streamed.has(id)) this.write(threadId, id, kind, whole);
    if (this.streamed.delete(id)) this.talk.port.emit({ type: 'text_ended', id });
  }

  private item(threadId: string, item: Item, ended: boolean): void {
    const { talk } = this;
    const isMain = threadId === talk.id;
    switch (item.type) {
      case 'agentMessage':
        if (item.phase === 'final_answer') talk.calls.moveOn(threadId);
        if (ended && item.questions?.length) talk.askAside(item.questions);
        else if (ended) this.endText(threadId, item.id, 'text', item.text);
        return;
      case 'userMessage':
        talk.unread.delete(item.clientId ?? '');
        return;
      case 'reasoning':
        if (ended) this.endText(threadId, item.id, 'thinking', item.summary.join('\n\n'));
        return;
      case 'plan':
        if (ended && isMain && talk.port.settings().mode === 'plan') talk.plan = item.text;
        else if (ended) this.endText(threadId, item.id, 'text', item.text);
        return;
      case 'contextCompaction':
        if (isMain) talk.meter.compaction(ended);
        if (isMain && ended) talk.compacted = true;
        return;
      default:
        this.call(threadId, item, ended);
    }
  }

  private call(threadId: string, item: Item, ended: boolean): void {
    const { talk } = this;
    const { calls } = talk;
    // These run at the model API, so they can be shown and not gated.
    if (item.type === 'webSearch' && ended && !calls.get(item.id)) {
      const action = { kind: 'other', input: item.query, effect: 'reads' } as const;
      const request = { callId: item.id, tool: 'Web search', title: item.query, action };
      calls.start({ request, threadId, stage: 'running' }, talk.parentOf(threadId));
    }
    if (!ended && !calls.get(item.id)) adoptUngated(talk, threadId, item);
    const call = calls.get(item.id);
    if (call) calls.advance(call, 'running');
    if (call && item.type === 'fileChange') call.changes = item.changes.map(editOf);
    if (!ended) return;
    const spawned =
      item.type === 'subAgentActivity'
        ? item.kind === 'started'
        : item.type === 'collabAgentToolCall' && item.tool === 'spawnAgent' && item.receiverThreadIds.length > 0;
    if (call && item.type === 'subAgentActivity') talk.adopt(item.agentThreadId, item.id, spawned, item.model);
    if (call && item.type === 'collabAgentToolCall')
      for (const id of item.receiverThreadIds) talk.adopt(id, item.id, spawned, null);
    // The call that spawned a subagent ends with that subagent's turn.
    if (spawned) return;
    const { ok, output } = endOf(item);
    // A command that the sandbox stopped ends bare. Its output comes with the PostToolUse hook.
    const bare = item.type === 'commandExecution' && item.status === 'failed' && output === undefined;
    if (call && bare) calls.advance(call, 'cleared');
    else if (call?.beforeEnd)
      void call
        .beforeEnd(ok)
        .catch(reportFault)
        .then(() => calls.end(item.id, ok, output));
    else calls.end(item.id, ok, output);
  }
}
