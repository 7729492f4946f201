import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { CredentialKind } from '../contract/index.ts';

/** The credentials of signed-in browsers and of programs. */
export const tokens = sqliteTable('tokens', {
  id: text().primaryKey(),
  kind: text().$type<CredentialKind>().notNull(),
  name: text().notNull(),
  hash: text().notNull().unique(),
  createdAt: integer().notNull(),
  usedAt: integer(),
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
