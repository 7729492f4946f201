import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Recent changes, for clients that reconnect. State lives in each feature's own tables. */
export const events = sqliteTable(
  'events',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    topic: text().notNull(),
    json: text().notNull(),
  },
  (table) => [index('events_topic').on(table.topic)],
);
