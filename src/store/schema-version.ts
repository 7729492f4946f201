import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type Database from 'better-sqlite3';

export const DATABASE_FILE = 'crewdeck.db';
export const migrationsFolder = fileURLToPath(new URL('./migrations', import.meta.url));

/** How a database stands to this version's migrations. Drizzle knows each by the time at which it was written. */
export function ageOf(sqlite: Database.Database): 'empty' | 'older' | 'current' | 'newer' {
  const journal: { entries: { when: number }[] } = JSON.parse(
    readFileSync(`${migrationsFolder}/meta/_journal.json`, 'utf8'),
  );
  const latest = Math.max(...journal.entries.map(({ when }) => when));
  const applied =
    sqlite.prepare("select 1 from sqlite_schema where name = '__drizzle_migrations'").get() &&
    sqlite.prepare<[], number | null>('select max(created_at) from __drizzle_migrations').pluck().get();
  if (!applied) return 'empty';
  if (applied === latest) return 'current';
  return Number(applied) < latest ? 'older' : 'newer';
}
