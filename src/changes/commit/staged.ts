import { type Clashed, hashOf, mergeVersions, same, type Version } from '../content.ts';
import type { FileRow } from '../views.ts';

/** The hashes of what these changes wrote on their way, or moved away, and so may have staged. */
export const draftsOf = (rows: FileRow[]): Set<string | null> =>
  new Set(rows.flatMap((row) => [...(row.drafts ?? []), row.afterHash ?? row.beforeHash]));

/** What the index should have of a file once the branch has gone from `before` to `after`. */
export function nextStaged(
  { before, after, staged, onDisk }: Record<'before' | 'after' | 'staged' | 'onDisk', Version>,
  drafts: Set<string | null>,
): Version | Clashed {
  // `git add --intent-to-add` stages an empty file.
  if (!before && staged?.data.length === 0) return after;
  if (staged && same(onDisk, after) && drafts.has(hashOf(staged.data))) return after;
  return mergeVersions(
    { base: before, ours: staged, theirs: after, guide: onDisk },
    { ours: 'staged', theirs: 'agent' },
  );
}
