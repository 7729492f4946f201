import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { connections } from '../../connections/index.ts';
import { flag } from '../../store/index.ts';

export const queryHistory = sqliteTable(
  'query_history',
  {
    id: integer().primaryKey(),
    connectionId: text()
      .notNull()
      .references(() => connections.id, { onDelete: 'cascade' }),
    sql: text().notNull(),
    write: flag(),
    agent: text(),
    error: text(),
    ms: integer().notNull(),
    at: integer().notNull(),
  },
  (table) => [index('query_history_by_connection').on(table.connectionId, table.id)],
);
