import type { Message, TeamBoard } from '../contract/index.ts';
import { circleOf } from './access.ts';
import { type Context, createContext, type Dependencies } from './context.ts';
import { resetSpawns } from './creations.ts';
import { createMembership } from './membership.ts';
import { createNotes } from './notes.ts';
import { createReading } from './reading.ts';
import { keepRosterTrue } from './roster.ts';
import { createSending } from './sending.ts';
import { descendantsOf, subagentHandlers } from './subagents.ts';
import { taskHandlers } from './tasks/handlers.ts';
import { readLog } from './tasks/log.ts';

export type { Charter } from './context.ts';
export { notes } from './tables.ts';
export type Team = ReturnType<typeof createTeam>;

function messageLeft(context: Context, message: Message, turnId: string | null): void {
  const { directory, relays, memory, endings } = context;
  const { sessionId } = message;
  const relay = relays.carriedBy(message);
  if (!turnId) {
    if (relay) endings.withdrawn(relay);
    endings.review(sessionId);
  } else if (relay) {
    relays.update(relay.id, { turnId });
    memory.set(sessionId, { causeId: relay.id });
  } else if (message.from.type === 'user') {
    memory.set(sessionId, { causeId: null });
    const teamId = circleOf(context, sessionId);
    const members = new Set([teamId, ...directory.membersOf(teamId).map(({ id }) => id)]);
    relays.resetCounts([...members].flatMap((id) => [id, ...descendantsOf(context, id)]));
    resetSpawns(context, [...members]);
  }
}

export function createTeam(dependencies: Dependencies) {
  const context = createContext(dependencies);
  const { directory, memory, edges, relays, endings, tasks } = context;
  const { hooks } = directory;
  const notes = createNotes(context);

  hooks.turnBegan.push(({ sessionId }) => memory.set(sessionId, { stopped: false }));
  hooks.turnEnded.push((turn) => endings.turnEnded(turn));
  hooks.messageLeft.push((message, turnId) => messageLeft(context, message, turnId));
  hooks.stopping.push((id) => endings.stopping(id));
  hooks.commitsElsewhere.push((id) => {
    const [, parentId] = directory.lineOf(id);
    return !!parentId && hooks.commitsElsewhere.some((hook) => hook(parentId));
  });
  keepRosterTrue(context);
  const reading = createReading(context);

  return {
    handlers: {
      ...createMembership(context),
      ...createSending(context),
      ...reading.handlers,
      ...subagentHandlers(context),
      ...taskHandlers(context),
      ...relays.handlers,
      ...notes.handlers,
    },
    /** The end of a session's conversation, for a model to read. */
    extractOf: reading.extractOf,
    board: (): TeamBoard => ({ edges: edges.list(), tasks: tasks.list(), notes: notes.list() }),
    /** Whether a subagent, task or delegate is yet to wake the session. An answer that has come is in its mailbox instead. */
    waitsOnOthers: (sessionId: string): boolean => endings.awaitedBy(sessionId).length > 0,
    /** Services too, whose exit would wake it. */
    runsTasks: (sessionId: string): boolean => tasks.running(sessionId).length > 0,
    /** Only what is saved, so that a listener to that saving can call it. */
    taskOutput: (id: string, from: number) => readLog(context.store, tasks.saved(id), from),
    /** The loop guard forgets the relays to and from this session. */
    resetLoopGuard: (sessionId: string): void => relays.resetCounts([sessionId]),
    /** Its subagents, at all levels. */
    descendantsOf: (sessionId: string): string[] => descendantsOf(context, sessionId),
    /** Call it once the sessions are reconciled. */
    reconcile(): void {
      tasks.interruptAll();
      context.store.transaction(() => endings.reviewAll());
    },
    close: () => tasks.close(),
  };
}
