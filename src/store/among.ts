import { type SQL, type SQLWrapper, sql } from 'drizzle-orm';

/** `column IN values`, for more values than a statement takes parameters. */
export const among = (column: SQLWrapper, values: (string | number)[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
