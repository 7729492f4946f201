import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { ReportSummary } from '../contract/index.ts';

/** A report outlives what it came from, so it refers to nothing by key. */
export const reports = sqliteTable('reports', {
  id: text().primaryKey(),
  title: text().notNull(),
  folderId: text().notNull(),
  folderName: text().notNull(),
  sessionId: text().notNull(),
  author: text().notNull(),
  card: text({ mode: 'json' }).$type<ReportSummary['card']>(),
  createdAt: integer().notNull(),
  markdown: text().notNull(),
});
