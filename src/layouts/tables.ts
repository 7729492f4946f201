import { sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const layouts = sqliteTable('layouts', {
  name: text().primaryKey(),
  state: text().notNull(),
});
