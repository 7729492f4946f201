import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { sessions } from '../sessions/index.ts';

/** What an agent is told beside each message, until it has completed a turn. */
export const briefings = sqliteTable('briefings', {
  sessionId: text()
    .primaryKey()
    .references(() => sessions.id, { onDelete: 'cascade' }),
  text: text().notNull(),
});
