import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { sessions } from '../sessions/index.ts';

/** Where a session's program keeps its conversation. Only that runner can resume it. */
export const conversations = sqliteTable('runner_conversations', {
  sessionId: text()
    .primaryKey()
    .references(() => sessions.id, { onDelete: 'cascade' }),
  runnerId: text().notNull(),
  nativeId: text().notNull(),
});
