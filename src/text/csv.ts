/** A spreadsheet would take a cell that starts like a formula, a number or a date for one, unless an apostrophe leads. */
export function csvText(value: string): string {
  const guarded = /^[\s\p{Cc}=+\-@＝＋－＠\d]/u.test(value) ? `'${value}` : value;
  // Where the separator is a semicolon, as in much of Europe, a cell also starts after one and on a new line.
  const inner = guarded.replace(/(?<=[;\r\n])(?=[ "]*[=+\-@＝＋－＠])/gu, "'");
  return `"${inner.replaceAll('"', '""')}"`;
}

export const csvLines = (lines: (string | number)[][]): string =>
  lines.map((cells) => `${cells.join(',')}\r\n`).join('');
