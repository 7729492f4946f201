import type { Failure, TurnEnd } from '../contract/index.ts';

/** The wait before each nudge. One more turn without a verdict blocks the card. */
const NUDGE_MS = [2000, 15_000, 60_000];
const CRASHES = 2;

export interface TurnFacts {
  status: Exclude<TurnEnd, 'stopped'>;
  cause: Failure['cause'] | undefined;
  hasVerdict: boolean;
  /** A message waits for it. */
  hasMail: boolean;
  /** A subagent or background task is yet to report. */
  waitsOnOthers: boolean;
  /** Before this turn. */
  nudges: number;
  crashes: number;
}

export type Reaction =
  { type: 'wait' | 'verdict' | 'resume' | 'block' | 'retry' | 'pause' } | { type: 'nudge'; afterMs: number };

/** What follows a worker's turn. A rate limit does not end a turn, and a stop is the user's, so neither comes here. */
export function reactTo({ status, cause, hasVerdict, hasMail, waitsOnOthers, nudges, crashes }: TurnFacts): Reaction {
  if (hasVerdict && !hasMail) return { type: 'verdict' };
  if (status !== 'completed' && cause !== 'hub') return { type: crashes + 1 >= CRASHES ? 'pause' : 'retry' };
  if (hasMail || (waitsOnOthers && status === 'completed')) return { type: 'wait' };
  if (status !== 'completed') return { type: 'resume' };
  const afterMs = NUDGE_MS[nudges];
  return afterMs === undefined ? { type: 'block' } : { type: 'nudge', afterMs };
}

/**
 * Which of the ready cards, in the order in which they are due, start now. One that waits to be nudged keeps its place,
 * so that no other card starts on top of its unfinished work.
 */
export function chooseStarts<Ready extends { notBefore: number | null }>(
  ready: Ready[],
  freeSlots: number,
  now: number,
) {
  const chosen = ready.slice(0, Math.max(freeSlots, 0));
  const times = chosen.flatMap(({ notBefore }) => (notBefore !== null && notBefore > now ? notBefore : []));
  return {
    start: chosen.filter(({ notBefore }) => (notBefore ?? now) <= now),
    wakeAt: times.length > 0 ? Math.min(...times) : undefined,
  };
}
