import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Folder } from '../contract/index.ts';

export const folders = sqliteTable('folders', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  path: text().notNull().unique(),
  trust: text().$type<Folder['trust']>().notNull().default('unasked'),
  autoCommit: integer({ mode: 'boolean' }).notNull().default(false),
});
