import { join, posix } from 'node:path';
import { newId } from '../store/index.ts';
import type { Version } from './content.ts';
import { Git } from './git.ts';

const FILE = 0o100600;

function ignoreFilesAbove(paths: string[]): string[] {
  const directories = new Set(paths.map(posix.dirname));
  for (const directory of directories) directories.add(posix.dirname(directory));
  return [...directories].map((directory) => posix.join(directory, '.gitignore'));
}

/** Those of `names` that git would ignore if each `.gitignore` in `replaced` held that instead, and with more `excludes`. */
export async function ignoredIf(
  { host, top, gitDir }: { host: Git['host']; top: string; gitDir: string },
  names: string[],
  { replaced, excludes = '' }: { replaced: Map<string, Version>; excludes?: string },
): Promise<string[]> {
  const tree = join(host.privateDir, newId('rules'));
  const excludesFile = join(tree, '.git-excludes');
  try {
    await host.write(excludesFile, { mode: FILE, data: Buffer.from(excludes) });
    for (const path of ignoreFilesAbove(names)) {
      const rules = replaced.has(path) ? replaced.get(path) : await host.read(join(top, path)).catch(() => null);
      if (rules) await host.write(join(tree, path), { mode: FILE, data: rules.data });
    }
    const git = new Git(host, tree, { GIT_DIR: gitDir, GIT_WORK_TREE: tree });
    return await git.ignoredAmong(names, `--exclude-from=${excludesFile}`);
  } finally {
    await host.remove(tree);
  }
}
