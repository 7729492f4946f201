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
}

/** The tool calls that have started and not ended. */
export class Calls {
  private readonly open = new Map<string, Call>();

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

  start(call: Call, parentId: string | undefined): Call {
    const { callId: id, tool: name, title, action } = call.request;
    const input = action.kind === 'command' ? action.command : action.kind === 'other' ? action.input : '';
    const edits = action.kind === 'write' ? action.edits : undefined;
    this.open.set(id, call);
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
}
