import { primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { connections } from '../connections/index.ts';
import { sessions } from '../sessions/index.ts';
import { flag } from '../store/index.ts';

export const connectionGrants = sqliteTable(
  'connection_grants',
  {
    sessionId: text()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    connectionId: text()
      .notNull()
      .references(() => connections.id, { onDelete: 'cascade' }),
    write: flag(),
    /** Where the session's last command on an SSH host ended. Stored, so that no restart moves the next one elsewhere. */
    cwd: text(),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.connectionId] })],
);

export { queryHistory } from './databases/tables.ts';
export { previews } from './previews/tables.ts';
