import type { Delta, Tails, Transcript } from '../contract/index.ts';
import { createCore, type Dependencies } from './core.ts';
import { createDirectory } from './directory.ts';
import { approvalHandlers } from './handlers/approvals.ts';
import { messageHandlers } from './handlers/messages.ts';
import { sessionHandlers } from './handlers/sessions.ts';
import { createPast } from './past.ts';

export type { Directory } from './directory.ts';
export { fenced, frame, quote, quoteName } from './framing.ts';
export type { Charge, EndedTurn } from './hooks.ts';
export { INSTRUCTIONS } from './instructions.ts';
export type { Past } from './past.ts';
export { UNNAMED } from './records.ts';
export { widerRights, withinParent } from './rights.ts';
export { asInFolder, type Ground, type Seat } from './seat.ts';
export { agentSetup, items, sessions, usage } from './tables.ts';
export { briefOf } from './transcript/own-tools.ts';
export { adding, localDay } from './usage/ledger.ts';

const SNAPSHOT_ITEMS = 100;

export type Sessions = ReturnType<typeof createSessions>;

export function createSessions(dependencies: Dependencies) {
  const core = createCore(dependencies);
  const { store, records, queue, pool, spare, runner } = core;
  const directory = createDirectory(core);

  store.listen((_, event) => {
    const resource = event.type === 'list.changed' && event.resource;
    if (event.type === 'settings.changed' || resource === 'provider') {
      queue.wake();
      pool.review();
    }
    // Starting a spare takes the CPU from whatever else starts, so a new session's first turn goes first.
    const turnEnded = event.type === 'item.changed' && event.item.type === 'turn_end';
    if (
      turnEnded ||
      event.type === 'session.deleted' ||
      resource === 'provider' ||
      resource === 'folder' ||
      resource === 'connection'
    )
      spare.review();
  });

  return {
    directory,
    past: createPast(core),
    handlers: { ...sessionHandlers(core, directory), ...messageHandlers(core), ...approvalHandlers(core) },
    board: () => ({
      sessions: records.list(false, true),
      approvals: core.approvals.list(),
      totals: core.ledger.totals(),
    }),
    transcript(sessionId: string): Transcript | undefined {
      if (!records.find(sessionId)) return undefined;
      return { items: core.transcripts.page(sessionId, SNAPSHOT_ITEMS), mailbox: core.mailbox.list(sessionId) };
    },
    /** The text being written in a session, which is ahead of its stored items. */
    openTexts: (sessionId: string) => runner.turnOf(sessionId)?.recorder.openTexts ?? [],
    onStream: (listener: (frame: Delta | Tails) => void) => core.streams.listen(listener),
    holderOf: (token: string) => pool.holderOf(token),
    wantSpare: (wanted: boolean) => spare.want(wanted),
    /** Call these once every feature has added its hooks: the first before any request, the second when agents can reach the hub. */
    isBusy: () => runner.turns.length > 0,
    reconcile: () => store.transaction(() => core.turnLog.reconcile()),
    start: (options: { backlog: boolean }) => queue.start(options),
    async close(): Promise<void> {
      queue.close();
      spare.want(false);
      await runner.close();
      await pool.close();
      core.streams.flush();
      core.attachments.close();
    },
  };
}
