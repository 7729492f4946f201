import { type AnySQLiteColumn, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { ConnectionKind } from '../contract/index.ts';
import type { Sealed } from './secrets.ts';

export const connections = sqliteTable('connections', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  kind: text().$type<ConnectionKind>().notNull(),
  /** Without the password. */
  url: text().notNull(),
  via: text().references((): AnySQLiteColumn => connections.id),
  identityFile: text(),
  password: text().$type<Sealed<string>>(),
  passphrase: text().$type<Sealed<string>>(),
});
