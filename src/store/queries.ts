import { type Placeholder, type SQL, type SQLWrapper, sql } from 'drizzle-orm';

/** `column IN values`, for more values than a statement takes parameters. */
export const among = (column: SQLWrapper, values: (string | number)[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;

/** The values of an insert that is prepared once and run for many rows. */
export const placeholders = <Name extends string>(...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, sql.placeholder<string>(name)])) as Record<Name, Placeholder>;
