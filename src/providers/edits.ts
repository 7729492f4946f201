import { structuredPatch } from 'diff';
import type { FileEdit } from '../contract/index.ts';

const DIFF_MS = 200;

function linesOf(text: string, sign: string): string[] {
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
    : [];
}

/** The hunks that turn `before` into `after`. Texts that take long to compare show as one replacement. */
function patchOf(before: string, after: string): string {
  const compared = before && after && structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_MS });
  if (compared) {
    return compared.hunks
      .map(
        (hunk) =>
          `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
      )
      .join('');
  }
  const [removed, added] = [linesOf(before, '-'), linesOf(after, '+')];
  const range = (lines: string[]) => `${lines.length ? 1 : 0},${lines.length}`;
  return before || after ? `@@ -${range(removed)} +${range(added)} @@\n${[...removed, ...added].join('\n')}\n` : '';
}

/** Null: the file does not exist. */
export function describeEdit(path: string, before: string | null, after: string | null): FileEdit {
  const op = before === null ? 'add' : after === null ? 'delete' : 'update';
  return { path, op, patch: patchOf(before ?? '', after ?? '') };
}
