import fuzzysort from 'fuzzysort';
import type { Folder } from '../contract/index.ts';
import type { Host } from './host.ts';
import { listFiles } from './list-files.ts';

const RESULTS = 30;
/** One listing serves the keystrokes of one completion. */
const LISTING_MS = 3000;

const listings = new Map<string, Promise<string[]>>();

/** The paths in a folder that best match `query`. */
export async function findFiles(host: Host, { id, path }: Folder, query: string): Promise<string[]> {
  let listing = listings.get(id);
  if (!listing) {
    listing = listFiles(host, path).finally(() => setTimeout(() => listings.delete(id), LISTING_MS).unref());
    listings.set(id, listing);
  }
  const files = await listing;
  if (!query) return files.slice(0, RESULTS);
  return fuzzysort.go(query, files, { limit: RESULTS, threshold: 0 }).map((match) => match.target);
}
