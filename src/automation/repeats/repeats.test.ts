import { expect, test, vi } from 'vitest';
import { atRest, firesOf, MINUTE, orchestrate, withScenes } from '../../../tests/support/automation.ts';
import { fakeClock } from '../../../tests/support/clock.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { forever } from '../../../tests/support/steps.ts';
import { allowCommands, tool } from '../../../tests/support/team.ts';

const HOUR = 60 * MINUTE;
const add = async (deck, type, value, steps: object[] = [{ say: 'Done.' }]) => {
  const schedule = { type, value, tz: 'America/New_York' };
  return (
    await deck.call('repeat.add', { prompt: JSON.stringify(steps), folder: 'shop', provider: 'scripted', schedule })
  ).id;
};
const runsOf = async (deck, id) => (await deck.call('repeat.history', { id, limit: 1000 })).reverse();

test('runs never overlap, and the slots that waited become one catch-up', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const id = await add(deck, 'every', '10m', [forever]);
  const { sessionId } = await deck.call('repeat.run', { id });
  clock.advance(35 * MINUTE);
  expect((await deck.call('repeat.get', { id })).waiting).toBe('An earlier run has not ended.');
  await expect(deck.call('repeat.run', { id })).rejects.toThrow('has not ended');
  await deck.call('session.stop', { id: sessionId });
  expect(await runsOf(deck, id)).toMatchObject([
    { slot: null, status: 'stopped' },
    { slots: 3, catchUp: true, status: 'running' },
  ]);
  expect((await deck.call('session.get', { id: sessionId })).onBoard).toBe(false);
});

test('a run that has failed holds the next one back while what it started goes on', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  await allowCommands(deck);
  const id = await add(deck, 'every', '10m', [tool('task_spawn', { command: 'sleep 600' }), { fail: 'No credit' }]);
  const { sessionId } = await deck.call('repeat.run', { id });
  await deck.sessionWhere(sessionId, ({ lastTurn }) => lastTurn === 'failed');
  clock.advance(10 * MINUTE);
  expect(await runsOf(deck, id)).toMatchObject([{ status: 'failed' }]);
  await deck.call('session.stop', { id: sessionId });
  clock.advance(10 * MINUTE);
  expect(await runsOf(deck, id)).toHaveLength(2);
});

test('deleting a task does not free a run from its limit', async () => {
  const deck = await openDeck();
  const id = await add(deck, 'every', '1h', [{ usage: { input: 1, output: 1, costUsd: 30 } }, tool('agent_list', {})]);
  const { sessionId } = await deck.call('repeat.run', { id });
  await deck.sessionWhere(sessionId, ({ hold }) => hold?.gate === 'budget');
  await deck.call('repeat.delete', { id });
  expect((await deck.sessionWhere(sessionId, ({ lastTurn }) => lastTurn)).lastTurn).toBe('stopped');
});

test('a title that two tasks share names no budget', async () => {
  const deck = await openDeck();
  const [, id] = [await add(deck, 'every', '1h'), await add(deck, 'every', '2h')];
  const { title } = await deck.call('repeat.get', { id });
  await expect(deck.call('budget.set', { scope: 'repeat', id: title, usd: 1 })).rejects.toThrow(id);
});

test('a pause skips slots, an edit keeps them, and a temporary hub fires none', async () => {
  const clock = fakeClock();
  const first = await openDeck({ clock });
  const id = await add(first, 'every', '1h');
  await first.call('repeat.update', { id, paused: true });
  clock.advance(150 * MINUTE);
  const { nextAt } = await first.call('repeat.update', {
    id,
    paused: false,
    schedule: { type: 'every', value: '60 min' },
  });
  expect(nextAt).toBe(clock.now() + 30 * MINUTE);
  await first.close();
  clock.advance(HOUR);
  const deck = await openDeck({ clock, world: first.world, temporary: true });
  clock.advance(HOUR);
  expect(await runsOf(deck, id)).toEqual([]);
});

test('a slot fires after a sleep that timers do not count, and a hub without schedules sets no timer for them', async () => {
  const timers = fakeClock();
  let slept = 0;
  const after = vi.fn(timers.after);
  const deck = await openDeck({ clock: { now: () => timers.now() + slept, after } });
  const id = await add(deck, 'every', '6h');
  slept = 20 * HOUR;
  timers.advance(MINUTE);
  expect(await runsOf(deck, id)).toMatchObject([{ slots: 3, catchUp: true }]);
  await atRest(deck);
  await deck.call('repeat.delete', { id });
  after.mockClear();
  timers.advance(MINUTE);
  expect(after).not.toHaveBeenCalled();
});

test.each([
  ['spring', '2030-03-07T00:00Z', '02:30'],
  ['autumn', '2030-10-31T00:00Z', '01:30'],
])(
  'a week in %s, with restarts, fires every slot once and nothing over budget',
  { timeout: 120_000 },
  async (_, from, time) => {
    const clock = fakeClock(Date.parse(from));
    let deck = await openDeck({ clock });
    const spend = { usage: { input: 10, output: 10, costUsd: 1 } };
    await withScenes(deck, [{ steps: [spend] }]);
    const daily = await add(deck, 'daily', time);
    const weekly = await add(deck, 'weekly', 'Monday 9am');
    const costly = await add(deck, 'every', '4h', [spend]);
    const ship = await orchestrate(deck, { schedule: { type: 'every', value: '6h' }, watchdogMinutes: null });
    await deck.call('budget.set', { scope: 'repeat', id: costly, usd: 2 });
    await deck.call('budget.set', { scope: 'orchestrator', id: ship.id, usd: 5, per: 'total' });

    for (let hour = 1; hour <= 168; hour++) {
      if (hour % 40 === 0) {
        await deck.close();
        // The third restart follows a day of downtime.
        const down = hour === 120 ? 26 : 0;
        clock.advance(down * HOUR);
        hour += down;
        deck = await openDeck({ clock, world: deck.world });
        await atRest(deck);
      }
      if (hour === 10 || hour === 24) await deck.call('pause.set', { paused: hour === 10 });
      await atRest(deck);
      clock.advance(HOUR);
      await atRest(deck);
    }

    for (const id of [daily, weekly, costly]) {
      const { nextAt } = await deck.call('repeat.get', { id });
      const slots = (await deck.call('repeat.next', { id, from, count: 50 }))
        .map(Date.parse)
        .filter((slot) => slot < nextAt);
      for (const run of await runsOf(deck, id)) {
        const covered = slots.splice(0, run.slots);
        expect([covered[0], covered.length]).toEqual([run.slot, run.slots]);
        expect(covered.at(-1)).toBeLessThanOrEqual(run.startedAt);
        expect(run.startedAt > Date.parse(from) + 9 * HOUR && run.startedAt < Date.parse(from) + 23 * HOUR).toBe(false);
      }
      expect(slots).toEqual([]);
    }
    expect((await runsOf(deck, daily)).map(({ slots }) => slots)).toEqual(Array(7).fill(1));
    expect(await runsOf(deck, weekly)).toHaveLength(1);
    const days = (await runsOf(deck, costly)).map(({ startedAt }) => new Date(startedAt).toDateString());
    expect(Math.max(...days.map((day) => days.filter((other) => other === day).length))).toBe(2);
    expect(new Set(days).size).toBeGreaterThanOrEqual(6);
    expect(await firesOf(deck)).toEqual(Array(5).fill('schedule'));
    expect((await deck.call('orchestrator.get', { id: 'Ship' })).waiting).toContain('$5');
  },
);
