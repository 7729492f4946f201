import { join } from 'node:path';
import { readGit } from './git.ts';
import type { Host } from './host.ts';

const WALKED_FILES = 50_000;
const DIRECTORIES_AT_ONCE = 32;

async function walk(host: Host, root: string): Promise<string[]> {
  const files: string[] = [];
  const directories = [''];
  while (directories.length > 0 && files.length + directories.length < WALKED_FILES) {
    const batch = directories.splice(0, DIRECTORIES_AT_ONCE);
    const listings = await Promise.all(batch.map((directory) => host.list(join(root, directory)).catch(() => [])));
    for (const [index, directory] of batch.entries()) {
      for (const { name, kind } of listings[index] ?? []) {
        if (kind !== 'directory') files.push(directory + name);
        else if (name !== 'node_modules' && name !== '.git') directories.push(`${directory}${name}/`);
      }
    }
  }
  return files;
}

/** The files below `root`, relative to it, leaving out what git ignores. */
export async function listFiles(host: Host, root: string): Promise<string[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const known = await readGit(host, root, ...args).catch(() => '');
  return known ? [...new Set(known.slice(0, -1).split('\0'))] : walk(host, root);
}
