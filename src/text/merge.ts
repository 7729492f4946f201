import { contains, echoes, type Range } from './echoes.ts';
import { applyEdits, type LineEdit, lineEdits, splitLines } from './edits.ts';

export interface Clash {
  /** Where it is in `ours`, from 1. */
  line: number;
  ours: string;
  theirs: string;
}

type SidedEdit = LineEdit & { ours: boolean };

interface Cluster extends Range {
  edits: SidedEdit[];
  /** Both sides may have made one change in it. */
  echo?: boolean;
}

/** Edits that share an old line, or one of which inserts inside or at the same place as the other. */
function clustersOf(edits: SidedEdit[]): Cluster[] {
  const clusters: Cluster[] = [];
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = clusters.at(-1);
    if (last && (edit.start < last.end || (edit.end === last.start && last.start === last.end))) {
      last.edits.push(edit);
      last.end = Math.max(last.end, edit.end);
    } else clusters.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return clusters;
}

/** Makes one cluster of all that touch a stretch. */
function joined(clusters: Cluster[], stretches: Range[]): Cluster[] {
  const result: Cluster[] = [];
  let [next, reach] = [0, -1];
  stretches.sort((a, b) => a.start - b.start);
  for (const cluster of clusters) {
    const last = result.at(-1);
    if (last && cluster.start <= reach) {
      for (const edit of cluster.edits) last.edits.push(edit);
      last.end = Math.max(last.end, cluster.end);
    } else result.push(cluster);
    for (let one = stretches[next]; one && one.start <= cluster.end; one = stretches[++next])
      reach = Math.max(reach, one.end);
    cluster.echo = cluster.start <= reach;
  }
  return result;
}

/** Where both sides may have made one change, only `guide` can say whether it is there twice or once. */
function echoedIn(guide: string, old: string[], { start, end, edits }: Cluster): string[] | undefined {
  const framed = (lines: string[]) => `${old[start - 1] ?? ''}${lines.join('')}${old[end] ?? ''}`;
  const applied = (some: SidedEdit[]) => applyEdits(old, some, start, end);
  const apart = edits.every((edit, index) => edit.start >= (edits[index - 1]?.end ?? start));
  const [ours = [], theirs = []] = [true, false].map((side) => edits.filter((edit) => edit.ours === side));
  // One side can stand for both if it has all of the other's insertions, and the other has nothing else.
  const standing = (own: SidedEdit[], other: SidedEdit[]) => {
    const lines = applied(own);
    const has = (edit: LineEdit) =>
      edit.start === edit.end && `\n${lines.join('')}`.includes(`\n${edit.lines.join('')}`);
    return other.every(has) ? [lines] : [];
  };
  const readings = [...(apart ? [applied(edits)] : []), ...standing(ours, theirs), ...standing(theirs, ours)];
  return readings.find((lines) => guide.includes(framed(lines)));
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
  const [ourEdits, theirEdits] = [sided(ours, true), sided(theirs, false)];
  const stretches = [...echoes(old, ourEdits, theirEdits), ...echoes(old, theirEdits, ourEdits)];
  const guideLines = splitLines(guide ?? '');
  const merged: LineEdit[] = [];
  const clashes: Clash[] = [];
  let shift = 0;
  for (const cluster of joined(clustersOf([...ourEdits, ...theirEdits]), stretches)) {
    const { start, end, edits, echo } = cluster;
    const [mine, other] = [edits.filter((edit) => edit.ours), edits.filter((edit) => !edit.ours)];
    const [a, b] = [applyEdits(old, mine, start, end), applyEdits(old, other, start, end)];
    const alike = a.join('') === b.join('');
    const guided = () =>
      (echo && guide ? echoedIn(guide, old, cluster) : undefined) ??
      (start === end ? orderedBy(guideLines, a, b) : undefined);
    const lines = other.length === 0 || alike ? a : mine.length === 0 ? b : guided();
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
