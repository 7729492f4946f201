import { limits, Refusal } from '../contract/index.ts';
import type { Clock } from '../store/index.ts';
import type { Caller } from './dispatch.ts';

const WINDOW_MS = 60_000;

/** Gives the function that counts a call, and refuses a caller who has used up its minute. */
export function createRateLimit(clock: Clock) {
  const counts = new Map<string, number>();
  let windowEnd = 0;
  return (caller: Caller): void => {
    const now = clock.now();
    // The clock may have been set back.
    if (now >= windowEnd || now < windowEnd - WINDOW_MS) {
      counts.clear();
      windowEnd = now + WINDOW_MS;
    }
    const key = 'id' in caller ? caller.id : ('credential' in caller && caller.credential?.id) || caller.type;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    const most = caller.type === 'session' ? limits.sessionCallsPerMinute : limits.callsPerMinute;
    if (count <= most) return;
    const seconds = Math.ceil((windowEnd - now) / 1000);
    throw new Refusal('too_many', `That is over the limit of ${most} calls a minute. Try again in ${seconds} s.`);
  };
}
