import type { FileEdit } from '../../contract/index.ts';
import type { AgentPort, ToolRequest } from '../driver.ts';

export interface Call {
  request: ToolRequest;
  threadId: string;
  /** `cleared`: the gate has let it through. `running`: Codex has reported it, and will report its end. */
  stage: 'gating' | 'cleared' | 'running';
  /** The patch that Codex will bring to the hook once more, under another id. */
  repeats?: string;
  /** The changes as Codex understands them. */
  changes?: FileEdit[];
  /** It waited at the gate for so long that the model may have stopped waiting for it. */
  clearedLate?: boolean;
  /** For a command that has outlived its step: whether the model is still taken to wait for it. */
  lingers?: 'awaited' | 'background';
  /** It has not passed the gate. */
  ungated?: true;
  /** Work that must be over before the hub hears of its end. */
  beforeEnd?(ok: boolean): Promise<void>;
}

/** The tool calls that have started and not ended. */
export class Calls {
  private readonly open = new Map<string, Call>();
  private readonly started = new Set<string>();

  constructor(
    private readonly port: AgentPort,
    private readonly changed: () => void,
  ) {}

  get all(): Call[] {
    return [...this.open.values()];
  }

  get(id: string): Call | undefined {
    return this.open.get(id);
  }

  knows(id: string): boolean {
    return this.started.has(id);
  }

  start(call: Call, parentId: string | undefined): Call {
    const { callId: id, tool: name, title, action } = call.request;
    const input = action.kind === 'command' ? action.command : action.kind === 'other' ? action.input : '';
    const edits = action.kind === 'write' ? action.edits : undefined;
    this.open.set(id, call);
    this.started.add(id);
    this.port.emit({ type: 'tool_started', id, name, title, kind: action.kind, input, edits, parentId });
    return call;
  }

  advance(call: Call, stage: Call['stage']): void {
    call.stage = stage;
    this.changed();
  }

  end(id: string, ok: boolean, output?: string): void {
    if (!this.open.delete(id)) return;
    this.port.emit({ type: 'tool_ended', id, ok, output });
    this.changed();
  }

  /** The hub marks what is still open at the end of a turn as cancelled. */
  forget(): void {
    this.open.clear();
    this.started.clear();
    this.changed();
  }

  /** A step is over. The model may poll the commands that still run, or go on without them. */
  endStep(threadId: string): void {
    this.sweep(threadId);
    for (const call of this.all)
      if (call.threadId === threadId && call.stage === 'running' && call.request.action.kind === 'command')
        call.lingers ??= 'awaited';
  }

  /** The model has turned to something else. */
  moveOn(threadId: string): void {
    for (const call of this.all)
      if (call.threadId === threadId && call.lingers === 'awaited') this.linger(call, 'background');
  }

  /** The model has polled a command. Codex says so only once the poll is over. */
  polled(id: string): void {
    const call = this.open.get(id);
    if (call?.lingers === 'background') this.linger(call, 'awaited');
  }

  /**
   * Ends the calls of a finished step that Codex never reported. It is silent about its simplest tools, and about a
   * call that it refused after the hook: a patch that does not fit, or one that the user's own rules or hooks forbid.
   */
  sweep(threadId?: string): void {
    for (const { request, stage, ...call } of this.all) {
      if (stage !== 'cleared' || (threadId && call.threadId !== threadId)) continue;
      const ok = request.action.kind === 'other' && request.action.effect === 'none';
      this.end(request.callId, ok, ok ? undefined : 'Codex refused or gave up this call, and has told the agent why.');
    }
  }

  private linger(call: Call, how: Call['lingers']): void {
    call.lingers = how;
    this.port.emit({ type: 'tool_backgrounded', id: call.request.callId, background: how === 'background' });
  }
}
