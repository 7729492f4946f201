import { and, eq, isNull, ne, sql } from 'drizzle-orm';
import { isInside } from '../folders/index.ts';
import { among, systemClock, within } from '../store/index.ts';
import { markCommitted } from './commit/make.ts';
import { planCommit, shareOut } from './commit/plan.ts';
import { Repository, repositoryAround } from './commit/repository.ts';
import { latelyCommitted, noticeReset } from './commit/reset.ts';
import type { Context, Site } from './context.ts';
import { isAmong } from './git.ts';
import { isPending } from './journal.ts';
import { groupBy } from './selection.ts';
import { changeSets, fileChanges } from './tables.ts';
import { type FileRow, idsOf, shownPath } from './views.ts';

/** A host that is slow or down must not hold up a list. What is learnt later is told through events. */
const REMOTE_LOOK_MS = 500;

/** Whether another session has changes in the repository around `root` that are still only in its working tree. */
export async function othersHaveWork({ store, host, here }: Site, sessionId: string, root: string): Promise<boolean> {
  const top = await repositoryAround(host, root);
  const theirs = store.db
    .selectDistinct({ path: fileChanges.path })
    .from(fileChanges)
    .innerJoin(changeSets, eq(changeSets.id, fileChanges.changeSetId))
    .where(and(ne(changeSets.sessionId, sessionId), isNull(fileChanges.revertId), isNull(fileChanges.commit), here))
    .all()
    .filter(({ path }) => isInside(top ?? root, path));
  if (!top || theirs.length === 0) return theirs.length > 0;
  const repository = new Repository(host, top);
  // A submodule or a nested repository is listed as a whole.
  const dirty = new Set([...(await repository.dirty())].map((name) => name.replace(/\/$/, '')));
  return theirs.some(({ path }) => isAmong(dirty, repository.nameOf(path)));
}

/** The changes among `rows` whose file the branch has changed since their turn began. */
async function overtaken({ views }: Context, repository: Repository, rows: FileRow[]): Promise<FileRow[]> {
  const found: FileRow[][] = [];
  for (const [id, own] of groupBy(rows, (row) => row.changeSetId)) {
    const since = `--since=${new Date(views.set(id).createdAt).toISOString()}`;
    const log = ['log', since, '--format=', '--name-only', '--no-renames', '--no-show-signature', '-z', 'HEAD', '--'];
    const changed = new Set(await repository.list(log));
    found.push(own.filter(({ path }) => changed.has(repository.nameOf(path))));
  }
  return found.flat();
}

/**
 * Gives the function that marks the pending changes which the user, or an agent's own `git commit`, has put on the branch,
 * and unmarks those that a reset has taken off it.
 */
export function watchOutsideCommits(context: Context): (onlyFolderId?: string) => Promise<void> {
  const { store, views, folders } = context;
  /** The commit, the latest ChangeSet and the number of committed files at which each folder was last looked at. */
  const looked = new Map<string, string>();

  async function look(folderId: string, sets: ReturnType<typeof latelyCommitted>): Promise<void> {
    const ids = idsOf(sets);
    const folder = folders.get(folderId);
    const committed = sets.reduce((sum, { counts }) => sum + counts.committed, 0);
    const state = `${await new Repository(folders.hostOf(folder), folder.path).head()} ${ids.at(-1)} ${committed}`;
    if (looked.get(folderId) === state) return;
    const wasReset = await noticeReset(context, folder, ids);
    const rows = views.files(and(among(fileChanges.changeSetId, ids), isPending, eq(fileChanges.away, false)));
    const { shares = [] } = rows.length > 0 ? await shareOut(context, { folder, rows }) : {};
    for (const { repository, rows: own } of shares) {
      const dirty = await repository.dirty();
      const clean = own.filter(({ path }) => !dirty.has(repository.nameOf(path)));
      if (clean.length === 0) continue;
      // A clean file may also be one in which the change was undone by hand; then the branch would still take it.
      const { parent, versions, conflicts } = await planCommit(context, folder.path, { repository, rows: clean });
      // One that does not fit the branch was either reworked and committed, or put aside with what it builds on.
      const unfit = new Set(conflicts.map(({ path }) => path));
      const settled = clean.filter(({ path }) => !versions.has(repository.nameOf(path)));
      const isUnfit = ({ path }: FileRow) => unfit.has(shownPath(folder.path, path));
      const reworked = parent ? await overtaken(context, repository, settled.filter(isUnfit)) : [];
      const landed = [...settled.filter((row) => !isUnfit(row)), ...reworked];
      store.transaction(() => markCommitted(context, idsOf(landed), parent));
    }
    // The same changes can be committed and reset again before the next look.
    looked.set(folderId, wasReset ? '' : state);
  }

  return async (onlyFolderId) => {
    const pending = store.db
      .select({ id: changeSets.id, folderId: changeSets.folderId, counts: changeSets.counts })
      .from(changeSets)
      .where(and(eq(changeSets.open, false), sql`${changeSets.counts} ->> 'pending' > 0`))
      .orderBy(changeSets.position)
      .all();
    const sets = [...latelyCommitted(context), ...pending].filter(
      ({ folderId }) => folderId === (onlyFolderId ?? folderId),
    );
    // A folder that is gone, or a machine without git, only means that nothing is learnt.
    await Promise.allSettled(
      [...groupBy(sets, (set) => set.folderId)].map(([folderId, own]) => {
        const looking = look(folderId, own);
        return folders.get(folderId).connectionId ? within(systemClock, REMOTE_LOOK_MS, looking) : looking;
      }),
    );
  };
}
