import Database from 'better-sqlite3';
import { Refusal } from '../contract/index.ts';

const KEPT = 'What was stored before is kept.';
const FULL = `The disk is full, so this was not stored. ${KEPT} Free some space; Crewdeck then goes on by itself.`;

/** Words a failure of the disk or the database for the user, who can mend it. Undefined for any other error. */
export function storageTrouble(error: unknown): Refusal | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'SQLITE_FULL' || code === 'ENOSPC' || code === 'EDQUOT') return new Refusal('storage', FULL);
  // Drizzle quotes its query, and gives the reason as its cause.
  if (!(error instanceof Database.SqliteError)) return storageTrouble(error.cause);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    const mend = 'Run `crewdeck restore` with a backup, which keeps the damaged file too.';
    return new Refusal('storage', `Crewdeck's database is damaged: ${error.message}. ${mend}`);
  }
  if (!/^SQLITE_(IOERR|READONLY|CANTOPEN)/.test(code)) return undefined;
  const mend = "Check that the data folder's disk has room, and can be written to.";
  return new Refusal('storage', `Crewdeck's database cannot be used: ${error.message}. ${KEPT} ${mend}`);
}
