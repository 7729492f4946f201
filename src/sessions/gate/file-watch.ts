import type { Effect, TurnWatch, Waiting } from '../../changes/index.ts';
import { oneLine } from '../../contract/index.ts';
import { fromDirectory } from '../../folders/index.ts';
import type { AgentEvent, ToolRequest } from '../../providers/index.ts';
import { reportFault } from '../../store/index.ts';
import type { Core } from '../core.ts';
import type { Turn } from '../turn.ts';
import type { Inspection } from './decide.ts';

const PROMPT_CHARS = 300;
/** These show at most a few lines of a file, which is not seeing it. */
const SEARCHES = new Set(['Grep', 'Glob']);

/** A turn's ChangeSet begins with its first tool call, so a turn that only talks costs no checkpoint. */
export function changesOf({ changes, records, folders, turnLog }: Core, turn: Turn): Promise<TurnWatch> {
  const { id: turnId, sessionId, providerId, startedAt } = turn;
  if (!turn.changes) {
    const { title, folderId, kind } = records.get(sessionId);
    const message = turnLog.promptOf(turnId);
    // A worker's brief names its work in the first paragraph, and goes on with rules and output.
    const prompt = oneLine(kind === 'worker' ? (message.split('\n\n', 1)[0] ?? '') : message, PROMPT_CHARS);
    turn.changes = changes.beginTurn(
      {
        turnId,
        sessionId,
        providerId,
        startedAt,
        prompt,
        author: title,
        folder: folders.get(folderId),
      },
      turn.seat,
    );
  }
  return turn.changes;
}

/** Tells the turn's ChangeSet what the program reports of its calls. */
export function watchEvent(core: Core, turn: Turn, event: AgentEvent): void {
  const tell = (news: (changes: TurnWatch) => unknown, to = turn.changes) => void to?.then(news).catch(reportFault);
  // A ChangeSet that began after the turn was cut short might never be closed.
  const begun = () => (turn.signal.aborted ? turn.changes : changesOf(core, turn));
  if (event.type === 'tool_ended') tell((changes) => changes.settle(event.id, event.ok ? 'done' : 'failed'));
  if (event.type === 'tool_backgrounded') tell((changes) => changes.setBackground?.(event.id, event.background));
  if (event.type === 'ungated_command') tell((changes) => changes.watchUngated?.(event.id), begun());
  if (event.type === 'ungated_write') tell((changes) => changes.recordUngated?.(event.files), begun());
}

export function effectOf({ tool, action }: ToolRequest, call: Inspection, root: string): Effect {
  const at = (path: string) => fromDirectory(root, path);
  if (action.kind === 'write') {
    const writes = action.edits.flatMap(({ path, op, whole, movedTo }) => [
      { path: at(path), whole: !!whole || op !== 'update' },
      ...(movedTo ? [{ path: at(movedTo), whole: true, movedFrom: at(path) }] : []),
    ]);
    return { reads: [], writes, undeclared: false };
  }
  if (call.kind === 'command') {
    const undeclared = call.sandbox !== 'read-only' && call.parts.some((part) => part.effect === 'unknown');
    return { reads: call.shownFiles, writes: [], undeclared };
  }
  const reads = action.kind === 'read' && !SEARCHES.has(tool) ? action.paths.map(at) : [];
  return { reads, writes: [], undeclared: call.kind === 'other' && call.effect === 'unknown' };
}

export function waitingOf({ runner, records }: Core, turn: Turn, { signal }: ToolRequest): Waiting {
  const { sessionId } = turn;
  return {
    signal: AbortSignal.any([turn.signal, ...(signal ? [signal] : [])]),
    away: (result) => runner.away(turn, result),
    show(text) {
      turn.fileWait = text;
      records.touch(sessionId);
    },
  };
}
