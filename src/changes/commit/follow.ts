import { join } from 'node:path';
import { clashed, readEach, same, type Version } from '../content.ts';
import type { Repository } from './repository.ts';
import { nextStaged } from './staged.ts';

/**
 * Brings the user's index along to a commit that was made without it, so that what was staged is still staged and
 * nothing else is. It is safe to repeat. Says whether it could.
 */
export async function followCommit(
  repository: Repository,
  parent: string | null,
  commit: string,
  drafts: Set<string | null>,
): Promise<boolean> {
  const names = await repository.changedBy(parent, commit);
  const [before, after, clean] = await Promise.all([
    repository.versions(names, parent),
    repository.versions(names, commit),
    repository.cleaner(names),
  ]);
  return repository.whenUnlocked(async () => {
    const staged = await repository.versions(names);
    const versions = new Map<string, Version>();
    const paths = names.map((name) => join(repository.cwd, name));
    for await (const [path, file] of readEach(repository.host, paths)) {
      const name = repository.nameOf(path);
      const now = {
        before: before.get(name) ?? null,
        after: after.get(name) ?? null,
        staged: staged.get(name) ?? null,
      };
      const onDisk = file === 'too_large' ? null : await clean(name, file, now.before);
      const next = nextStaged({ ...now, onDisk }, drafts);
      if (!clashed(next) && !same(next, now.staged)) versions.set(name, next);
    }
    if (!(await repository.stage(versions))) return false;
    // Without their times, the new entries would look modified to git's plumbing.
    await repository.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    return true;
  });
}
