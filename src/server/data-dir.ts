import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { messageOf, Refusal } from '../contract/index.ts';
import { ageOf, DATABASE_FILE, Store } from '../store/index.ts';
import { backUp, backupPlace } from './backup.ts';

/** What a disk or a file manager puts in a directory that is otherwise empty. */
const CLUTTER = new Set(['lost+found', '.DS_Store', 'Thumbs.db', 'desktop.ini']);
export const RESTORE_STAGE = 'restore';
const OWN = new Set(['hub.lock', DATABASE_FILE, RESTORE_STAGE]);

/** Makes the data folder, private to the user, and returns its real path. */
export function prepareDataDir(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const entries = readdirSync(path).filter((name) => !CLUTTER.has(name));
    if (entries.length > 0 && !entries.some((name) => OWN.has(name))) {
      throw new Error('it holds other files. Name an empty or new directory');
    }
    chmodSync(path, 0o700);
    return realpathSync(path);
  } catch (error) {
    throw new Refusal('invalid', `${path} cannot be the data folder: ${messageOf(error)}.`, 'dataDir');
  }
}

export function withDatabase<T>(directory: string, work: (sqlite: Database.Database) => T): T {
  const sqlite = new Database(join(directory, DATABASE_FILE), { fileMustExist: true });
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

export async function openStore(dataDir: string): Promise<Store> {
  try {
    const age = existsSync(join(dataDir, DATABASE_FILE)) ? withDatabase(dataDir, ageOf) : 'empty';
    if (age === 'newer') {
      const mend = `Upgrade Crewdeck, or restore the copy from before that version in ${join(dataDir, 'backups')}.`;
      throw new Refusal('invalid', `A newer Crewdeck has used ${dataDir}. ${mend}`, 'dataDir');
    }
    if (age === 'older') await backUp(dataDir, backupPlace(dataDir, 'before-migration-'), { checkpoints: false });
    return new Store(dataDir);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // A failed migration quotes its query, and gives the reason as its cause.
    const reason = messageOf((error instanceof Error && error.cause) || error);
    const mend =
      'Free some space if the disk is full; otherwise run `crewdeck restore` with a backup, or pass another --data-dir.';
    throw new Refusal('invalid', `The database in ${dataDir} cannot be opened: ${reason}. ${mend}`, 'dataDir');
  }
}
