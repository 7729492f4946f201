import type { FileEdit } from '../../contract/index.ts';
import type { AgentPort, ToolRequest } from '../driver.ts';
import { describeResult, type ToolUse, titleOf, todosOf } from './tools.ts';

interface Call extends ToolUse {
  parentId: string | undefined;
  /** `silent`: a question or a plan, which the transcript shows as the user's decision. */
  state: 'announced' | 'running' | 'silent' | 'ended';
}

/**
 * The tool calls of a turn. The program's messages about a call and its hooks for it arrive in either order, and only
 * the hooks hold the next call back; so a call starts and ends with whichever comes first.
 */
export class Calls {
  private readonly calls = new Map<string, Call>();
  /** The call that started each subagent. */
  private readonly parents = new Map<string, string>();

  constructor(private readonly port: AgentPort) {}

  subagentStarted(agentId: string, callId: string): void {
    this.parents.set(agentId, callId);
  }

  announce(id: string, use: ToolUse, parentId: string | undefined): void {
    if (!this.calls.has(id)) this.calls.set(id, { ...use, parentId, state: 'announced' });
  }

  start(use: ToolUse, { callId: id, title, action }: ToolRequest, agentId: string | undefined): void {
    const parentId = this.calls.get(id)?.parentId ?? this.parents.get(agentId ?? '');
    const edits = action.kind === 'write' ? action.edits : undefined;
    this.calls.set(id, { ...use, parentId, state: 'running' });
    const input = action.kind === 'command' ? action.command : edits ? '' : JSON.stringify(use.input, null, 2);
    this.port.emit({ type: 'tool_started', id, name: use.name, title, kind: action.kind, input, edits, parentId });
  }

  silence(id: string, use: ToolUse): void {
    this.calls.set(id, { ...use, parentId: undefined, state: 'silent' });
  }

  succeed(id: string, response: unknown): void {
    const call = this.calls.get(id);
    if (call?.state !== 'running') return;
    if (call.name === 'TodoWrite' && !call.parentId) this.port.emit({ type: 'todos', todos: todosOf(call.input) });
    const { output, edits } = describeResult(call, response);
    this.end(id, true, output, edits);
  }

  end(id: string, ok: boolean, output: string, edits?: FileEdit[]): void {
    const call = this.calls.get(id);
    if (call?.state === 'announced') {
      // The program turned it down before any hook.
      const { name, parentId } = call;
      const input = JSON.stringify(call.input, null, 2);
      this.port.emit({ type: 'tool_started', id, name, title: titleOf(call), kind: 'other', input, parentId });
    } else if (call?.state !== 'running') return;
    this.calls.set(id, { ...call, input: {}, state: 'ended' });
    this.port.emit({ type: 'tool_ended', id, ok, output, edits });
  }

  clear(): void {
    this.calls.clear();
    this.parents.clear();
  }
}
