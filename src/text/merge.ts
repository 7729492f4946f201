import { applyEdits, type LineEdit, lineEdits, splitLines } from './edits.ts';

export interface Clash {
  /** Where it is in `ours`, from 1. */
  line: number;
  ours: string;
  theirs: string;
}

type SidedEdit = LineEdit & { ours: boolean };

/** Edits that share an old line, or one of which inserts inside or at the same place as the other. */
function clustersOf(edits: SidedEdit[]): { start: number; end: number; edits: SidedEdit[] }[] {
  const clusters: ReturnType<typeof clustersOf> = [];
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = clusters.at(-1);
    if (last && (edit.start < last.end || (edit.end === last.start && last.start === last.end))) {
      last.edits.push(edit);
      last.end = Math.max(last.end, edit.end);
    } else clusters.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return clusters;
}

/** Whether `lines` has all of `other`, in order. */
function contains(lines: string[], other: string[]): boolean {
  let found = 0;
  for (const line of lines) if (line === other[found]) found++;
  return found === other.length;
}

/** Two insertions at one place go in the order in which `guide` has them, whatever lies between. */
function orderedBy(guide: string[], ours: string[], theirs: string[]): string[] | undefined {
  const fits = [
    [...ours, ...theirs],
    [...theirs, ...ours],
  ].filter((order) => contains(guide, order));
  return fits.length === 1 ? fits[0] : undefined;
}

/**
 * Carries the change from `base` to `theirs` over to `ours`. Unlike git's, this merge accepts changes to neighbouring
 * lines, since agents in one file so often append next to each other.
 */
export function mergeText(base: string, ours: string, theirs: string, guide?: string): string | Clash[] {
  const old = splitLines(base);
  const sided = (text: string, isOurs: boolean) =>
    lineEdits(old, splitLines(text)).map((edit) => ({ ...edit, ours: isOurs }));
  const merged: LineEdit[] = [];
  const clashes: Clash[] = [];
  let shift = 0;
  for (const { start, end, edits } of clustersOf([...sided(ours, true), ...sided(theirs, false)])) {
    const [mine, other] = [edits.filter((edit) => edit.ours), edits.filter((edit) => !edit.ours)];
    const [a, b] = [applyEdits(old, mine, start, end), applyEdits(old, other, start, end)];
    const alike = a.join('') === b.join('');
    const ordered = () => (start === end && guide !== undefined ? orderedBy(splitLines(guide), a, b) : undefined);
    const lines = other.length === 0 || alike ? a : mine.length === 0 ? b : ordered();
    if (lines) merged.push({ start, end, lines });
    else clashes.push({ line: start + shift + 1, ours: a.join(''), theirs: b.join('') });
    shift += a.length - (end - start);
  }
  if (clashes.length > 0) return clashes;
  const lines = applyEdits(old, merged);
  const ending = ours.includes('\r\n') ? '\r\n' : '\n';
  // A line that was last, and had no ending, must not run into one that now follows it.
  return lines
    .map((line, index) => (line.endsWith('\n') || index === lines.length - 1 ? line : line + ending))
    .join('');
}
