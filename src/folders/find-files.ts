import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import fuzzysort from 'fuzzysort';
import { readGit } from './git.ts';

const RESULTS = 30;
const WALKED_FILES = 50_000;
/** One listing serves the keystrokes of one completion. */
const LISTING_MS = 3000;

const listings = new Map<string, Promise<string[]>>();

async function walk(root: string): Promise<string[]> {
  const files: string[] = [];
  const directories = [''];
  for (const directory of directories) {
    if (files.length + directories.length >= WALKED_FILES) break;
    for (const entry of await readdir(join(root, directory), { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) files.push(directory + entry.name);
      else if (entry.name !== 'node_modules' && entry.name !== '.git') directories.push(`${directory}${entry.name}/`);
    }
  }
  return files;
}

async function list(root: string): Promise<string[]> {
  const known = await readGit(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').catch(() => '');
  return known ? [...new Set(known.slice(0, -1).split('\0'))] : walk(root);
}

/** The paths in `root` that best match `query`, leaving out what git ignores. */
export async function findFiles(root: string, query: string): Promise<string[]> {
  let listing = listings.get(root);
  if (!listing) {
    listing = list(root).finally(() => setTimeout(() => listings.delete(root), LISTING_MS).unref());
    listings.set(root, listing);
  }
  const files = await listing;
  if (!query) return files.slice(0, RESULTS);
  return fuzzysort.go(query, files, { limit: RESULTS, threshold: 0 }).map((match) => match.target);
}
