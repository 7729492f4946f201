import * as z from 'zod';
import { type Cell, type PastQuery, type QueryPage, queryLimits, type Table } from './database.ts';
import { EVERY_SESSION, id, mutation, query } from './define.ts';
import { limits } from './limits.ts';

const sql = z
  .string()
  .regex(/\S/, 'must not be empty')
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character');
const seconds = z.int().min(1).max(queryLimits.maxSeconds).default(queryLimits.seconds);
const limit = z.int().min(1).max(queryLimits.maxPageRows).default(queryLimits.pageRows);
/** `client` is any name. Calls with the same one share a live connection, and with it a transaction. */
const link = { connection: id, client: id };
const statement = { ...link, sql: sql.max(limits.sqlChars), seconds };
const granted = id.describe('A name from connection_list');

export const databaseOperations = {
  'database.schema': query<Table[]>("List a database's tables and views with their columns")({ connection: id }),
  'database.read': query<QueryPage>('Run a statement read-only, and give its first page')({ ...statement, limit }),
  'database.write': mutation<QueryPage>('Run statements that may change the database, and give the last result')({
    ...statement,
    limit,
  }),
  'database.next': query<QueryPage>('Give the next page of a result')({ ...link, next: id, limit }),
  'database.export': query<{ csv: string; next: string | null }>(
    'Run a statement read-only and give its rows as CSV; repeat the call with `next` for each further part',
  )({ ...statement, next: id.optional() }),
  'database.status': query<{ inTransaction: boolean }>('Say whether a client has a transaction open')(link),
  'database.cancel': mutation<null>("Cancel a client's running statement")(link),
  'database.close': mutation<null>("Close a client's live connection, which rolls back its transaction")(link),
  'statement.list': query<PastQuery[]>('List the latest statements run on a database, newest first')({
    connection: id,
  }),
  'statement.clear': mutation<null>("Clear a database's history")({ connection: id }),

  db_schema: query<{ dialect: string; tables: string[]; note?: string }>(
    'List the tables and views of a database that you were granted, with their columns and keys',
    EVERY_SESSION,
  )({ connection: granted, table: id.optional().describe('Only tables whose name contains this') }),
  db_query: mutation<{ columns: string[]; rows: Cell[][]; affected?: number; inTransaction?: true; note?: string }>(
    'Run SQL on a database that you were granted. The connection is yours alone: transactions, temporary tables and settings last until you are stopped or leave it idle. Big integers and decimals come as text, bytes as \\x and hex',
    EVERY_SESSION,
  )({
    connection: granted,
    sql: sql.max(limits.agentSqlChars).describe('One statement; with write, several'),
    write: z
      .boolean()
      .default(false)
      .describe('Needed to change anything, temporary tables included. Takes a write grant, and may ask the user'),
    limit: z.int().min(1).max(1000).default(100).describe('The most rows to return'),
    seconds: seconds.describe('The time limit'),
  }),
};
