import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { KEY_FILE } from '../connections/index.ts';
import { messageOf, Refusal } from '../contract/index.ts';
import { DATABASE_FILE } from '../store/index.ts';

export const CHECKPOINTS = 'checkpoints';
const ALL_PAGES = 2 ** 31 - 1;
const COPY_TRIES = 5;

/** A place in the data folder, which agents cannot read. */
export const backupPlace = (dataDir: string, prefix = ''): string =>
  join(dataDir, 'backups', prefix + new Date().toISOString().replace(/[:.]/g, '-'));

/** The hub may be writing. An index is copied before the objects that it names, and git's files come and go meanwhile. */
function copyCheckpoints(from: string, to: string): void {
  for (const skipped of [/^(objects|.*\.lock)$/, /^(tmp_.*|.*\.lock)$/]) {
    const filter = (path: string) => !skipped.test(basename(path));
    for (let tries = 1; existsSync(from); tries++) {
      try {
        cpSync(from, to, { recursive: true, force: false, preserveTimestamps: true, filter });
        break;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || tries === COPY_TRIES) throw error;
      }
    }
  }
}

/** In one step, as a backup in several starts again whenever the hub commits. */
async function copyDatabase(from: string, to: string): Promise<void> {
  const source = new Database(from, { fileMustExist: true });
  await source.backup(to, { progress: () => ALL_PAGES }).finally(() => source.close());
}

/** Copies what a data folder keeps for good into the new directory `to`, which appears whole or not at all. */
export async function backUp(dataDir: string, to: string, { checkpoints = true } = {}): Promise<void> {
  if (!existsSync(join(dataDir, DATABASE_FILE))) throw new Refusal('not_found', `${dataDir} holds no Crewdeck data.`);
  const draft = `${to}.partial-${process.pid}`;
  try {
    if (existsSync(to) && readdirSync(to).length > 0) throw new Error('it is not empty. Name a new directory');
    mkdirSync(dirname(to), { recursive: true });
    mkdirSync(draft, { mode: 0o700 });
    // It may be inside a repository, and holds the key.
    writeFileSync(join(draft, '.gitignore'), '*\n');
    await copyDatabase(join(dataDir, DATABASE_FILE), join(draft, DATABASE_FILE));
    if (existsSync(join(dataDir, KEY_FILE))) {
      cpSync(join(dataDir, KEY_FILE), join(draft, KEY_FILE));
      const key = await open(join(draft, KEY_FILE), 'r+');
      await key.sync().finally(() => key.close());
    }
    if (checkpoints) copyCheckpoints(join(dataDir, CHECKPOINTS), join(draft, CHECKPOINTS));
    // Windows renames onto no directory, however empty.
    if (existsSync(to)) rmdirSync(to);
    renameSync(draft, to);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    throw new Refusal('invalid', `${dataDir} could not be copied to ${to}: ${messageOf(error)}.`);
  }
}
