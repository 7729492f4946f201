import type { Hunk } from '../contract/index.ts';
import { type LineEdit, lineEdits, splitLines } from './edits.ts';

const CONTEXT = 3;

/** Edits whose context would touch are one hunk. */
export function groupEdits(edits: LineEdit[]): LineEdit[][] {
  const groups: LineEdit[][] = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    if (group && edit.start - (group.at(-1)?.end ?? 0) <= 2 * CONTEXT) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

export function hunksOf(before: string, after: string): Hunk[] {
  const old = splitLines(before);
  let shift = 0;
  return groupEdits(lineEdits(old, splitLines(after))).map((group) => {
    const start = Math.max(0, (group[0]?.start ?? 0) - CONTEXT);
    const end = Math.min(old.length, (group.at(-1)?.end ?? 0) + CONTEXT);
    const lines: string[] = [];
    const put = (sign: string, run: string[]) => {
      for (const line of run) {
        if (line.endsWith('\n')) lines.push(sign + line.slice(0, -1));
        else lines.push(sign + line, '\\ No newline at end of file');
      }
    };
    let at = start;
    let growth = 0;
    for (const edit of group) {
      put(' ', old.slice(at, edit.start));
      put('-', old.slice(edit.start, edit.end));
      put('+', edit.lines);
      at = edit.end;
      growth += edit.lines.length - (edit.end - edit.start);
    }
    put(' ', old.slice(at, end));
    const [oldLines, newLines] = [end - start, end - start + growth];
    // An empty range is named by the line before it.
    const hunk = {
      oldStart: start + Math.sign(oldLines),
      oldLines,
      newStart: start + shift + Math.sign(newLines),
      newLines,
      lines,
    };
    shift += growth;
    return hunk;
  });
}

/** The body of a unified diff. */
export const formatHunks = (hunks: Hunk[]): string =>
  hunks
    .map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
    )
    .join('');
