import { expect, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { formatSpend } from '../../contract/index.ts';
import { growth } from './spend.ts';

const spend = (costUsd, input = 100) => ({ usage: { input, output: 10, costUsd } });

test('cumulative reports of $1, $2, $3, then a crash, then $1 make $4', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  for (let turn = 0; turn < 3; turn++) await deck.turn(id, [spend(1)]);
  expect((await deck.turn(id, [{ crash: 'It died.' }])).status).toBe('interrupted');
  await deck.turn(id, [spend(1)]);
  expect(await deck.call('session.get', { id })).toMatchObject({ costUsd: 4, tokens: 440 });
  expect((await deck.items(id)).at(-1).spend).toEqual({ costUsd: 1, tokens: 110, unpricedTokens: 0 });
});

test('a counter that falls has started again, and one that repeats adds nothing', () => {
  const counter = (costUsd) => ({
    key: 'k',
    model: 'm',
    costUsd,
    tokens: { input: costUsd * 10, output: 0, cacheRead: 0, cacheWrite: 0 },
  });
  const reports = [1, 2, 3, 3, 1].map(counter);
  expect(reports.map((now, index) => growth(reports[index - 1], now).costUsd)).toEqual([1, 1, 1, 0, 1]);
});

test('a known model is priced from the table; an unknown one shows tokens, never $0', async () => {
  const deck = await openDeck();
  const [known, unknown] = [await deck.agent({ model: 'gpt-4o' }), await deck.agent({ model: 'my-local-model' })];
  await deck.turn(unknown, [spend(undefined, 12_000)]);
  expect(formatSpend(await deck.call('session.get', { id: unknown }))).toBe('12k tokens, price unknown');
  expect((await deck.call('board.get', {})).totals.all.costUsd).toBeNull();
  await deck.turn(known, [spend(undefined, 100_000)]);
  expect((await deck.call('session.get', { id: known })).costUsd).toBeCloseTo(0.2501, 6);
  expect(formatSpend((await deck.call('board.get', {})).totals.all)).toBe('$0.25 + 12k tokens, price unknown');
});

test("today's cost starts again at local midnight", async () => {
  const clock = fakeClock(Date.parse('2030-03-04T23:59:00'));
  const deck = await openDeck({ clock });
  const id = await deck.agent();
  await deck.turn(id, [spend(2)]);
  expect((await deck.call('board.get', {})).totals.todayEndsAt).toBe(clock.now() + 60_000);
  clock.advance(60_000);
  await deck.turn(id, [spend(1)]);
  expect((await deck.call('board.get', {})).totals).toMatchObject({ all: { costUsd: 3 }, today: { costUsd: 1 } });
});
