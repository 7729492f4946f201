import { and, desc, eq, getTableColumns, notInArray } from 'drizzle-orm';
import { messageOf, oneLine, type PastQuery } from '../../contract/index.ts';
import { type Clock, reportFault, type Store } from '../../store/index.ts';
import { queryHistory } from './tables.ts';

const KEPT = 200;
const SQL_CHARS = 64 * 1024;

/** The latest statements of each connection, the user's and the agents'. It keeps no rows of their results. */
export function createHistory(store: Store, clock: Clock) {
  const { db } = store;
  const { connectionId, ...shown } = getTableColumns(queryHistory);
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'statement' });

  function add(entry: Omit<typeof queryHistory.$inferInsert, 'id'>): void {
    const own = eq(connectionId, entry.connectionId);
    const newest = db.select({ id: shown.id }).from(queryHistory).where(own).orderBy(desc(shown.id)).limit(KEPT);
    db.insert(queryHistory).values(entry).run();
    db.delete(queryHistory)
      .where(and(own, notInArray(shown.id, newest)))
      .run();
    changed();
  }

  return {
    list: (id: string): PastQuery[] =>
      db.select(shown).from(queryHistory).where(eq(connectionId, id)).orderBy(desc(shown.id)).all(),
    forget(id: string): void {
      db.delete(queryHistory).where(eq(connectionId, id)).run();
      changed();
    },
    /** `lifetime` aborts when the connection, or the hub's store, may be gone. */
    async record<T>(
      { sql, ...entry }: Pick<PastQuery, 'sql' | 'write' | 'agent'> & { connectionId: string },
      lifetime: AbortSignal,
      running: Promise<T>,
    ): Promise<T> {
      const at = clock.now();
      const error = await running.then(
        () => null,
        (failure: unknown) => oneLine(messageOf(failure), 500),
      );
      // A part of a statement is another statement, so a long one is left as a comment.
      const kept = sql.length > SQL_CHARS ? `-- Too long to keep: ${oneLine(sql, 200)}` : sql;
      try {
        if (!lifetime.aborted) store.transaction(() => add({ ...entry, sql: kept, error, at, ms: clock.now() - at }));
      } catch (fault) {
        // A write that has happened must not be reported as failed.
        reportFault(fault);
      }
      return running;
    },
  };
}
