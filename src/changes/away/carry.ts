import { dirname } from 'node:path';
import type { Conflict, Folder } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import { among } from '../../store/index.ts';
import { Busy } from '../busy.ts';
import type { Transition } from '../content.ts';
import type { Context, Site } from '../context.ts';
import { planWrites, reversed } from '../revert/plan.ts';
import { holding, writeAll } from '../revert/write.ts';
import { fileChanges } from '../tables.ts';
import { type FileRow, idsOf, shownPath } from '../views.ts';

/** These changes came from another machine, so one may be a symlink that is meant to lead the next out of the folder. */
async function assertContained({ host, lockNames }: Site, root: string, writes: Transition[]): Promise<void> {
  const nameOf = await lockNames(root);
  const made = new Set(writes.flatMap(({ path, after }) => (after ? nameOf(path) : [])));
  const underMade = (path: string): boolean => path !== root && (made.has(nameOf(path)) || underMade(dirname(path)));
  const stray = writes.find(
    ({ path, after }) => isInside(host.privateDir, path) || (after && underMade(dirname(path))),
  );
  if (stray) throw new Error(`${shownPath(root, stray.path)} would not be a file of the folder`);
}

/**
 * Puts changes that were made on another machine into the folder, or takes them out again. With a conflict, nothing is
 * written. It is safe to repeat, as a file that has been written merges to itself. Call it in the folder's turn.
 */
export async function carry(context: Context, folder: Folder, all: FileRow[], way: 'in' | 'out'): Promise<Conflict[]> {
  const rows = all.filter(({ away }) => away === (way === 'in'));
  if (rows.length === 0) return [];
  const site = context.siteOf(folder);
  const steps = rows.map((row) => context.blobs.load(row));
  const paths = rows.map(({ path }) => path);
  return holding(site, folder.path, paths, async () => {
    const wanted = way === 'in' ? steps : steps.map(reversed).reverse();
    const { writes, conflicts } = await planWrites(site.host, folder.path, wanted);
    if (conflicts.length > 0) return conflicts;
    await assertContained(site, folder.path, writes);
    await writeAll(site, folder.path, writes);
    context.store.transaction(() => context.journal.amend(among(fileChanges.id, idsOf(rows)), { away: way === 'out' }));
    return [];
  });
}

/** Runs `commit` with the changes in the folder, and takes them out again unless it says that they stand. */
export async function withBroughtIn<T>(
  context: Context,
  { folder, rows }: { folder: Folder; rows: FileRow[] },
  commit: () => Promise<T>,
  stands: (result: T) => boolean,
): Promise<T> {
  const [obstacle] = await carry(context, folder, rows, 'in');
  if (obstacle) {
    const { path, reason } = obstacle;
    throw new Busy(`Uncommitted work in the folder is in the way of ${path}: ${reason}. Commit or stash it.`);
  }
  const result = await commit();
  const brought = rows.flatMap((row) => (row.away ? { ...row, away: false } : []));
  if (!stands(result)) await carry(context, folder, brought, 'out');
  return result;
}
