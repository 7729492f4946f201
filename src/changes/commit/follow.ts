import { join } from 'node:path';
import { clashed, mergeVersions, readWithinLimit, type Version } from '../content.ts';
import type { Repository } from './repository.ts';

/**
 * Brings the user's index along to a commit that was made without it, so that what was staged is still staged and
 * nothing else is. It is safe to repeat. Says whether it could.
 */
export async function followCommit(repository: Repository, parent: string | null, commit: string): Promise<boolean> {
  const from = parent ?? (await repository.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' }));
  const names = (await repository.differences(from, commit)).map(({ path }) => path);
  const [before, after, clean] = await Promise.all([
    repository.versions(names, parent),
    repository.versions(names, commit),
    repository.cleaner(names),
  ]);
  return repository.whenUnlocked(async () => {
    const staged = await repository.versions(names);
    const versions = new Map<string, Version>();
    for (const name of names) {
      const change = {
        base: before.get(name) ?? null,
        ours: staged.get(name) ?? null,
        theirs: after.get(name) ?? null,
      };
      const onDisk = await readWithinLimit(repository.host, join(repository.cwd, name));
      const guide = onDisk === 'too_large' ? null : await clean(name, onDisk, change.base);
      const merged = mergeVersions({ ...change, guide }, { ours: 'staged', theirs: 'committed' });
      if (!clashed(merged)) versions.set(name, merged);
    }
    const { code } = await repository.run(['update-index', '-z', '--index-info'], {
      input: await repository.indexInfo(versions),
    });
    // Without their times, the new entries would look modified to git's plumbing.
    if (code === 0) await repository.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    return code === 0;
  });
}
