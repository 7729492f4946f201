import { desc, eq, getTableColumns, sql } from 'drizzle-orm';
import { type Handlers, Refusal, type ReportSummary } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Directory } from '../sessions/index.ts';
import { type Clock, newId, type Store } from '../store/index.ts';
import { reports } from './tables.ts';

interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  sessions: Directory;
  /** The card that a session works on. */
  cardOf(sessionId: string): ReportSummary['card'];
}

export { reports };
export type Reports = ReturnType<typeof createReports>;

export function createReports({ store, clock, folders, sessions, cardOf }: Dependencies) {
  const { db } = store;
  const { markdown: _, ...summary } = getTableColumns(reports);
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'report' });
  const list = (cardId?: string): ReportSummary[] =>
    db
      .select(summary)
      .from(reports)
      .where(cardId ? sql`${reports.card} ->> 'id' = ${cardId}` : undefined)
      .orderBy(desc(reports.createdAt), sql`rowid desc`)
      .all();

  function get(id: string) {
    const report = db.select().from(reports).where(eq(reports.id, id)).get();
    if (!report) throw new Refusal('not_found', `id: there is no report "${id}".`, 'id');
    return report;
  }

  const handlers = {
    'report.list': ({ cardId }) => list(cardId),
    'report.get': ({ id }) => get(id),
    'report.remove': ({ id }) => {
      db.delete(reports)
        .where(eq(reports.id, get(id).id))
        .run();
      changed();
      return null;
    },
    write_report: (report, { sessionId }) => {
      const { title: author, folderId } = sessions.get(sessionId);
      const id = newId('rep');
      const origin = { folderId, folderName: folders.get(folderId).name, sessionId, author, card: cardOf(sessionId) };
      db.insert(reports)
        .values({ id, ...report, ...origin, createdAt: clock.now() })
        .run();
      changed();
      return { id };
    },
  } satisfies Partial<Handlers>;

  return { handlers, list };
}
