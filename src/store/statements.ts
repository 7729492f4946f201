import type Database from 'better-sqlite3';
import { renew } from './renew.ts';

const KEPT = 200;

/**
 * The database as Drizzle should see it. Drizzle has each query compiled anew, which takes longer than most of them
 * run, so this keeps the latest statements. Drizzle never leaves one in the middle of its rows, so they can be shared.
 */
export function keepingStatements(sqlite: Database.Database): Database.Database {
  const kept = new Map<string, Database.Statement>();
  function prepare(source: string): Database.Statement {
    const statement = kept.get(source) ?? sqlite.prepare(source);
    renew(kept, source, statement, KEPT);
    return statement;
  }
  return Object.create(sqlite, { prepare: { value: prepare } });
}
