import { chmodSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { messageOf, Refusal } from '../contract/index.ts';
import { Store } from '../store/index.ts';

/** What a disk or a file manager puts in a directory that is otherwise empty. */
const CLUTTER = new Set(['lost+found', '.DS_Store', 'Thumbs.db', 'desktop.ini']);

/** Makes the data folder, private to the user, and returns its real path. */
export function prepareDataDir(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const entries = readdirSync(path).filter((name) => !CLUTTER.has(name));
    if (entries.length > 0 && !entries.includes('hub.lock') && !entries.includes('crewdeck.db')) {
      throw new Error('it holds other files. Name an empty or new directory');
    }
    chmodSync(path, 0o700);
    return realpathSync(path);
  } catch (error) {
    throw new Refusal('invalid', `${path} cannot be the data folder: ${messageOf(error)}.`, 'dataDir');
  }
}

export function openStore(dataDir: string): Store {
  try {
    return new Store(dataDir);
  } catch (error) {
    // A failed migration quotes its query, and gives the reason as its cause.
    const reason = messageOf((error instanceof Error && error.cause) || error);
    const mend = 'Free some space if the disk is full; otherwise restore a backup or pass another --data-dir.';
    throw new Refusal('conflict', `The database in ${dataDir} cannot be opened: ${reason}. ${mend}`, 'dataDir');
  }
}
