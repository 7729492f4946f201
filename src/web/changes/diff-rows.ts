import type { Hunk } from '../../contract/index.ts';
import { type PatchLine, parsePatch } from '../transcript/patch.ts';

export const linesOf = (hunks: Hunk[]): PatchLine[] =>
  parsePatch(
    hunks
      .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
        `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
        ...lines,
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
