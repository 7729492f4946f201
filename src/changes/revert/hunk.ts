import { eq } from 'drizzle-orm';
import { Refusal } from '../../contract/index.ts';
import { applyEdits, groupEdits, lineEdits, splitLines } from '../../text/index.ts';
import { rawText, type Transition } from '../content.ts';
import type { Context } from '../context.ts';
import { measure } from '../journal.ts';
import { fileChanges } from '../tables.ts';
import { type FileRow, versionOf } from '../views.ts';

/** One hunk of a file's change, as a change of its own that comes after the rest. Undefined: it is the whole change. */
export function hunkOf(
  { blobs }: Context,
  rows: FileRow[],
  { index, version }: { index: number; version: string },
): Transition | undefined {
  const [row, other] = rows;
  if (!row || other || row.binary) {
    throw new Refusal('invalid', 'hunk: name exactly one text file that was not renamed in fileIds.', 'hunk');
  }
  if (version !== versionOf(row))
    throw new Refusal('conflict', 'hunk: that diff is out of date. Look at it again.', 'hunk');
  const { path, before, after } = blobs.load(row);
  const old = splitLines(rawText(before));
  const groups = groupEdits(lineEdits(old, splitLines(rawText(after))));
  if (!groups[index])
    throw new Refusal('not_found', `hunk: this file has ${groups.length} hunks, counted from 0.`, 'hunk');
  if (groups.length === 1 || !after) return undefined;
  const rest = applyEdits(old, groups.toSpliced(index, 1).flat()).join('');
  return { path, before: { mode: after.mode, data: Buffer.from(rest, 'latin1') }, after };
}

/** Stores `hunk` as its own row, and gives that row's id. */
export function splitOff({ store, blobs, journal }: Context, row: FileRow, hunk: Transition): number {
  const rest = { before: blobs.load(row).before, after: hunk.before };
  journal.amend(eq(fileChanges.id, row.id), { ...blobs.store(rest), ...measure(rest) });
  const { id, ...shared } = row;
  const own = { ...shared, follows: row.follows ?? id, ...blobs.store(hunk), ...measure(hunk) };
  return store.db.insert(fileChanges).values(own).returning().get().id;
}
