import { join, posix } from 'node:path';
import { newId } from '../../store/index.ts';
import type { Version } from '../content.ts';
import { Git } from '../git.ts';
import type { PrivateRepository } from './repository.ts';
import type { Rules } from './scanner.ts';

const FILE = 0o100600;

function ignoreFilesAbove(paths: string[]): string[] {
  const directories = new Set(paths.map(posix.dirname));
  for (const directory of directories) directories.add(posix.dirname(directory));
  return [...directories].map((directory) => posix.join(directory, '.gitignore'));
}

/**
 * Those of `added` that an earlier scan would have ignored. They may have been there all along, so they are not known to
 * be new. `replaced` has what each `.gitignore` that has changed since held then.
 */
export async function unveiled(
  { git, gitDir, top }: PrivateRepository,
  added: string[],
  { earlier, later, replaced }: { earlier: Rules; later: Rules; replaced: Map<string, Version> },
): Promise<Set<string>> {
  const { host } = git;
  const forced = added.filter((path) => later.forced.has(path) && !earlier.forced.has(path));
  if (added.length === 0 || (replaced.size === 0 && earlier.excludes === later.excludes)) return new Set(forced);

  const past = join(gitDir, newId('rules'));
  const excludes = join(past, '.git-excludes');
  try {
    await host.write(excludes, { mode: FILE, data: Buffer.from(earlier.excludes) });
    for (const path of ignoreFilesAbove(added)) {
      const rules = replaced.has(path) ? replaced.get(path) : await host.read(join(top, path)).catch(() => null);
      if (rules) await host.write(join(past, path), { mode: FILE, data: rules.data });
    }
    const asThen = new Git(host, past, { GIT_DIR: gitDir, GIT_WORK_TREE: past });
    const ignored = await asThen.ignoredAmong(added, `--exclude-from=${excludes}`);
    return new Set([...forced, ...ignored.filter((path) => !earlier.forced.has(path))]);
  } finally {
    await host.remove(past);
  }
}
