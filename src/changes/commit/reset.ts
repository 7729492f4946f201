import { and, desc, eq, inArray, isNotNull, isNull, sql } from 'drizzle-orm';
import type { Folder } from '../../contract/index.ts';
import { among } from '../../store/index.ts';
import { clashed, mergeVersions, readEach, same } from '../content.ts';
import type { Context } from '../context.ts';
import { groupBy } from '../selection.ts';
import { changeSets, fileChanges } from '../tables.ts';
import { type FileRow, idsOf } from '../views.ts';
import { planCommit, shareOut } from './plan.ts';
import { Repository } from './repository.ts';

const LATEST_SETS = 100;

/** The ChangeSets whose commits a reset is likely to reach, oldest first. */
export const latelyCommitted = ({ store }: Context) =>
  store.db
    .select({ id: changeSets.id, folderId: changeSets.folderId, counts: changeSets.counts })
    .from(changeSets)
    .where(sql`${changeSets.counts} ->> 'committed' > 0`)
    .orderBy(desc(changeSets.position))
    .limit(LATEST_SETS)
    .all()
    .reverse();

/** Those of `commits`, and of their ancestors, that no branch or tag has. */
const abandoned = async (repository: Repository, commits: Set<string | null>) => {
  const args = ['rev-list', '--ignore-missing', '--stdin', '--not', 'HEAD', '--branches', '--tags'];
  return (await repository.text(args, { input: `${[...commits].join('\n')}\n` })).split('\n');
};

/** Those of `rows` that a revert would find in their files. `git reset --hard` has thrown the others away. */
async function stillOnDisk({ blobs }: Context, { host }: Repository, rows: FileRow[]): Promise<FileRow[]> {
  const byPath = groupBy(rows, (row) => row.path);
  const found = new Set<FileRow>();
  for await (const [path, onDisk] of readEach(host, [...byPath.keys()])) {
    if (onDisk === 'too_large') continue;
    let ours = onDisk;
    for (const row of byPath.get(path)?.reverse() ?? []) {
      const { before, after } = blobs.load(row);
      const without = mergeVersions({ base: after, ours, theirs: before }, { ours: 'now', theirs: 'before' });
      if (clashed(without) || same(without, ours)) continue;
      found.add(row);
      ours = without;
    }
  }
  return rows.filter((row) => found.has(row));
}

/** Makes pending again the changes that `git reset` has taken off the branch and left in the folder. Says if there were any. */
export async function noticeReset(context: Context, folder: Folder, ids: string[]): Promise<boolean> {
  const { store, views, journal, folders } = context;
  const { changeSetId, commit, revertId, away } = fileChanges;
  const rows = views.files(and(among(changeSetId, ids), isNotNull(commit), isNull(revertId), eq(away, false)));
  if (rows.length === 0) return false;
  const around = new Repository(folders.hostOf(folder), folder.path);
  const gone = new Set(await abandoned(around, new Set(rows.map((row) => row.commit))));
  const lost = rows.filter((row) => gone.has(row.commit ?? ''));
  if (lost.length === 0) return false;
  let found = false;
  for (const { repository, rows: dropped } of (await shareOut(context, { folder, rows: lost }, true)).shares) {
    const dirty = await repository.dirty();
    const unsaved = dropped.filter(({ path }) => dirty.has(repository.nameOf(path)));
    const left = await stillOnDisk(context, repository, unsaved);
    if (left.length === 0) continue;
    // After a rebase or an amendment the branch has the change in another commit.
    const { versions } = await planCommit(context, folder.path, { repository, rows: left });
    const pending = left.filter(({ path }) => versions.has(repository.nameOf(path)));
    found ||= pending.length > 0;
    const unchanged = inArray(commit, [...new Set(pending.map((row) => row.commit ?? ''))]);
    store.transaction(() => journal.amend(and(among(fileChanges.id, idsOf(pending)), unchanged), { commit: null }));
  }
  return found;
}
