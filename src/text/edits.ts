import { diffArrays } from 'diff';

/** The lines from `start` up to `end` of the old text give way to `lines`. */
export interface LineEdit {
  start: number;
  end: number;
  lines: string[];
}

/** Myers' search is quadratic in the number of differing lines; beyond this many it would stall the hub. */
const MAX_DISTANCE = 1500;

/** Lines keep their endings, so that joining them gives the text back. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

type Match = [oldIndex: number, newIndex: number];

/** No search finds fewer edits than the lines by which the two sides' counts differ. */
function leastDistance(old: string[], next: string[], olds: number[], nexts: number[]): number {
  const surplus = new Map<string | undefined, number>();
  for (const index of olds) surplus.set(old[index], (surplus.get(old[index]) ?? 0) + 1);
  for (const index of nexts) surplus.set(next[index], (surplus.get(next[index]) ?? 0) - 1);
  return [...surplus.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}

function myers(old: string[], next: string[], olds: number[], nexts: number[]): Match[] | undefined {
  if (leastDistance(old, next, olds, nexts) > MAX_DISTANCE) return undefined;
  const parts = diffArrays(olds, nexts, { comparator: (a, b) => old[a] === next[b], maxEditLength: MAX_DISTANCE });
  if (!parts) return undefined;
  const matches: Match[] = [];
  let [a, b] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let step = 0; step < count && !added && !removed; step++)
      matches.push([olds[a + step] ?? 0, nexts[b + step] ?? 0]);
    if (!added) a += count;
    if (!removed) b += count;
  }
  return matches;
}

/** The longest run, in order on both sides, of the lines that each side has once. */
function anchors(old: string[], next: string[], olds: number[], nexts: number[]): Match[] {
  const once = (lines: string[], indexes: number[]) => {
    const places = new Map<string | undefined, number>();
    for (const index of indexes) places.set(lines[index], places.has(lines[index]) ? -1 : index);
    return places;
  };
  const inNext = once(next, nexts);
  interface Link {
    match: Match;
    previous: Link | undefined;
  }
  const ends: Link[] = [];
  for (const [line, a] of once(old, olds)) {
    const b = inNext.get(line) ?? -1;
    if (a < 0 || b < 0) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle]?.match[1] ?? 0) < b) low = middle + 1;
      else high = middle;
    }
    ends[low] = { match: [a, b], previous: ends[low - 1] };
  }
  const run: Match[] = [];
  for (let link = ends.at(-1); link; link = link.previous) run.push(link.match);
  return run.reverse();
}

/** Appends the edits that turn `old` into `next`, which start at line `offset` of the whole old text. */
function compare(old: string[], next: string[], offset: number, edits: LineEdit[], depth: number): void {
  let head = 0;
  let tail = 0;
  const shorter = Math.min(old.length, next.length);
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const [a, b] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];
  // A line that only one side has cannot match, and leaving it out makes most rewrites cheap.
  const shared = (lines: string[], other: Set<string>) =>
    lines.flatMap((line, index) => (other.has(line) ? index : []));
  const [olds, nexts] = [shared(a, new Set(b)), shared(b, new Set(a))];
  const exact = olds.length > 0 ? myers(a, b, olds, nexts) : [];
  const matches = exact ?? (depth === 0 ? anchors(a, b, olds, nexts) : []);

  let [from, to] = [0, 0];
  for (const [oldIndex, newIndex] of [...matches, [a.length, b.length] as Match]) {
    if (oldIndex > from || newIndex > to) {
      const [start, lines] = [offset + head + from, b.slice(to, newIndex)];
      if (exact || matches.length === 0) edits.push({ start, end: offset + head + oldIndex, lines });
      else compare(a.slice(from, oldIndex), lines, start, edits, depth + 1);
    }
    [from, to] = [oldIndex + 1, newIndex + 1];
  }
}

/** The edits that turn `old` into `next`, in order, with at least one common line between any two. */
export function lineEdits(old: string[], next: string[]): LineEdit[] {
  const edits: LineEdit[] = [];
  compare(old, next, 0, edits, 0);
  return edits;
}

/** Applies edits to the lines from `start` up to `end`, within which they must lie. */
export function applyEdits(old: string[], edits: LineEdit[], start = 0, end = old.length): string[] {
  const pieces: string[][] = [];
  let at = start;
  for (const edit of edits) {
    pieces.push(old.slice(at, edit.start), edit.lines);
    at = edit.end;
  }
  return [...pieces, old.slice(at, end)].flat();
}
