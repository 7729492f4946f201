/**
 * Only what JSON holds exactly is a number. Larger integers, decimals, dates and times are the database's own text,
 * and bytes are `\x` and hex digits.
 */
export type Cell = null | boolean | number | string;

export type CellType = 'number' | 'boolean' | 'time' | 'binary' | 'text';

export interface Rows {
  columns: string[];
  types: CellType[];
  rows: Cell[][];
}

export interface QueryPage extends Rows {
  /** Fetches the next page; null on the last. */
  next: string | null;
  /** The statement gave rows that cannot be fetched. */
  truncated: boolean;
  /** The rows that a write changed, where the database counts them. */
  affected: number | null;
  inTransaction: boolean;
  ms: number;
}

export interface TableColumn {
  name: string;
  type: string;
  nullable: boolean;
  primary: boolean;
  /** The table that a foreign key points to. */
  references: string | null;
}

export interface Table {
  schema: string;
  name: string;
  view: boolean;
  columns: TableColumn[];
}

export interface PastQuery {
  id: number;
  sql: string;
  write: boolean;
  /** The title of the session that ran it; null for the user. */
  agent: string | null;
  error: string | null;
  ms: number;
  at: number;
}

export const queryLimits = { seconds: 30, maxSeconds: 3600, pageRows: 1000, maxPageRows: 50_000 } as const;

export const describeColumn = ({ name, type, nullable, primary, references }: TableColumn): string =>
  [name, type, primary ? 'primary key' : !nullable && 'not null', references && `references ${references}`]
    .filter(Boolean)
    .join(' ');

export const describeTable = ({ schema, name, view, columns }: Table): string =>
  `${view ? 'view ' : ''}${schema}.${name} (${columns.map(describeColumn).join(', ')})`;
