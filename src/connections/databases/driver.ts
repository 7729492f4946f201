import type { Duplex } from 'node:stream';
import type { Cell, Rows } from '../../contract/index.ts';

export interface Written extends Rows {
  affected: number | null;
  truncated: boolean;
}

/** One live connection. It runs one thing at a time: a `read` must be ended before the next call. */
export interface Driver {
  /** Runs a statement so that the database refuses any change. Gives at least one batch, each of bounded size. */
  read(sql: string): AsyncGenerator<Rows, void>;
  /** Runs statements to their end, and keeps up to `limit` rows of the last result. */
  write(sql: string, limit: number): Promise<Written>;
  /** Asks the database to fail the running statement. */
  cancel(): Promise<void>;
  close(): void;
  readonly closed: boolean;
  readonly inTransaction: boolean;
  /** False while the database has no way to make a statement read-only. */
  readonly canRead: boolean;
  /** Selects schema, table, whether a view, column, type, whether nullable, whether primary, and referenced table. */
  readonly schemaSql: string;
}

/** Opens a byte stream to a host and port as seen from somewhere else, such as an SSH host. */
export type Tunnel = (host: string, port: number) => Promise<Duplex>;

export const CONNECT_MS = 15_000;
export const BATCH = { rows: 2000, chars: 1024 * 1024 };
export const PAGE_CHARS = 4 * BATCH.chars;

export const noRows = (): Rows => ({ columns: [], types: [], rows: [] });

export const charsOf = (row: Cell[]): number =>
  row.reduce<number>((sum, cell) => sum + 8 + (typeof cell === 'string' ? cell.length : 0), 8);

export const exactInteger = (text: string): Cell => (Number.isSafeInteger(Number(text)) ? Number(text) : text);

/** JSON has neither NaN, the infinities nor minus zero. */
export const exactFloat = (text: string): Cell =>
  Number.isFinite(Number(text)) && text !== '-0' ? Number(text) : text;

/** Keeps the start of the last result that a write gives. */
export function createKeeper(limit: number) {
  const written: Written = { ...noRows(), affected: null, truncated: false };
  let chars = 0;
  return {
    written,
    start(header: Omit<Rows, 'rows'>): void {
      chars = 0;
      Object.assign(written, header, { rows: [], truncated: false });
    },
    add(row: Cell[]): void {
      written.truncated = written.rows.length >= limit || chars >= PAGE_CHARS;
      if (written.truncated) return;
      written.rows.push(row);
      chars += charsOf(row);
    },
    count(changed: number): void {
      written.affected = (written.affected ?? 0) + changed;
    },
  };
}

/** The database refused a statement because it ran read-only. */
export class ReadOnlyError extends Error {}
