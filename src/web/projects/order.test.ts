import fc from 'fast-check';
import { expect, test } from 'vitest';
import { priorities } from '../../contract/index.ts';
import { inStartOrder } from './order.ts';

const drafts = fc.array(
  fc.record({
    priority: fc.constantFrom(...priorities),
    column: fc.constantFrom('backlog', 'backlog', 'backlog', 'done', 'wont_do'),
    blocked: fc.constantFrom(null, null, null, 'why'),
    needs: fc.array(fc.nat(), { maxLength: 2 }),
  }),
  { maxLength: 25 },
);

test('the backlog is in the order in which one worker would take it, and no card is left out', () => {
  const property = fc.property(drafts, (list) => {
    const cards = list.map(({ needs, ...card }, number) => {
      const dependsOn = [...new Set(number > 0 ? needs.map((need) => `k${need % number}`) : [])];
      return { ...card, id: `k${number}`, number, phase: 'idle', dependsOn };
    });
    const landed = new Set(cards.filter(({ column }) => column === 'done').map(({ id }) => id));
    const isReady = ({ id, column, blocked, dependsOn }) =>
      column === 'backlog' && !blocked && !landed.has(id) && dependsOn.every((need) => landed.has(need));
    const next = () =>
      cards.filter(isReady).sort((a, b) => priorities.indexOf(a.priority) - priorities.indexOf(b.priority))[0];
    const taken = [];
    for (let card = next(); card; card = next()) {
      taken.push(card);
      landed.add(card.id);
    }
    const ordered = inStartOrder(new Map(cards.map((card) => [card.id, card])));
    expect(ordered.slice(0, taken.length)).toEqual(taken);
    expect(ordered.toSorted((a, b) => a.number - b.number)).toEqual(cards);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
