import { sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Only what the user has changed. */
export const settings = sqliteTable('settings', {
  key: text().primaryKey(),
  value: text({ mode: 'json' }).notNull(),
});
