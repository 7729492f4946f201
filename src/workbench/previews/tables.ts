import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { folders } from '../../folders/index.ts';

export const previews = sqliteTable('previews', {
  id: text().primaryKey(),
  folderId: text()
    .notNull()
    .references(() => folders.id, { onDelete: 'cascade' }),
  address: text().notNull(),
});
