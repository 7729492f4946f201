import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';

/** What a release answered on its data folder, which is packed with it. */
export interface Kept {
  at: number;
  token: string;
  rows: Record<string, number>;
  replies: { name: string; input: object; reply: unknown }[];
}

export function unpack(archive: string, dataDir: string): Kept {
  mkdirSync(dataDir, { recursive: true });
  execFileSync('tar', ['xzf', archive, '--no-same-owner', '-C', dataDir]);
  return JSON.parse(readFileSync(join(dataDir, 'kept.json'), 'utf8'));
}

/** The event log, remembered replies and the search index are not data that anyone stored. */
export function countRows(dataDir: string): Record<string, number> {
  const sqlite = new Database(join(dataDir, 'crewdeck.db'));
  const tables = sqlite.prepare("select name from sqlite_schema where type = 'table'").pluck().all() as string[];
  const counts = tables
    .filter((name) => !/^(events$|replies$|search_|sqlite_|__)/.test(name))
    .map((name) => [name, sqlite.prepare(`select count(*) from "${name}"`).pluck().get()]);
  sqlite.close();
  return Object.fromEntries(counts);
}
