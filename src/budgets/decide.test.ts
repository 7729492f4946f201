import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addSpend, DEFAULT_LIMIT, isLimited, levelOf, parseAmount } from '../contract/index.ts';
import { raised, shareOf } from './decide.ts';

const cents = (min) => fc.integer({ min, max: 100_000 }).map((count) => count / 100);
const limit = fc.record({
  usd: fc.option(cents(1), { freq: 3 }),
  tokens: fc.option(fc.integer({ min: 1, max: 1e8 }), { freq: 3 }),
  per: fc.constantFrom('day', 'total'),
});
const unpriced = (tokens) => ({ costUsd: null, tokens, unpricedTokens: tokens });
const spend = fc.oneof(
  fc.nat(1e8).map(unpriced),
  fc.record({ costUsd: cents(0), tokens: fc.nat(1e8), unpricedTokens: fc.constant(0) }),
);
const levelAt = (one, used) => levelOf(shareOf(one, used));
const holds = (property) => fc.assert(property, { seed: 6, numRuns: 1000 });

test('spending more never frees a budget, and either amount reaches it', () => {
  holds(
    fc.property(limit, spend, spend, (one, used, more) => {
      expect(shareOf(one, addSpend([used, more]))).toBeGreaterThanOrEqual(shareOf(one, used));
      const over = (used.costUsd ?? 0) >= (one.usd ?? Infinity) || used.tokens >= (one.tokens ?? Infinity);
      if (over || used.unpricedTokens === 0) expect(levelAt(one, used) === 'reached').toBe(over);
    }),
  );
});

test('no limit is blind to tokens without a price', () => {
  holds(fc.property(limit, (one) => (levelAt(one, unpriced(1e10)) === 'reached') === isLimited(one)));
  expect(levelAt(DEFAULT_LIMIT, unpriced(DEFAULT_LIMIT.tokens))).toBe('reached');
});

test('the offered limit ends the hold and the warning, and lowers nothing', () => {
  holds(
    fc.property(limit, spend, (one, used) => {
      const next = raised(one, used);
      expect(levelAt(next, used)).toBe('ok');
      for (const key of ['usd', 'tokens'])
        expect(next[key] === null ? one[key] === null : next[key] >= one[key]).toBe(true);
    }),
  );
});

test('dimes add up to the warning and to the limit', () => {
  const dimes = (count) => addSpend(new Array(count).fill({ costUsd: 0.1, tokens: 1, unpricedTokens: 0 }));
  const dollar = { usd: 1, tokens: null, per: 'day' };
  expect([7, 8, 9, 10].map((count) => levelAt(dollar, dimes(count)))).toEqual(['ok', 'warning', 'warning', 'reached']);
});

test('amounts are read as people type them', () => {
  expect(['$12.50', '1,000,000', '500k', '1.1M', ' .5 '].map(parseAmount)).toEqual([12.5, 1e6, 5e5, 1_100_000, 0.5]);
  for (const text of ['', '-1', '1,5', 'ten', '1e3', '0x10']) expect(parseAmount(text)).toBeNaN();
});
