import { sep } from 'node:path';
import { and, eq, inArray, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import type { Folder } from '../contract/index.ts';
import type { Context } from './context.ts';
import { changeSets, fileChanges, openCommits, revertFiles, reverts } from './tables.ts';

/**
 * Makes what is recorded of a folder follow it to `path`. Call it in the transaction that gives it that path, and its
 * result, which moves the recovery points, afterwards.
 */
export function followFolder({ store, siteOf }: Context, folder: Folder, path: string): () => Promise<void> {
  const { db } = store;
  const old = folder.path;
  const inside = (column: SQLiteColumn) => sql`instr(${column} || ${sep}, ${old + sep}) = 1`;
  const moved = (column: SQLiteColumn) => sql`${path} || substr(${column}, length(${old}) + 1)`;
  const ownSets = db.select({ id: changeSets.id }).from(changeSets).where(eq(changeSets.folderId, folder.id));
  const ownReverts = db.select({ id: reverts.id }).from(reverts).where(eq(reverts.folderId, folder.id));
  db.update(fileChanges)
    .set({ path: moved(fileChanges.path) })
    .where(and(inArray(fileChanges.changeSetId, ownSets), inside(fileChanges.path)))
    .run();
  db.update(revertFiles)
    .set({ path: moved(revertFiles.path) })
    .where(and(inArray(revertFiles.revertId, ownReverts), inside(revertFiles.path)))
    .run();
  db.update(openCommits)
    .set({ repository: moved(openCommits.repository) })
    .where(and(eq(openCommits.folderId, folder.id), inside(openCommits.repository)))
    .run();
  const { snapshotsOf } = siteOf(folder);
  return () => snapshotsOf(path).takeOver(snapshotsOf(old));
}
