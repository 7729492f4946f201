import { basename, dirname, join } from 'node:path';
import type { Conflict, Skipped } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import { displaced } from '../away/displaced.ts';
import { type Clashed, clashed, mergeVersions, readEach, same, squash, type Version } from '../content.ts';
import type { Context } from '../context.ts';
import { assertThere } from '../git.ts';
import { planWrites, reversed } from '../revert/plan.ts';
import { groupBy, type Selection } from '../selection.ts';
import { type FileRow, shownPath } from '../views.ts';
import { Repository, repositoryAround } from './repository.ts';
import { draftsOf, nextStaged } from './staged.ts';

export interface Share {
  repository: Repository;
  rows: FileRow[];
  /** The changes are committed, and are to be taken off the branch. */
  reverse?: boolean;
}

export interface CommitPlan extends Share {
  parent: string | null;
  /** What the commit changes, by name. Empty where the branch has it all already. */
  versions: Map<string, Version>;
  conflicts: Conflict[];
}

/** Sorts uncommitted changes by the repository that each is in, the innermost first. */
export async function shareOut(
  { folders, blobs }: Context,
  { folder, rows }: Pick<Selection, 'folder' | 'rows'>,
  reverse = false,
): Promise<{ shares: Share[]; skipped: Skipped[] }> {
  const root = folder.path;
  const host = folders.hostOf(folder);
  await assertThere(host, root);
  const own = await repositoryAround(host, root);
  const tops = new Map([[root, Promise.resolve(own)]]);
  async function topOf(directory: string): Promise<string | undefined> {
    if (!isInside(root, directory)) return own && isInside(own, directory) ? own : undefined;
    if (!tops.has(directory)) {
      const nested = host.stat(`${directory}/.git`);
      const top = Promise.all([nested, topOf(dirname(directory))]);
      tops.set(
        directory,
        top.then(([isNested, outer]) => (isNested ? repositoryAround(host, directory) : outer)),
      );
    }
    return tops.get(directory);
  }

  const placed: { row: FileRow; top: string }[] = [];
  const skipped: Skipped[] = [];
  const skip = ({ path }: FileRow, reason: string) => skipped.push({ path: shownPath(root, path), reason });
  const wanted = rows.filter(({ commit }) => reverse || commit === null);
  const found = await Promise.all(wanted.map(async (row) => ({ row, top: await topOf(dirname(row.path)) })));
  for (const { row, top } of found) {
    if (!top) skip(row, isInside(root, row.path) ? 'it is not in a git repository' : 'it is outside the repository');
    else if (/(^|[\\/])\.git([\\/]|$)/i.test(row.path.slice(top.length))) skip(row, "it is one of git's own files");
    else placed.push({ row, top });
  }
  const shares: Share[] = [];
  for (const [top, group] of [...groupBy(placed, (one) => one.top)].sort(([a], [b]) => b.length - a.length)) {
    const repository = new Repository(host, top);
    // Ignore rules that were changed on another machine are not in the folder yet, and count all the same.
    const rules = group.flatMap(({ row }) => (row.away && basename(row.path) === '.gitignore' ? blobs.load(row) : []));
    const { writes } = rules.length > 0 && !reverse ? await planWrites(host, root, rules) : { writes: [] };
    const ignored = await repository.ignored(
      group.map(({ row }) => repository.nameOf(row.path)),
      new Map(writes.map(({ path, after }) => [repository.nameOf(path), after])),
    );
    const kept: FileRow[] = [];
    for (const { row } of group) {
      if (ignored.has(repository.nameOf(row.path))) skip(row, 'git ignores it');
      else kept.push(row);
    }
    if (kept.length > 0) shares.push({ repository, rows: kept, reverse });
  }
  return { shares, skipped };
}

/** Applies the changes, and only those, to the branch's own versions of their files. It changes nothing. */
export async function planCommit({ blobs }: Context, root: string, share: Share): Promise<CommitPlan> {
  const { repository } = share;
  const byPath = groupBy(share.rows, (row) => row.path);
  const names = [...byPath.keys()].map((path) => repository.nameOf(path));
  const parent = await repository.head();
  const [committed, staged, clean] = await Promise.all([
    repository.versions(names, parent),
    repository.versions(names),
    repository.cleaner(names),
  ]);
  const plan: CommitPlan = { ...share, parent, versions: new Map(), conflicts: [] };
  const drafts = draftsOf(share.rows);

  for await (const [path, onDisk] of readEach(repository.host, [...byPath.keys()])) {
    const rows = byPath.get(path) ?? [];
    const name = repository.nameOf(path);
    const stored = committed.get(name) ?? null;
    const guide = onDisk === 'too_large' ? null : await clean(name, onDisk, stored);
    let version: Version | Clashed = stored;
    const steps = squash(rows.map((row) => blobs.load(row)));
    for (const { before, after } of share.reverse ? steps.map(reversed).reverse() : steps) {
      if (clashed(version)) break;
      const change = { base: await clean(name, before, stored), theirs: await clean(name, after, stored) };
      version = mergeVersions({ ...change, ours: version, guide }, { ours: 'branch', theirs: 'agent' });
    }
    const conflict = ({ excerpt }: Clashed, reason: string) =>
      plan.conflicts.push({ path: shownPath(root, path), reason, excerpt });
    if (clashed(version)) {
      conflict(
        version,
        stored
          ? 'it builds on changes that are not committed, or the branch has changed the same lines'
          : 'the file itself is not committed yet',
      );
    } else if (!same(version, stored)) {
      const index = nextStaged(
        { before: stored, after: version, staged: staged.get(name) ?? null, onDisk: guide },
        drafts,
      );
      if (clashed(index))
        conflict(index, 'you have staged other changes to the same lines; commit or unstage them first');
      plan.versions.set(name, version);
    }
  }
  if (parent && share.rows.some(({ away }) => away)) {
    const added = names.filter((name) => plan.versions.get(name) && !committed.has(name));
    const reason = 'the branch has a file where it needs a directory, or the reverse';
    for (const name of await displaced(repository, parent, added, plan.versions))
      plan.conflicts.push({ path: shownPath(root, join(repository.cwd, name)), reason, excerpt: '' });
  }
  return plan;
}
