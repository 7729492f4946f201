import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type DirectoryListing, messageOf, Refusal } from '../contract/index.ts';
import { isRepositoryRoot } from './git.ts';
import { existingDirectory, isDirectory } from './paths.ts';

export async function browse(typed: string): Promise<DirectoryListing> {
  const path = await existingDirectory(typed);
  const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    throw new Refusal('invalid', `path: ${path} cannot be listed: ${messageOf(error)}`, 'path');
  });
  const directories = [];
  for (const entry of entries) {
    const child = join(path, entry.name);
    if (entry.isDirectory() || (entry.isSymbolicLink() && (await isDirectory(child)))) {
      directories.push({ name: entry.name, path: child, isRepository: isRepositoryRoot(child) });
    }
  }
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  directories.sort((a, b) => compare(a.name, b.name));
  return { path, parent: dirname(path) === path ? null : dirname(path), directories };
}
