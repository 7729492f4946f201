import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../contract/index.ts';

const CELL_CHARS = 80;
/** Control characters other than tab and newline, and those that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that cannot command a terminal. */
export const plain = (text: string): string => stripVTControlCharacters(text).replace(UNSAFE, '');

/** For what the user approves: nothing in it may be hidden. */
export const visible = (text: string): string => text.replace(UNSAFE, escaped);

export const print = (text: string): void => void process.stdout.write(`${plain(text)}\n`);

/** For the person, beside the result. */
export const note = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${visible(JSON.stringify(value))}\n`);

const GAP = '  ';
/** Narrower than this, a cut cell says little, and a time or an id would be cut. */
const LEAST_COLUMNS = 16;

/** Loaded on first use, as its Unicode tables would slow the hub's start. */
const widthOf = (text: string): number => require('string-width').default(text);

/** Local time, as 2030-03-04 12:00. `Intl` would take longer to load than a command takes to do its work. */
export const formatTime = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');

function cut(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(kept + segment) >= columns) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Takes from the widest column until all fit, but never from the first, whose cells are typed into other commands. */
function squeeze(widths: number[], room: number): number[] | undefined {
  const fitted = [...widths];
  for (let over = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - room; over > 0; over--) {
    const spare = fitted.map((width, column) => (column === 0 ? 0 : width));
    const widest = Math.max(...spare);
    if (widest <= LEAST_COLUMNS) return undefined;
    fitted[spare.indexOf(widest)] = widest - 1;
  }
  return fitted;
}

/** The keys of the first row are the headings. */
export function table(rows: Record<string, string | number>[], whenEmpty: string, room?: number): string {
  const [first] = rows;
  if (!first) return whenEmpty;
  const keys = Object.keys(first);
  return grid(
    keys,
    rows.map((row) => keys.map((key) => String(row[key] ?? ''))),
    room,
  );
}

/** Where even cut cells do not fit the terminal, each row is a block. */
export function grid(
  keys: string[],
  rows: string[][],
  room = (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY,
): string {
  const body = rows.map((row) => row.map((cell) => oneLine(plain(cell), CELL_CHARS)));
  const cells = [keys.map((key) => key.toUpperCase()), ...body];
  const wanted = keys.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
  );
  const widths = squeeze(wanted, room);
  if (!widths)
    return body.map((row) => fields(Object.fromEntries(keys.map((key, column) => [key, row[column]])))).join('\n\n');
  const padded = (cell: string, column: number) => {
    const width = widths[column] ?? 0;
    const shown = cut(cell, width);
    return shown + ' '.repeat(width - widthOf(shown));
  };
  return cells.map((row) => row.map(padded).join(GAP).trimEnd()).join('\n');
}

export function fields(values: Record<string, string | number | boolean | null | undefined>): string {
  const shown = Object.entries(values).filter(([, value]) => value !== null && value !== undefined && value !== '');
  const width = Math.max(...shown.map(([name]) => name.length));
  return shown.map(([name, value]) => `${name.padEnd(width)}  ${value}`).join('\n');
}

export const indent = (text: string): string => text.trimEnd().replace(/^/gm, '    ');

/** For output that a program reads: as it is into a file or pipe, and made safe for a terminal. */
export const printExactly = (text: string): void =>
  void process.stdout.write(process.stdout.isTTY ? visible(text) : text);
