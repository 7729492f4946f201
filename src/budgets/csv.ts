import type { UsageRow } from '../contract/index.ts';
import { csvLines, csvText } from '../text/index.ts';

const COLUMNS: Record<string, (row: UsageRow) => string | number> = {
  day: (row) => row.day,
  session_id: (row) => row.sessionId,
  title: (row) => csvText(row.title),
  folder: (row) => csvText(row.folder),
  project: (row) => csvText(row.project ?? ''),
  model: (row) => csvText(row.model),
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
  return csvLines(lines);
}
