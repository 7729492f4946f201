import { and, eq, gte, inArray, isNotNull } from 'drizzle-orm';
import type { Item, ItemBody } from '../contract/index.ts';
import type { PastItem, PastTurn } from '../providers/index.ts';
import { newId } from '../store/index.ts';
import type { Core } from './core.ts';
import { gist } from './port.ts';
import { messages, sessions, turns } from './tables.ts';
import { capText } from './transcript/cap.ts';
import { factsOf } from './transcript/recorder.ts';

export type Past = ReturnType<typeof createPast>;

function bodyOf(item: PastItem, first: boolean): ItemBody {
  switch (item.type) {
    case 'message':
      return { ...item, messageId: newId('m'), from: { type: 'user' }, attachments: [], steered: !first };
    case 'text':
    case 'thinking':
      return { ...item, streaming: false };
    case 'tool':
      return { ...item, ...factsOf(item), output: capText(item.output) };
    default:
      return item;
  }
}

/** Reads and writes the turns that a session has behind it. Write inside a transaction, and while no turn runs. */
export function createPast({ store, records, transcripts, turnLog, attachments, pool, hooks }: Core) {
  const { db } = store;
  /** Oldest first. */
  const turnsOf = (id: string) => db.select().from(turns).where(eq(turns.sessionId, id)).orderBy(turns.firstItem).all();

  return {
    turnsOf,
    itemsOf: (id: string, before?: number): Item[] => transcripts.range(id, 1, before),
    nativeIdOf: (id: string) => records.row(id).nativeId,
    /** The session that has each conversation of a provider's program. */
    holders(providerId: string): Map<string | null, string> {
      const own = and(eq(sessions.providerId, providerId), isNotNull(sessions.nativeId));
      const rows = db.select({ nativeId: sessions.nativeId, id: sessions.id }).from(sessions).where(own).all();
      return new Map(rows.map(({ nativeId, id }) => [nativeId, id]));
    },
    /** Ends the session's process, and leaves its tasks and subagents alone. */
    park: (id: string) => pool.park(id),
    /** What its conversation uses elsewhere, until it is next opened here, is not the session's cost. */
    lend: (id: string) => records.update(id, { adopted: true }),

    /** Fills a new session with what its program has saved. Nobody follows it yet, so its items need no events. */
    write(sessionId: string, nativeId: string, past: PastTurn[]): void {
      let n = 1;
      for (const { items, end } of past) {
        const shown = items.filter((item) => !('text' in item) || item.text);
        if (!shown[0]) continue;
        const turnId = newId('t');
        const bookmark = end ? { nativeId, at: end } : null;
        db.insert(turns)
          .values({ id: turnId, sessionId, status: 'completed', firstItem: n, startedAt: shown[0].at, bookmark })
          .run();
        for (const [index, item] of shown.entries())
          transcripts.save(sessionId, { ...bodyOf(item, index === 0), n: n++, turnId, parent: null, at: item.at });
      }
    },

    /** Fills a new session with another's first items. Bookmarks mean nothing to another provider. */
    copy(from: string, sessionId: string, items: Item[]): void {
      const ids = new Map([...new Set(items.map(({ turnId }) => turnId))].map((turnId) => [turnId, newId('t')]));
      const alike = records.row(from).providerId === records.row(sessionId).providerId;
      for (const turn of turnsOf(from)) {
        const id = ids.get(turn.id);
        if (id)
          db.insert(turns)
            .values({ ...turn, id, sessionId, bookmark: alike ? turn.bookmark : null })
            .run();
      }
      for (const item of items) {
        const files = item.type === 'message' && {
          attachments: item.attachments.map(({ id }) => attachments.duplicate(id, sessionId)),
        };
        transcripts.save(sessionId, { ...item, ...files, turnId: ids.get(item.turnId) ?? item.turnId });
      }
    },

    /** Removes the turns from item `from` on. Whoever waits for one of their messages hears that it was withdrawn. */
    cut(sessionId: string, from: number): void {
      const later = and(eq(turns.sessionId, sessionId), gte(turns.firstItem, from));
      const theirs = inArray(messages.turnId, db.select({ id: turns.id }).from(turns).where(later));
      db.update(messages)
        .set({ status: 'withdrawn', turnId: null })
        .where(and(eq(messages.sessionId, sessionId), theirs))
        .run();
      db.delete(turns).where(later).run();
      transcripts.cut(sessionId, from);
    },

    /** Makes the session go on in this conversation of its program, or in a new one, and says so in the transcript. */
    adopt(id: string, nativeId: string | null, notice: string): void {
      const turn = turnLog.latest(id);
      transcripts.add(id, newId('t'), { type: 'notice', level: 'info', text: notice });
      records.update(id, {
        nativeId,
        adopted: nativeId !== null,
        counters: [],
        lastTurn: turn ? 'completed' : null,
        failure: null,
        todos: [],
        context: null,
        recent: turn ? gist(transcripts.reply(id, turn)) : '',
      });
      for (const hook of hooks.forgot) hook(id);
    },
  };
}
