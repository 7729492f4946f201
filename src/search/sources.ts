import { and, eq, sql } from 'drizzle-orm';
import type { HitKind, ItemBody } from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { cards, projects } from '../projects/index.ts';
import { reports } from '../reports/index.ts';
import { items, sessions } from '../sessions/index.ts';
import type { Store } from '../store/index.ts';
import { notes } from '../team/index.ts';

export interface Source {
  title: string | null;
  within: string;
  at: number;
  text: string;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

function textsOf(item: ItemBody): string[] {
  switch (item.type) {
    case 'message':
      return [item.text, ...item.attachments.map(({ name }) => name)];
    case 'tool':
      return [
        item.input.includes(item.title) ? '' : item.title,
        item.input,
        item.output,
        ...item.edits.flatMap(({ path, patch }) => [path, patch]),
      ];
    case 'decision':
      return [item.request, item.outcome].flatMap(({ type: _, ...said }) => stringsIn(said));
    case 'turn_end':
      return [item.failure?.message ?? ''];
    default:
      return ['text' in item ? item.text : ''];
  }
}

/** Reads the thing behind an entry, unless it has gone. */
export function createSources({
  db,
}: Store): Record<HitKind, (key: { owner: string; part: string }) => Source | undefined> {
  const [owner, part] = [sql.placeholder('owner'), sql.placeholder('part')];
  const session = db
    .select({ title: sessions.title, within: folders.name, at: sessions.createdAt, text: sql<string>`''` })
    .from(sessions)
    .innerJoin(folders, eq(folders.id, sessions.folderId))
    .where(eq(sessions.id, owner))
    .prepare();
  const card = db
    .select({
      title: cards.title,
      within: projects.name,
      at: cards.createdAt,
      text: sql<string>`concat_ws(char(10), ${cards.description}, ${cards.note})`,
    })
    .from(cards)
    .innerJoin(projects, eq(projects.id, cards.projectId))
    .where(eq(cards.id, owner))
    .prepare();
  const note = db
    .select({ title: notes.topic, within: folders.name, at: notes.updatedAt, text: notes.text })
    .from(notes)
    .innerJoin(folders, eq(folders.id, notes.folderId))
    .where(and(eq(notes.folderId, owner), eq(notes.topic, part)))
    .prepare();
  const report = db
    .select({
      title: reports.title,
      within: reports.folderName,
      at: reports.createdAt,
      text: reports.markdown,
    })
    .from(reports)
    .where(eq(reports.id, owner))
    .prepare();
  const item = db
    .select({ title: sessions.title, within: folders.name, at: items.at, body: items.body })
    .from(items)
    .innerJoin(sessions, eq(sessions.id, items.sessionId))
    .innerJoin(folders, eq(folders.id, sessions.folderId))
    .where(and(eq(items.sessionId, owner), eq(items.n, part)))
    .prepare();
  return {
    session: (key) => session.get(key),
    card: (key) => card.get(key),
    note: (key) => note.get(key),
    report: (key) => report.get(key),
    transcript(key) {
      const row = item.get(key);
      return row && { ...row, text: textsOf(row.body).join('\n').trim() };
    },
  };
}
