import Database from 'better-sqlite3';
import { Refusal } from '../contract/index.ts';

/** Runs a delete, and refuses with `message` if other rows still refer to what it removes. */
export function unlessInUse(message: string, remove: () => void): void {
  try {
    remove();
  } catch (error) {
    const inUse = error instanceof Database.SqliteError && error.code === 'SQLITE_CONSTRAINT_FOREIGNKEY';
    throw inUse ? new Refusal('conflict', message) : error;
  }
}
