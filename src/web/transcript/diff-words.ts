import type { PatchLine } from './patch.ts';

/** Pairs each removed line with the added line that takes its place, both ways. */
export function pairLines(lines: PatchLine[]): Map<PatchLine, PatchLine> {
  const partners = new Map<PatchLine, PatchLine>();
  let removed: PatchLine[] = [];
  let taken = 0;
  for (const line of lines) {
    if (line.type === 'removed') removed.push(line);
    else if (line.type === 'added') {
      const old = removed[taken];
      if (!old) continue;
      taken++;
      partners.set(old, line).set(line, old);
    } else if (line.type !== 'note') [removed, taken] = [[], 0];
  }
  return partners;
}

const wordsOf = (text: string) => text.match(/[\p{L}\p{M}\p{N}_]+|./gsu) ?? [];

/** From the first word of `text` that differs from `other` to the last. Nothing, if the two are unlike throughout. */
export function changedRange(text: string, other: string): [number, number] | undefined {
  const [own, theirs] = [wordsOf(text), wordsOf(other)];
  const most = Math.min(own.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === theirs[head]) head++;
  while (head + tail < most && own.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const start = own.slice(0, head).join('').length;
  const end = own.slice(0, own.length - tail).join('').length;
  return start < end && (text.slice(0, start) + text.slice(end)).trim().length > 1 ? [start, end] : undefined;
}
