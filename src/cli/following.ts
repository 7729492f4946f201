import { type Board, edgesOf } from '../contract/index.ts';

/** A session, and the sessions and tasks that it waits on, directly or through others. With `all`, also those that it only messaged. */
export function followed(board: Board, id: string, all = false): Set<string> {
  const edges = edgesOf(board).filter(
    ({ kind, waiting }) => waiting || (all && (kind === 'pipe' || kind === 'subchat')),
  );
  const ids = new Set([id]);
  for (const known of ids) for (const { from, to } of edges) if (from === known) ids.add(to);
  return ids;
}

/** Whether the session is at work or will be woken. A paused mailbox moves no further, nor does a backlog that a temporary hub leaves alone. */
export function goesOn(board: Board, id: string): boolean {
  const ids = followed(board, id);
  return (
    board.tasks.some((task) => ids.has(task.id)) ||
    board.sessions.some(({ id, turn, hold, state }) => ids.has(id) && (turn || hold || state === 'awaiting_approval'))
  );
}
