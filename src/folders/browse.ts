import { dirname, join } from 'node:path';
import { type DirectoryListing, messageOf, Refusal } from '../contract/index.ts';
import { isRepositoryOn } from './git.ts';
import type { Host } from './host.ts';
import { existingDirectory, isDirectory } from './paths.ts';

export async function browse(host: Host, typed: string): Promise<DirectoryListing> {
  const path = await existingDirectory(host, typed);
  const entries = await host.list(path).catch((error: unknown) => {
    throw new Refusal('invalid', `path: ${path} cannot be listed: ${messageOf(error)}`, 'path');
  });
  const found = entries.map(async ({ name, kind }) => {
    const child = join(path, name);
    const opens = kind === 'directory' || (kind === 'link' && (await isDirectory(host, child)));
    return opens ? { name, path: child, isRepository: await isRepositoryOn(host, child) } : [];
  });
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const directories = (await Promise.all(found)).flat().sort((a, b) => compare(a.name, b.name));
  return { path, parent: dirname(path) === path ? null : dirname(path), directories };
}
