import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Sealed } from '../connections/index.ts';
import type { AcpPreset, ProviderKind } from '../contract/index.ts';

export const providers = sqliteTable('providers', {
  id: text().primaryKey(),
  kind: text().$type<ProviderKind>().notNull(),
  preset: text().$type<AcpPreset>(),
  command: text(),
  args: text({ mode: 'json' }).$type<string[]>().notNull().default([]),
  env: text({ mode: 'json' }).$type<Record<string, Sealed<string>>>().notNull().default({}),
  concurrency: integer().notNull().default(5),
});
