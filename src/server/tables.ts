import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The credentials of signed-in browsers. */
export const tokens = sqliteTable('tokens', {
  hash: text().primaryKey(),
  createdAt: integer().notNull(),
});

/** The results of recent mutations, by idempotency key. */
export const replies = sqliteTable(
  'replies',
  {
    key: text().primaryKey(),
    /** A hash of the operation and its input. */
    request: text().notNull(),
    at: integer().notNull(),
    json: text().notNull(),
  },
  (table) => [index('replies_at').on(table.at)],
);
