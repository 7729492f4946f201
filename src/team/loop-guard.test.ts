import fc from 'fast-check';
import { expect, test } from 'vitest';
import { whyHeld } from './loop-guard.ts';

const DEFAULTS = { relayWindowMinutes: 15, relaysOneWay: 3, relaysPerPair: 4, relaysPerSender: 8 };
const WINDOW = 15 * 60_000;

/** The hops that the guard lets through. */
function play(hops, limits = DEFAULTS) {
  const sent = [];
  for (const hop of hops) if (!whyHeld(sent, hop, limits)) sent.push(hop);
  return sent;
}
const passing = (route) => play(route.split(' ').map(([from, to]) => ({ from, to, at: 0 }))).length;

test.each([
  ['ab ab ab ab', 3],
  ['ab ba ab ba ab ba', 4],
  ['ab ac ad ae af ag ah ai aj', 8],
  ['aa', 0],
  ['ab bc ca ab bc ca ab bc ca', 6],
  ['ab bc cd da ab bc cd da ab', 8],
  ['ab bc ab bc ab bc', 6],
  ['ab bc ca ab bc ab', 6],
])('of %s, %i go', (route, count) => expect(passing(route)).toBe(count));

test('no window ever holds more than the limits, and what lies outside it has no effect', () => {
  const agent = fc.constantFrom(...'abcd');
  const count = fc.integer({ min: 1, max: 8 });
  const hops = fc.array(fc.record({ from: agent, to: agent, at: fc.nat(3 * WINDOW) }), { maxLength: 80, size: 'max' });
  const settings = fc.record({
    relayWindowMinutes: fc.constant(15),
    relaysOneWay: count,
    relaysPerPair: count,
    relaysPerSender: count,
  });
  const property = fc.property(hops, settings, (tried, limits) => {
    const sent = play(
      tried.toSorted((a, b) => a.at - b.at),
      limits,
    );
    for (const { from, to, at } of sent) {
      const window = sent.filter((hop) => hop.at <= at && hop.at > at - WINDOW);
      const going = (a, b?) => window.filter((hop) => hop.from === a && (!b || hop.to === b)).length;
      expect(from).not.toBe(to);
      expect(going(from, to)).toBeLessThanOrEqual(limits.relaysOneWay);
      expect(going(from, to) + going(to, from)).toBeLessThanOrEqual(limits.relaysPerPair);
      expect(going(from)).toBeLessThanOrEqual(limits.relaysPerSender);
    }
    expect(whyHeld(sent, { from: 'a', to: 'b', at: 4 * WINDOW }, limits)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a ring of any size stops after two laps, however high the other limits', () => {
  const property = fc.property(fc.integer({ min: 3, max: 12 }), (size) => {
    const hops = Array.from({ length: size * 5 }, (_, at) => ({ from: `${at % size}`, to: `${(at + 1) % size}`, at }));
    expect(play(hops, { ...DEFAULTS, relaysOneWay: 99, relaysPerSender: 99 })).toHaveLength(size * 2);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
