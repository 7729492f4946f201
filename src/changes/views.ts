import { relative, sep } from 'node:path';
import { and, desc, eq, inArray, lt, max, ne, type SQL, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/sqlite-core';
import { type ChangeSet, type ChangeSetSummary, type FileChange, Refusal } from '../contract/index.ts';
import { type Folders, isInside } from '../folders/index.ts';
import type { Store } from '../store/index.ts';
import { gitMode } from './content.ts';
import { changeSets, fileChanges } from './tables.ts';

export type SetRow = typeof changeSets.$inferSelect;
export type FileRow = typeof fileChanges.$inferSelect;

export const NO_FILES = { files: 0, pending: 0, committed: 0, reverted: 0, uncertain: 0, collided: 0 };

const inOrder = [sql`coalesce(${fileChanges.follows}, ${fileChanges.id})`, fileChanges.id];

export const idsOf = <Id>(rows: { id: Id }[]): Id[] => rows.map(({ id }) => id);

export const shownPath = (root: string, path: string): string =>
  isInside(root, path) ? relative(root, path).split(sep).join('/') : path;

export const versionOf = (row: FileRow): string => `${row.beforeHash?.slice(0, 8)}.${row.afterHash?.slice(0, 8)}`;

export function summaryOf({
  position: _p,
  listed: _l,
  checkpoint: _c,
  commandTree: _t,
  ...summary
}: SetRow): ChangeSetSummary {
  return summary;
}

/** Reads ChangeSets. */
export class Views {
  constructor(
    private readonly store: Store,
    private readonly folders: Folders,
  ) {}

  find(id: string): SetRow | undefined {
    return this.store.db.select().from(changeSets).where(eq(changeSets.id, id)).get();
  }

  ofTurn(turnId: string): SetRow | undefined {
    return this.store.db.select().from(changeSets).where(eq(changeSets.turnId, turnId)).get();
  }

  set(id: string): SetRow {
    const row = this.find(id);
    if (!row) throw new Refusal('not_found', `id: there is no ChangeSet "${id}".`, 'id');
    return row;
  }

  file(id: number): FileRow {
    const row = this.store.db.select().from(fileChanges).where(eq(fileChanges.id, id)).get();
    if (!row) throw new Refusal('not_found', `fileId: there is no file change ${id}.`, 'fileId');
    return row;
  }

  /** Oldest first. */
  files(where: SQL | undefined): FileRow[] {
    return this.store.db
      .select()
      .from(fileChanges)
      .where(where)
      .orderBy(...inOrder)
      .all();
  }

  /** Oldest first. */
  ofSessions(sessionIds: string[]): SetRow[] {
    const own = and(inArray(changeSets.sessionId, sessionIds), eq(changeSets.listed, true));
    return this.store.db.select().from(changeSets).where(own).orderBy(changeSets.position).all();
  }

  /** A ChangeSet, or all of one or more sessions', oldest first. */
  named(id: string | string[]): [SetRow, ...SetRow[]] {
    const one = typeof id === 'string' && this.find(id);
    const [first, ...rest] = one ? [one] : this.ofSessions([id].flat());
    if (!first) throw new Refusal('not_found', `id: "${id}" is neither a ChangeSet nor a session that has any.`, 'id');
    return [first, ...rest];
  }

  list(filter: { sessionId?: string; folder?: string; before?: string; limit: number }): SetRow[] {
    const { sessionId, folder, before, limit } = filter;
    const wanted = and(
      eq(changeSets.listed, true),
      sessionId ? eq(changeSets.sessionId, sessionId) : undefined,
      folder ? eq(changeSets.folderId, this.folders.get(folder).id) : undefined,
      before ? lt(changeSets.position, this.set(before).position) : undefined,
    );
    const rows = this.store.db.select().from(changeSets).where(wanted).orderBy(desc(changeSets.position)).limit(limit);
    return rows.all();
  }

  latestOfEachSession(): ChangeSetSummary[] {
    const { db } = this.store;
    const latest = db
      .select({ position: max(changeSets.position) })
      .from(changeSets)
      .where(eq(changeSets.listed, true))
      .groupBy(changeSets.sessionId);
    return db.select().from(changeSets).where(inArray(changeSets.position, latest)).all().map(summaryOf);
  }

  withFiles(set: SetRow): ChangeSet {
    const root = this.folders.get(set.folderId).path;
    const rows = this.files(eq(fileChanges.changeSetId, set.id));
    const paths = new Map(rows.map(({ id, path }) => [id, shownPath(root, path)]));
    const rivals = new Map<number, string[]>();
    for (const { fileId, sessionId } of set.counts.uncertain > 0 ? this.rivalsIn(set) : [])
      rivals.set(fileId, [...(rivals.get(fileId) ?? []), sessionId]);
    const modeOf = (mode: number | null) => (mode === null ? null : gitMode(mode).toString(8));
    const files = rows.map(
      (row): FileChange => ({
        id: row.id,
        path: paths.get(row.id) ?? row.path,
        op: row.beforeHash === null ? 'add' : row.afterHash === null ? 'delete' : 'update',
        renamed: paths.get(row.partnerId ?? 0) ?? null,
        attribution: row.attribution,
        rivals: rivals.get(row.id) ?? [],
        collided: row.collided,
        binary: row.binary,
        modes: { before: modeOf(row.beforeMode), after: modeOf(row.afterMode) },
        added: row.added,
        removed: row.removed,
        reverted: row.revertId !== null,
        commit: row.commit,
        viewed: row.viewed,
        version: versionOf(row),
      }),
    );
    return { ...summaryOf(set), files };
  }

  private rivalsIn({ id }: SetRow) {
    const rival = alias(fileChanges, 'rival');
    return this.store.db
      .select({ fileId: fileChanges.id, sessionId: changeSets.sessionId })
      .from(fileChanges)
      .innerJoin(rival, and(eq(rival.contest, fileChanges.contest), ne(rival.id, fileChanges.id)))
      .innerJoin(changeSets, eq(changeSets.id, rival.changeSetId))
      .where(eq(fileChanges.changeSetId, id))
      .all();
  }
}
