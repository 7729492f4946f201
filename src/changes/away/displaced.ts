import { posix } from 'node:path';
import type { Version } from '../content.ts';
import { type Git, isAmong } from '../git.ts';

const withParents = (name: string): string[] => (name === '.' ? [] : [name, ...withParents(posix.dirname(name))]);

/**
 * Those of `added` for which the commit has no room, as it has a file where they need a directory, or the reverse, and
 * `versions` does not remove it. A change that was made in the folder itself cannot meet this.
 */
export async function displaced(git: Git, commit: string, added: string[], versions: Map<string, Version>) {
  if (added.length === 0) return [];
  const names = [...new Set(added.flatMap(withParents))].filter((name) => !/[\r\n]/.test(name));
  const input = names.map((name) => `${commit}:${name}\n`).join('');
  const types = (await git.text(['cat-file', '--buffer', '--batch-check=%(objecttype)'], { input })).split('\n');
  const files = new Set(added);
  const taken = new Set<string>();
  for (const [index, name] of names.entries()) {
    if (types[index] !== (files.has(name) ? 'tree' : 'blob')) continue;
    const there = await git.list(['ls-tree', '-r', '-z', '--name-only', commit, '--', name]);
    if (there.some((one) => versions.get(one) !== null)) taken.add(name);
  }
  return added.filter((name) => isAmong(taken, name));
}
