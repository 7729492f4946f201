import { sql } from 'drizzle-orm';
import { index, integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { HitKind } from '../contract/index.ts';
import { flag } from '../store/index.ts';

/** One for each searchable thing. Its id is the rowid in the full-text table of its kind. */
export const searchEntries = sqliteTable(
  'search_entries',
  {
    id: integer().primaryKey(),
    kind: text().$type<HitKind>().notNull(),
    owner: text().notNull(),
    part: text().notNull(),
    /** The thing has changed or gone since it was indexed. */
    stale: flag().default(true),
  },
  (table) => [
    uniqueIndex('search_entries_key').on(table.owner, table.part, table.kind),
    index('search_entries_stale').on(table.id).where(sql`stale`),
  ],
);
