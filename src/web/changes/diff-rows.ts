import type { Hunk } from '../../contract/index.ts';
import { type PatchLine, parsePatch } from '../transcript/patch.ts';

const LINE_CHARS = 5000;

/** A minified file can be one line of megabytes, which no virtual list makes cheap. */
export const clipped = (line: string): string =>
  line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}… (${line.length - LINE_CHARS} more characters)` : line;

/** Where changed lines differ in their endings, the two sides would otherwise look the same. */
function withEndingsShown(lines: string[]): string[] {
  const ended = lines.filter((line, index) => /^[+-]/.test(line) && !lines[index + 1]?.startsWith('\\'));
  const endings = new Set(ended.map((line) => line.endsWith('\r')));
  return endings.size > 1 ? lines.map((line) => line.replace(/^([+-].*)\r$/s, '$1 [CRLF]')) : lines;
}

export const linesOf = (hunks: Hunk[]): PatchLine[] =>
  parsePatch(
    hunks
      .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
        `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
        ...withEndingsShown(lines).map(clipped),
      ])
      .join('\n'),
  );

/** A row of a split diff has a line on either side, or on one. */
export type DiffRow = [PatchLine | undefined, PatchLine | undefined] | [PatchLine];

export function splitRows(lines: PatchLine[], partners: Map<PatchLine, PatchLine>): DiffRow[] {
  return lines.flatMap((line): DiffRow[] => {
    if (line.type === 'context') return [[line, line]];
    if (line.type === 'removed') return [[line, partners.get(line)]];
    if (line.type === 'added') return partners.has(line) ? [] : [[undefined, line]];
    return [[line]];
  });
}

/** A hunk's heading or git's note, which are no lines of the file. */
export const isRemark = (row: DiffRow | undefined): boolean => row?.[0]?.type === 'hunk' || row?.[0]?.type === 'note';

export function hunkStarts(rows: DiffRow[]): number[] {
  const starts: number[] = [];
  let sought = false;
  for (const [index, [line]] of rows.entries()) {
    if (line?.type === 'hunk') sought = true;
    else if (sought && line?.type !== 'context') {
      starts.push(index);
      sought = false;
    }
  }
  return starts;
}
