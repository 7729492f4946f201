import type { UsageRow } from '../contract/index.ts';

/** A spreadsheet would take a cell that starts like a formula, a number or a date for one, unless an apostrophe leads. */
function text(value: string): string {
  const guarded = /^[\s\p{Cc}=+\-@＝＋－＠\d]/u.test(value) ? `'${value}` : value;
  // Where the separator is a semicolon, as in much of Europe, a cell also starts after one and on a new line.
  const inner = guarded.replace(/(?<=[;\r\n])(?=[ "]*[=+\-@＝＋－＠])/gu, "'");
  return `"${inner.replaceAll('"', '""')}"`;
}

const COLUMNS: Record<string, (row: UsageRow) => string | number> = {
  day: (row) => row.day,
  session_id: (row) => row.sessionId,
  title: (row) => text(row.title),
  folder: (row) => text(row.folder),
  project: (row) => text(row.project ?? ''),
  model: (row) => text(row.model),
  input_tokens: (row) => row.input,
  output_tokens: (row) => row.output,
  cache_read_tokens: (row) => row.cacheRead,
  cache_write_tokens: (row) => row.cacheWrite,
  tokens: (row) => row.tokens,
  unpriced_tokens: (row) => row.unpricedTokens,
  cost_usd: (row) => row.costUsd?.toFixed(6) ?? '',
};

export function toCsv(rows: UsageRow[]): string {
  const lines = [Object.keys(COLUMNS), ...rows.map((row) => Object.values(COLUMNS).map((cell) => cell(row)))];
  return lines.map((cells) => `${cells.join(',')}\r\n`).join('');
}
