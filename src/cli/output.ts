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

/** The keys of the first row are the headings. */
export function table(rows: Record<string, string | number>[], whenEmpty: string): string {
  const [first] = rows;
  if (!first) return whenEmpty;
  const cells = [
    Object.keys(first).map((key) => key.toUpperCase()),
    ...rows.map((row) => Object.values(row).map((value) => oneLine(plain(String(value)), CELL_CHARS))),
  ];
  const widths = Object.keys(first).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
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
