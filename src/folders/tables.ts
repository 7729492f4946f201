import { sql } from 'drizzle-orm';
import { sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import { connections } from '../connections/index.ts';
import type { Folder } from '../contract/index.ts';
import { flag } from '../store/index.ts';

export const folders = sqliteTable(
  'folders',
  {
    id: text().primaryKey(),
    name: text().notNull().unique(),
    path: text().notNull(),
    connectionId: text().references(() => connections.id),
    home: text(),
    trust: text().$type<Folder['trust']>().notNull().default('unasked'),
    autoCommit: flag().default(false),
  },
  (table) => [
    uniqueIndex('folders_remote_path').on(table.connectionId, table.path),
    // Nulls never clash in a unique index.
    uniqueIndex('folders_local_path').on(table.path).where(sql`${table.connectionId} is null`),
  ],
);
