import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { KEY_FILE } from '../connections/index.ts';
import { messageOf, Refusal } from '../contract/index.ts';
import { ageOf, DATABASE_FILE, reportFault } from '../store/index.ts';
import { backUp, backupPlace, CHECKPOINTS } from './backup.ts';
import { RESTORE_STAGE, withDatabase } from './data-dir.ts';

/** A checked copy of the backup. Once it is there, the next start of a hub completes the restore, after a crash too. */
const stageOf = (dataDir: string) => join(dataDir, RESTORE_STAGE);
/** In the stage: where the data that it replaces goes. */
const ASIDE_FILE = 'aside';

function assertUsable(sqlite: Database.Database): void {
  const problem = sqlite.pragma('quick_check', { simple: true });
  if (problem !== 'ok') throw new Error(`it is damaged (${problem})`);
  const age = ageOf(sqlite);
  if (age === 'empty') throw new Error('it holds no Crewdeck data');
  if (age === 'newer') throw new Error('a newer Crewdeck wrote it. Upgrade first');
}

/** Gives where the present data will be kept. */
export async function stageRestore(dataDir: string, backup: string): Promise<string> {
  const [stage, aside] = [stageOf(dataDir), backupPlace(dataDir, 'before-restore-')];
  const draft = `${stage}-${process.pid}`;
  if (existsSync(stage)) throw new Refusal('conflict', 'Another restore is under way. Start the hub to complete it.');
  await backUp(backup, draft);
  try {
    withDatabase(draft, assertUsable);
    writeFileSync(join(draft, ASIDE_FILE), aside, { flush: true });
    renameSync(draft, stage);
    return aside;
  } catch (error) {
    rmSync(draft, { recursive: true });
    throw new Refusal('invalid', `${backup} cannot be restored: ${messageOf(error)}.`);
  }
}

export const cancelRestore = (dataDir: string): void => rmSync(stageOf(dataDir), { recursive: true, force: true });

/** A credential that has been revoked must not come back. Where the present ones cannot be read, none does. */
function dropRevoked(dataDir: string, stage: string): void {
  let live: unknown[] = [];
  try {
    if (existsSync(join(dataDir, DATABASE_FILE)))
      live = withDatabase(dataDir, (sqlite) => sqlite.prepare('select hash from tokens').pluck().all());
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) reportFault(error);
  }
  const drop = 'delete from tokens where hash not in (select value from json_each(?))';
  withDatabase(stage, (sqlite) => sqlite.prepare(drop).run(JSON.stringify(live)));
}

/** Swaps a staged backup in, under the lock and with the database closed. Each step can be done again. */
export function applyRestore(dataDir: string): { finish(): void } | undefined {
  const stage = stageOf(dataDir);
  if (!existsSync(stage)) return undefined;
  const move = (name: string, from: string, to: string) =>
    existsSync(join(from, name)) && renameSync(join(from, name), join(to, name));
  if (existsSync(join(stage, DATABASE_FILE))) {
    const aside = readFileSync(join(stage, ASIDE_FILE), 'utf8');
    if (!existsSync(aside)) dropRevoked(dataDir, stage);
    mkdirSync(aside, { recursive: true });
    for (const suffix of ['-wal', '-shm', '']) move(DATABASE_FILE + suffix, dataDir, aside);
    for (const name of [KEY_FILE, CHECKPOINTS, DATABASE_FILE]) {
      if (!existsSync(join(stage, name))) continue;
      move(name, dataDir, aside);
      move(name, stage, dataDir);
    }
  }
  return { finish: () => cancelRestore(dataDir) };
}
