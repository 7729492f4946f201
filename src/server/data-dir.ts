import { chmodSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { messageOf, Refusal } from '../contract/index.ts';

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
