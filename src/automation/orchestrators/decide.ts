import type { orchestrators, Pending } from '../tables.ts';

export const HOUR_MS = 3_600_000;

export type Facts = Pick<
  typeof orchestrators.$inferSelect,
  'status' | 'slot' | 'watchdogMinutes' | 'restingSince' | 'gapSeconds' | 'firesPerHour' | 'firedAt' | 'pending'
> & {
  brainBusy: boolean;
  /** Why nothing may start: a budget, or Pause-all. */
  held: string | undefined;
  /** The watched sessions that are in a turn. What one sends waits for its turn to end, so that both are one fire. */
  inTurn: string[];
};

export interface Decision {
  fire: boolean;
  /** When the passing of time alone would make it fire. */
  at: number | null;
  /** Why what is due does not fire. */
  waiting: string | null;
}

export const watchdogAt = ({
  watchdogMinutes,
  restingSince,
}: Pick<Facts, 'watchdogMinutes' | 'restingSince'>): number | null =>
  watchdogMinutes ? restingSince + watchdogMinutes * 60_000 : null;

const isUsers = ({ trigger, leftOver }: Pending) => !leftOver && ['manual', 'answer'].includes(trigger.type);

/** Whether an orchestrator fires now. What the user asks for skips the caps, though it counts towards them. */
export function decide(facts: Facts, now: number): Decision {
  const { status, pending, inTurn, firedAt, gapSeconds, firesPerHour, brainBusy, held } = facts;
  const rest = (at: number | null, waiting: string | null = null) => ({ fire: false, at, waiting });
  if (status !== 'active') return rest(null);
  const wakes = ({ trigger, leftOver }: Pending) =>
    !leftOver && !(trigger.type === 'message' && inTurn.includes(trigger.sessionId ?? ''));
  const times = [pending.some(wakes) ? now : null, facts.slot, brainBusy ? null : watchdogAt(facts)];
  const dueAt = Math.min(...times.filter((time) => time !== null));
  if (dueAt === Number.POSITIVE_INFINITY) return rest(null);
  if (dueAt > now) return rest(dueAt);
  if (held) return rest(null, held);
  if (brainBusy) return rest(null, 'The brain is busy.');
  if (!pending.some(isUsers)) {
    // A fire that seems to lie ahead, as the clock has been set back, holds nothing up.
    const past = firedAt.filter((time) => time <= now);
    const afterGap = (past.at(-1) ?? Number.NEGATIVE_INFINITY) + gapSeconds * 1000;
    const afterCap = (past.at(-firesPerHour) ?? Number.NEGATIVE_INFINITY) + HOUR_MS;
    if (afterCap > Math.max(now, afterGap)) return rest(afterCap, `It has had its ${firesPerHour} fires in an hour.`);
    if (afterGap > now) return rest(afterGap, `It leaves ${gapSeconds} s between fires.`);
  }
  return { fire: true, at: now, waiting: null };
}

/** A trigger without words takes the place of an earlier one like it. */
export function merge(pending: Pending[], added: Pending): Pending[] {
  const keyOf = ({ trigger }: Pending) => (trigger.type === 'idle' ? trigger.sessionId : trigger.type);
  const hasWords = added.trigger.type === 'message' || added.trigger.type === 'answer';
  return [...pending.filter((other) => hasWords || keyOf(other) !== keyOf(added)), added];
}

/** What resuming fires. */
export const resumption = ({ firedAt }: Pick<Facts, 'firedAt'>): Pending => ({
  trigger: { type: firedAt.length > 0 ? 'resumed' : 'start' },
});
