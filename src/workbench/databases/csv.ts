import type { Cell, CellType, Rows } from '../../contract/index.ts';
import { csvLines, csvText } from '../../text/index.ts';

/** Digits and their separators, which no spreadsheet can take for a call. */
const PLAIN = /^-?\d[\d.:+ e-]*$/;

/** NULL is an empty field, and an empty text a quoted one. */
function field(cell: Cell, type: CellType | undefined): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  return (type === 'number' || type === 'time') && PLAIN.test(cell) ? cell : csvText(cell);
}

export const toCsv = ({ columns, types, rows }: Rows, withHeader: boolean): string =>
  csvLines([
    ...(withHeader ? [columns.map(csvText)] : []),
    ...rows.map((row) => row.map((cell, at) => field(cell, types[at]))),
  ]);
