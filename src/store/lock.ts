import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Refusal } from '../contract/index.ts';

/**
 * Claims a data folder until the returned function is called. The claim is SQLite's file lock, which the operating
 * system drops when the process dies, so it cannot go stale.
 */
export function lockDataDir(
  dataDir: string,
  taken = `A hub is already running on ${dataDir}. Use \`crewdeck open\` to reach it, or pass another --data-dir.`,
): () => void {
  const lock = new Database(join(dataDir, 'hub.lock'), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY')) throw error;
    throw new Refusal('conflict', taken);
  }
  return () => lock.close();
}
