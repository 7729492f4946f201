import { same, type Transition, type Version } from '../content.ts';

/** A write whose author is known. Its times are ticks of one counter; `after` and `ended` come when it has ended. */
export interface KnownWrite {
  path: string;
  before: Version;
  after?: Version;
  began: number;
  ended?: number;
}

export interface Span {
  began: number;
  ended: number;
}

/**
 * What is left of a file's change between two scans once the known writes to it, oldest first, are taken out. A scan
 * may or may not have seen a write that overlaps it, so such a write's own versions stand in for the scan's.
 */
export function unexplained(change: Transition, writes: KnownWrite[], first: Span, second: Span): Transition[] {
  const gaps: Transition[] = [];
  const gap = (before: Version, after: Version) =>
    same(before, after) || gaps.push({ path: change.path, before, after });
  let current = change.before;
  for (const { before, after, began, ended = Number.POSITIVE_INFINITY } of writes) {
    if (ended < first.began || began > second.ended) continue;
    if (began > first.ended) gap(current, before);
    if (after === undefined || ended > second.began) return gaps;
    current = after;
  }
  gap(current, change.after);
  return gaps;
}
