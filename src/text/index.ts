export { CappedText } from './capped.ts';
export { csvLines, csvText } from './csv.ts';
export { applyEdits, lineEdits, splitLines } from './edits.ts';
export { formatHunks, groupEdits, hunksOf } from './hunks.ts';
export { type Clash, mergeText } from './merge.ts';
export { quoted } from './quoted.ts';
