import {
  beginsTurn,
  type Item,
  messageOf,
  oneLine,
  type ParsedInput,
  Refusal,
  type RewindResult,
  type Session,
} from '../contract/index.ts';
import { INSTRUCTIONS } from '../sessions/index.ts';
import type { Context, Footing } from './context.ts';
import { handOverNote, summarise } from './summary.ts';

const TITLE_CHARS = 160;
const FILES_MOVED_ON =
  'This conversation goes on from a copy. Files may differ from what you remember, so read one again before you rely on it.';

const titled = ({ title }: Session, suffix: string) => `${oneLine(title, TITLE_CHARS)} (${suffix})`;

const openTurn = ({ past }: Context, id: string) =>
  past.turnsOf(id).find(({ status }) => status === 'running' || status === 'parked');

export function assertAtRest(context: Context, id: string): void {
  if (openTurn(context, id) || context.rewinding.has(id))
    throw new Refusal('conflict', 'id: this session is at work. Let its turn end, or stop it.', 'id');
}

function findMessage(items: Item[], messageId: string, field: string) {
  const item = items.find((other) => other.type === 'message' && other.messageId === messageId);
  if (item && beginsTurn(item)) return item;
  if (!item) throw new Refusal('not_found', `${field}: this session has no message "${messageId}".`, field);
  throw new Refusal('invalid', `${field}: that message came during a turn. Choose the one that began it.`, field);
}

/** A conversation that knows `kept` and nothing else: the program's own copy where it can make one, else a summary. */
async function footingFor(
  { providers, past }: Context,
  session: Session,
  kept: Item[],
  what: string,
): Promise<Footing> {
  const turnIds = new Set(kept.map(({ turnId }) => turnId));
  const answered = new Set(kept.flatMap(({ type, turnId }) => (type === 'text' || type === 'tool' ? turnId : [])));
  // A turn that never reached the program has left the conversation as it was.
  const last = past
    .turnsOf(session.id)
    .findLast(({ id, bookmark }) => turnIds.has(id) && (bookmark || answered.has(id)));
  if (!last || last.bookmark?.at === null) return { nativeId: null, briefing: undefined, notice: what };
  const { nativeId: source, at } = last.bookmark ?? {};
  let why = '';
  const nativeId = await providers
    .using(session.providerId, async ({ archive }) => (source && at ? archive?.fork(source, at) : undefined))
    .catch((error: unknown) => {
      why = ` ${session.providerId} could not copy the conversation: ${oneLine(messageOf(error), 300)}`;
    });
  // An imported turn has no end item, and dates from before the agent was given Crewdeck's instructions.
  const instructed = kept.some(({ type }) => type === 'turn_end');
  if (nativeId)
    return { nativeId, briefing: instructed ? FILES_MOVED_ON : `${INSTRUCTIONS}\n${FILES_MOVED_ON}`, notice: what };
  return {
    nativeId: null,
    briefing: handOverNote(summarise(kept)),
    notice: `${what} The agent gets a summary of what is above.${why}`,
  };
}

type Changes = Pick<Session, 'title'> & Partial<Pick<Session, 'providerId' | 'model' | 'effort' | 'mode' | 'approval'>>;

function copy(context: Context, session: Session, items: Item[], changes: Changes, footing: Footing): Session {
  const { store, sessions, past } = context;
  const { folderId, providerId, model, effort, mode, approval, stepBudget } = session;
  return store.transaction(() => {
    const id = sessions.create({ folderId, providerId, model, effort, mode, approval, stepBudget, ...changes });
    past.copy(session.id, id, items);
    context.settle(id, footing);
    return sessions.get(id);
  });
}

export async function fork(context: Context, { id, before, title }: ParsedInput<'session.fork'>): Promise<Session> {
  const session = context.sessions.get(id);
  const items = context.past.itemsOf(id);
  const end = before ? findMessage(items, before, 'before').n : openTurn(context, id)?.firstItem;
  const kept = items.filter(({ n }) => !end || n < end);
  const footing = await footingFor(context, session, kept, `Forked from "${session.title}".`);
  return copy(context, session, kept, { title: title ?? titled(session, 'fork') }, footing);
}

export const summaryOf = ({ sessions, past }: Context, id: string): string =>
  summarise(past.itemsOf(id), sessions.get(id).todos);

export function handOver(
  context: Context,
  { id, provider, summary, ...setup }: ParsedInput<'session.handOver'>,
): Session {
  const session = context.sessions.get(id);
  const providerId = context.providers.get(provider).id;
  assertAtRest(context, id);
  const briefing = handOverNote(summary ?? summaryOf(context, id));
  if (!briefing) throw new Refusal('conflict', 'id: this session has nothing to hand over yet.', 'id');
  const changes = { title: titled(session, providerId), providerId, model: null, effort: null, ...setup };
  const notice = `Handed over from ${session.providerId} to ${providerId}. The agent gets a summary with your next message.`;
  return copy(context, session, context.past.itemsOf(id), changes, { nativeId: null, briefing, notice });
}

export async function rewind(
  context: Context,
  { id, messageId, revert, confirmed }: ParsedInput<'session.rewind'>,
): Promise<RewindResult> {
  const { store, sessions, past, changes, rewinding } = context;
  const session = sessions.get(id);
  if (session.archived) throw new Refusal('conflict', `id: "${session.title}" is archived. Restore it first.`, 'id');
  if (session.kind !== 'interactive')
    throw new Refusal('conflict', `id: others rely on what a ${session.kind} has said. Fork it instead.`, 'id');
  assertAtRest(context, id);
  const items = past.itemsOf(id);
  const { n, at, turnId, text, attachments } = findMessage(items, messageId, 'messageId');
  // A ChangeSet has the time of its turn's start, which is a moment before its message's.
  const time = past.turnsOf(id).find((turn) => turn.id === turnId)?.startedAt ?? at;
  const family = (parent: string): string[] => [
    parent,
    ...sessions.childrenOf(parent).flatMap((child) => family(child.id)),
  ];

  rewinding.add(id);
  try {
    const since = { sessionIds: family(id), folderId: session.folderId, time, confirmed };
    const reverted = revert ? await changes.revertSince(since) : null;
    if (reverted && reverted.status !== 'done') return reverted;
    // Its tasks and subagents would report on work that it no longer knows.
    await sessions.stop(id);
    const title = titled(session, 'before rewind');
    const files = reverted ? 'and their changes reverted' : 'and the files left as they are';
    const notice = `Rewound to here, with the later messages archived as "${title}" ${files}.`;
    const footing = await footingFor(context, session, items.slice(0, n - 1), notice);
    // Listing its commands may have opened the old conversation again meanwhile.
    await past.park(id);
    return store.transaction(() => {
      const kept = copy(
        context,
        session,
        items,
        { title },
        {
          nativeId: past.nativeIdOf(id),
          briefing: context.briefingOf(id) ?? FILES_MOVED_ON,
          notice: `This is "${session.title}" as it was before a rewind.`,
        },
      );
      void sessions.archive(kept.id);
      past.cut(id, n);
      context.settle(id, footing);
      // They would name files of the turns that it has forgotten.
      changes.dropNotes(changes.notesFor(id));
      return { status: 'done', message: { text, attachments }, keptAs: kept.id, revert: reverted };
    });
  } finally {
    rewinding.delete(id);
    sessions.reviewHolds();
  }
}
