import { and, eq, isNull, ne, sql } from 'drizzle-orm';
import { isInside } from '../folders/index.ts';
import { markCommitted } from './commit/make.ts';
import { planCommit, shareOut } from './commit/plan.ts';
import { Repository, repositoryAround } from './commit/repository.ts';
import type { Context } from './context.ts';
import { isPending } from './journal.ts';
import { groupBy } from './selection.ts';
import { changeSets, fileChanges } from './tables.ts';
import { among, idsOf } from './views.ts';

/** Whether another session has changes in the repository around `root` that are still only in its working tree. */
export async function othersHaveWork({ store, host }: Context, sessionId: string, root: string): Promise<boolean> {
  const top = await repositoryAround(host, root);
  const theirs = store.db
    .selectDistinct({ path: fileChanges.path })
    .from(fileChanges)
    .innerJoin(changeSets, eq(changeSets.id, fileChanges.changeSetId))
    .where(and(ne(changeSets.sessionId, sessionId), isNull(fileChanges.revertId), isNull(fileChanges.commit)))
    .all()
    .filter(({ path }) => isInside(top ?? root, path));
  if (!top || theirs.length === 0) return theirs.length > 0;
  const repository = new Repository(host, top);
  const dirty = [...(await repository.dirty())];
  // A submodule or a nested repository is listed as a whole.
  return theirs.some(({ path }) =>
    dirty.some((name) => `${repository.nameOf(path)}/`.startsWith(name.replace(/\/?$/, '/'))),
  );
}

/** Gives the function that marks the pending changes which the user, or an agent's own `git commit`, has put on the branch. */
export function watchOutsideCommits(context: Context): () => Promise<void> {
  const { store, views, folders, host } = context;
  /** The commit, and the pending ChangeSets, at which each folder was last looked at. */
  const looked = new Map<string, string>();

  async function look(folderId: string, ids: string[]): Promise<void> {
    const folder = folders.get(folderId);
    const state = `${await new Repository(host, folder.path).head()} ${ids.at(-1)}`;
    if (looked.get(folderId) === state) return;
    const rows = views.files(and(among(fileChanges.changeSetId, ids), isPending));
    for (const { repository, rows: own } of (await shareOut(context, { folder, rows })).shares) {
      const dirty = await repository.dirty();
      const clean = own.filter(({ path }) => !dirty.has(repository.nameOf(path)));
      if (clean.length === 0) continue;
      // A clean file may also be one in which the change was undone by hand; then the branch would still take it.
      const { parent, versions } = await planCommit(context, folder.path, { repository, rows: clean });
      const landed = clean.filter(({ path }) => !versions.has(repository.nameOf(path))).map(({ id }) => id);
      store.transaction(() => markCommitted(context, landed, parent));
    }
    looked.set(folderId, state);
  }

  return async () => {
    const pending = store.db
      .select({ id: changeSets.id, folderId: changeSets.folderId })
      .from(changeSets)
      .where(and(eq(changeSets.open, false), sql`${changeSets.counts} ->> 'pending' > 0`))
      .orderBy(changeSets.position)
      .all();
    // A folder that is gone, or a machine without git, only means that nothing is learnt.
    await Promise.allSettled(
      [...groupBy(pending, (set) => set.folderId)].map(([folderId, sets]) => look(folderId, idsOf(sets))),
    );
  };
}
