import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, type Facts, HOUR_MS, merge } from './decide.ts';

const RESTING: Facts = {
  status: 'active',
  slot: null,
  watchdogMinutes: null,
  restingSince: 0,
  gapSeconds: 60,
  firesPerHour: 12,
  firedAt: [],
  pending: [],
  brainBusy: false,
  held: undefined,
  inTurn: [],
};
const idle = (sessionId: string) => ({ trigger: { type: 'idle', sessionId, title: '' } as const });

test('no storm of triggers passes the caps, and each fires at the time that was promised', () => {
  const storms = fc.array(fc.nat(400_000), { maxLength: 150, size: 'max' });
  fc.assert(
    fc.property(storms, fc.nat(300), fc.integer({ min: 1, max: 20 }), (waits, gapSeconds, firesPerHour) => {
      const firedAt: number[] = [];
      let now = 0;
      for (const wait of waits) {
        now += wait;
        const facts = { ...RESTING, gapSeconds, firesPerHour, firedAt, pending: [idle('a')] };
        const { fire, at } = decide(facts, now);
        if (fire) firedAt.push(now);
        else expect([decide(facts, at - 1).fire, decide(facts, at).fire]).toEqual([false, true]);
      }
      for (const [index, time] of firedAt.entries()) {
        if (index >= 1) expect(time - firedAt[index - 1]).toBeGreaterThanOrEqual(gapSeconds * 1000);
        if (index >= firesPerHour) expect(time - firedAt[index - firesPerHour]).toBeGreaterThanOrEqual(HOUR_MS);
      }
    }),
    { seed: 1 },
  );
});

test('it fires exactly when it is active, free, not held and has a reason', () => {
  const facts = fc.record({
    status: fc.constantFrom('active', 'blocked', 'paused', 'done'),
    slot: fc.option(fc.nat(HOUR_MS)),
    watchdogMinutes: fc.option(fc.integer({ min: 1, max: 60 })),
    brainBusy: fc.boolean(),
    held: fc.constantFrom(undefined, 'Over budget'),
    pending: fc.subarray([idle('a'), { trigger: { type: 'manual' } }, { ...idle('b'), leftOver: true }]),
  });
  fc.assert(
    fc.property(facts, fc.nat(HOUR_MS), (some, now) => {
      const { status, slot, watchdogMinutes, brainBusy, held, pending } = some;
      const due = (slot ?? Infinity) <= now || (watchdogMinutes ?? Infinity) * 60_000 <= now;
      const reason = due || pending.some(({ leftOver }) => !leftOver);
      expect(decide({ ...RESTING, ...some }, now).fire).toBe(status === 'active' && !brainBusy && !held && reason);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('merging keeps every message, and one of each other trigger', () => {
  const message = { trigger: { type: 'message', sessionId: 'a', title: '' }, text: 'Hello' } as const;
  const all = [idle('a'), message, idle('b'), idle('a'), message];
  expect(all.reduce(merge, [])).toEqual([message, idle('b'), idle('a'), message]);
});
