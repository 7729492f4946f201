import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { forever } from '../../../tests/support/steps.ts';
import { schedule } from './schedule.ts';

test('the schedule keeps every limit, leaves no slot idle and puts the user first', () => {
  const session = fc.record({
    providerId: fc.constantFrom('claude', 'codex'),
    folderPath: fc.constantFrom('/a', '/a/sub', '/b', '/c'),
    fromUser: fc.boolean(),
    notBefore: fc.constantFrom(null, null, null, 50, 150),
  });
  const round = fc.record({
    arrivals: fc.array(session, { maxLength: 8 }),
    fates: fc.array(fc.constantFrom('stay', 'end', 'away', 'returning'), { minLength: 1 }),
  });
  const property = fc.property(
    fc.array(round, { maxLength: 12 }),
    fc.integer({ min: 1, max: 3 }),
    fc.boolean(),
    (rounds, budget, parallel) => {
      const budgets = new Map([
        ['claude', budget],
        ['codex', 2],
      ]);
      let running = [];
      let candidates = [];
      let position = 0;
      for (const { arrivals, fates } of rounds) {
        candidates.push(...arrivals.map((one) => ({ ...one, sessionId: `s${++position}`, position })));
        running = running.flatMap((turn, index) => {
          const fate = fates[index % fates.length];
          if (fate === 'end') return [];
          return fate === 'away' || (fate === 'returning' && turn.slot === 'away') ? { ...turn, slot: fate } : turn;
        });
        const plan = schedule({ running, candidates, budgets, parallel, now: 100 });
        running = [
          ...running.map((turn) => (plan.resume.includes(turn.sessionId) ? { ...turn, slot: 'held' } : turn)),
          ...plan.start.map((one) => ({ ...one, slot: 'held' })),
        ];
        candidates = candidates.filter((one) => !plan.start.includes(one));

        const clash = (a, b) => a !== b && a.folderPath.slice(0, 2) === b.folderPath.slice(0, 2);
        const own = ({ providerId }) => running.filter((turn) => turn.providerId === providerId);
        const slots = (place) => own(place).filter(({ slot }) => slot === 'held').length;
        for (const turn of running) {
          expect(slots(turn)).toBeLessThanOrEqual(budgets.get(turn.providerId));
          expect(own(turn).length).toBeLessThanOrEqual(2 * budgets.get(turn.providerId));
          if (!parallel) expect(running.some((other) => clash(turn, other))).toBe(false);
          if (turn.slot === 'returning')
            expect(plan.start.some(({ providerId }) => providerId === turn.providerId)).toBe(false);
        }
        for (const one of candidates) {
          const { gate } = plan.holds.get(one.sessionId);
          const reasons = {
            rate_limit: one.notBefore > 100,
            folder: !parallel && running.some((turn) => clash(turn, one)),
            processes: own(one).length === 2 * budgets.get(one.providerId),
            provider: slots(one) === budgets.get(one.providerId),
          };
          expect(reasons[gate]).toBe(true);
          const overtaken = plan.start.some((other) => other.providerId === one.providerId && !other.fromUser);
          if (one.fromUser && gate === 'provider') expect(overtaken).toBe(false);
        }
      }
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});

async function withBudget(concurrency, options) {
  const deck = await openDeck(options);
  await deck.call('provider.update', { id: 'scripted', concurrency });
  const start = (steps, settings) => deck.agent({ prompt: JSON.stringify(steps), ...settings });
  return { ...deck, start, holdOf: async (id) => (await deck.sessionWhere(id, ({ hold }) => hold)).hold };
}

test('each provider has its own budget, and a queued card names its gate', async () => {
  const deck = await withBudget(1);
  await deck.call('provider.add', { id: 'other', kind: 'scripted' });
  const first = await deck.start([forever]);
  const second = await deck.start([{ say: 'Mine.' }]);
  expect(await deck.holdOf(second)).toEqual({ gate: 'provider', text: 'Waiting for a scripted slot (1 of 1 in use)' });
  expect((await deck.turn(await deck.agent({ provider: 'other' }), 'free')).status).toBe('completed');
  await deck.call('session.stop', { id: first });
  await deck.sessionWhere(second, ({ recent }) => recent === 'Mine.');
});

test('a turn that waits on a person gives up its slot, under a ceiling of twice as many processes', async () => {
  const deck = await withBudget(1);
  const asking = [{ write: 'a', text: '' }, forever];
  const [first, second, third] = [await deck.start(asking), await deck.start(asking), await deck.start(asking)];
  const approvals = [await deck.nextApproval(first), await deck.nextApproval(second)];
  expect((await deck.sessionWhere(third, ({ hold }) => hold?.gate === 'processes')).parked).toBe(true);

  for (const { id } of approvals) await deck.call('approval.allow', { id });
  expect((await deck.holdOf(second)).gate).toBe('provider');
  await deck.call('session.stop', { id: first });
  await deck.sessionWhere(second, ({ recent }) => recent === 'Write a');
});

test('with Parallel off, one turn runs at a time in a folder', async () => {
  const deck = await withBudget(5);
  await deck.call('settings.update', { parallel: false });
  await deck.start([forever]);
  const second = await deck.start([{ say: 'Mine.' }]);
  expect((await deck.holdOf(second)).gate).toBe('folder');
  await deck.call('settings.update', { parallel: true });
  await deck.sessionWhere(second, ({ recent }) => recent === 'Mine.');
});

test('the pool parks the least recently used session, and any that has idled for 10 minutes', async () => {
  const clock = fakeClock();
  const deck = await withBudget(2, { clock });
  const [a, b, c] = [await deck.agent(), await deck.agent(), await deck.agent()];
  const parked = () => Promise.all([a, b, c].map(async (id) => (await deck.call('session.get', { id })).parked));
  for (const id of [a, b, a]) await deck.turn(id, 'hi');
  clock.advance(60_000);
  await deck.turn(c, 'hi');
  expect(await parked()).toEqual([false, true, false]);
  clock.advance(9 * 60_000);
  expect(await parked()).toEqual([true, true, false]);
  expect((await deck.turn(b, 'again')).reply).toBe('again');
});
