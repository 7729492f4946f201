import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keepOrder } from '../ui/hold.ts';
import { moveCard, orderCards } from './order.ts';

const seeded = { seed: 7, numRuns: 200 };
const working = ['idle', 'queued', 'thinking', 'streaming', 'tool'] as const;
const card = fc.record({
  id: fc.string({ minLength: 1, maxLength: 3 }),
  state: fc.constantFrom(...working, 'awaiting_approval', 'error'),
  boardRank: fc.option(fc.nat(20), { freq: 2 }),
  activityAt: fc.nat(5),
});
const cards = fc.uniqueArray(card, { selector: ({ id }) => id, minLength: 1, maxLength: 20 });
const idsOf = (list) => list.map(({ id }) => id);
const isPinned = ({ state }) => state === 'awaiting_approval' || state === 'error';

test('the order has every card once, and does not depend on the order of arrival', () => {
  fc.assert(
    fc.property(cards, (list) => {
      expect(idsOf(orderCards(list)).sort()).toEqual(idsOf(list).sort());
      expect(orderCards(list.toReversed())).toEqual(orderCards(list));
    }),
    seeded,
  );
});

test('without a hand order: awaiting approval, then errors, then the rest, each by latest activity', () => {
  fc.assert(
    fc.property(cards, (list) => {
      const ordered = orderCards(list.map((one) => ({ ...one, boardRank: null })));
      const bands = [
        ordered.filter(({ state }) => state === 'awaiting_approval'),
        ordered.filter(({ state }) => state === 'error'),
        ordered.filter((one) => !isPinned(one)),
      ];
      expect(ordered).toEqual(bands.flatMap((band) => band.toSorted((a, b) => b.activityAt - a.activityAt)));
    }),
    seeded,
  );
});

test('nothing that happens inside a turn moves a card', () => {
  fc.assert(
    fc.property(cards, fc.infiniteStream(fc.constantFrom(...working)), (list, states) => {
      const later = list.map((one) => (isPinned(one) ? one : { ...one, state: states.next().value }));
      expect(idsOf(orderCards(later))).toEqual(idsOf(orderCards(list)));
    }),
    seeded,
  );
});

test('an order set by hand wins over state and activity', () => {
  fc.assert(
    fc.property(cards, fc.nat(20), (list, placed) => {
      const arranged = list.map((one, index) => ({ ...one, boardRank: index < placed ? index : null }));
      expect(idsOf(orderCards(arranged)).slice(0, placed)).toEqual(idsOf(list).slice(0, placed));
    }),
    seeded,
  );
});

test('a move puts one card at its place and leaves the others in order', () => {
  const place = fc.oneof(fc.integer({ min: -2, max: 25 }), fc.constantFrom(-Infinity, Infinity));
  fc.assert(
    fc.property(cards.map(idsOf), fc.nat(), place, (ids, pick, to) => {
      const id = ids[pick % ids.length];
      const moved = moveCard(ids, id, to);
      expect(moved.indexOf(id)).toBe(Math.max(0, Math.min(ids.length - 1, to)));
      expect(moved.filter((other) => other !== id)).toEqual(ids.filter((other) => other !== id));
    }),
    seeded,
  );
});

test('a held order shows exactly the wanted cards, and newcomers push none of them down', () => {
  const ids = fc.uniqueArray(fc.constantFrom(...'abcdefgh'));
  fc.assert(
    fc.property(ids, ids, (shown, wanted) => {
      const staying = shown.filter((id) => wanted.includes(id));
      expect(keepOrder(shown, wanted)).toEqual([...staying, ...wanted.filter((id) => !shown.includes(id))]);
    }),
    seeded,
  );
});
