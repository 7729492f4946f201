import type { LineEdit } from './edits.ts';

/** A stretch of the old text's lines. */
export interface Range {
  start: number;
  end: number;
}

/** Whether `lines` has all of `other`, in order. */
export function contains(lines: string[], other: string[]): boolean {
  let found = 0;
  for (const line of lines) if (line === other[found]) found++;
  return found === other.length;
}

/** How far a pure insertion or deletion of `moved` can slide within `room` and still give the same text. */
function reachOf(old: string[], edit: LineEdit, moved: string[], room: Range): Range {
  let { start, end } = edit;
  while (start > room.start && old[start - 1] === moved.at(-1 - ((edit.start - start) % moved.length))) start--;
  while (end < room.end && old[end] === moved[(end - edit.end) % moved.length]) end++;
  return { start, end };
}

/** Blank lines and brackets are everywhere, so one of those in common says nothing. */
function repeats(lines: string[], moved: string[]): boolean {
  const known = new Set(lines);
  return moved.every((line) => known.has(line)) || moved.some((line) => known.has(line) && /\w|[^\0-~]/.test(line));
}

/**
 * The stretches in which one of `edits` inserts or deletes what one of `others` does too, next to it or at another of
 * the places where a diff may put it. Applying both would make the change twice.
 */
export function echoes(old: string[], edits: LineEdit[], others: LineEdit[]): Range[] {
  const found: Range[] = [];
  let first = 0;
  for (const [index, edit] of edits.entries()) {
    const inserts = edit.start === edit.end;
    if (!inserts && edit.lines.length > 0) continue;
    const movedBy = ({ start, end, lines }: LineEdit) => (inserts ? lines : old.slice(start, end));
    const moved = movedBy(edit);
    const room = { start: edits[index - 1]?.end ?? 0, end: edits[index + 1]?.start ?? old.length };
    const reach = reachOf(old, edit, moved, room);
    while ((others[first]?.end ?? reach.start) < reach.start) first++;
    for (let at = first, other = others[at]; other && other.start <= reach.end; other = others[++at]) {
      const overlaps = other.start < edit.end && edit.start < other.end;
      if (!overlaps && repeats(movedBy(other), moved))
        found.push({ start: Math.min(edit.start, other.start), end: Math.max(edit.end, other.end) });
    }
  }
  return found;
}
