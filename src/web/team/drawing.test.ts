import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut, NODE, neighbour, skeletonOf } from './graph/layout.ts';
import { routeLinks } from './graph/routes.ts';
import { routeLanes } from './list/lanes.ts';
import { sceneOf, waitingText } from './scene.ts';
import { readableStep } from './step.ts';

const seeded = { seed: 5, numRuns: 30 };
const ids = [...'abcdefghij'];
const link = (from, to, more = {}) => ({ kind: 'pipe', from, to, back: false, waiting: false, ...more });
/** Without a cycle, as the hub promises. */
const delegations = fc
  .uniqueArray(fc.subarray(ids, { minLength: 2, maxLength: 2 }), { selector: String, maxLength: 16 })
  .map((pairs) => pairs.map(([from, to]) => link(from, to)));
const laid = (links) => layOut(skeletonOf(ids, links));

test('a delegate is in a later layer than its delegator, and no two nodes overlap', () => {
  fc.assert(
    fc.property(delegations, (links) => {
      const { places, width, height } = laid(links);
      for (const { from, to } of links) expect(places.get(to).x).toBeGreaterThan(places.get(from).x + NODE.width);
      for (const a of places.values()) {
        const near = [...places.values()].filter(
          (b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height,
        );
        expect(near).toEqual([a]);
        expect([a.x + NODE.width <= width, a.y + NODE.height <= height]).toEqual([true, true]);
      }
    }),
    seeded,
  );
});

test('reports, reads and the end of a wait move no node, and each gets a route', () => {
  fc.assert(
    fc.property(delegations, delegations, (links, reads) => {
      const later = [
        ...links.flatMap(({ from, to }) => [
          link(from, to, { waiting: true, count: 9 }),
          link(to, from, { back: true }),
        ]),
        ...reads.map(({ from, to }) => link(to, from, { kind: 'ref' })),
      ];
      expect(laid(later)).toEqual(laid(links));
      const routes = routeLinks(later, laid(later));
      expect(routes.map((route) => route.link)).toEqual(later);
      for (const { path } of routes) expect(path).not.toMatch(/NaN|undefined/);
    }),
    seeded,
  );
});

test('the arrow keys reach every node', () => {
  const ways = [
    { x: 1, y: 0 },
    { x: -1, y: 0 },
    { x: 0, y: 1 },
    { x: 0, y: -1 },
  ];
  fc.assert(
    fc.property(delegations, (links) => {
      const layout = laid(links);
      const reached = new Set(['a']);
      for (const id of reached) for (const way of ways) reached.add(neighbour(layout, id, way) ?? id);
      expect([...reached].sort()).toEqual(ids);
    }),
    seeded,
  );
});

test('links of different senders share a lane only where they share no row, and all stay in the gutter', () => {
  const rows = new Map(ids.map((id, index) => [id, { index, top: index * 37 }]));
  fc.assert(
    fc.property(delegations, (links) => {
      const lanes = routeLanes([...links, link('a', 'stowed')], rows, 32, true);
      expect(lanes.map((lane) => lane.link)).toEqual(links);
      for (const a of lanes) {
        expect(Math.floor(a.tip.y / 37)).toBe(ids.indexOf(a.link.to));
        expect(a.path).not.toMatch(/-|NaN/);
        const sharing = lanes.filter((b) => a.lane === b.lane && a.first <= b.last && b.first <= a.last);
        expect(sharing.map((b) => b.link.from)).toEqual(sharing.map(() => a.link.from));
      }
    }),
    seeded,
  );
});

test('the scene stays the same object while agents work, and follows a new title', () => {
  const sessions = ids.map((id, createdAt) => ({ id, title: id, createdAt, onBoard: true, folderId: 'f' }));
  const board = { sessions, edges: ids.slice(1).map((to) => link('a', to, { waiting: true })), tasks: [], notes: [] };
  const scene = sceneOf(board);
  expect(waitingText(scene, 'a')).toBe('Waiting for b, c, and 7 others');
  expect(sceneOf({ ...board, sessions: sessions.map((one) => ({ ...one, state: 'streaming' })) })).toBe(scene);
  const renamed = sceneOf({ ...board, sessions: sessions.with(1, { ...sessions[1], title: 'api' }) });
  expect(waitingText(renamed, 'a')).toBe('Waiting for api, c, and 7 others');
});

test.each([
  ['Crewdeck agent send (targetChatId: s_1; message: Go (now); expectReport: true)', 'To api: Go (now)'],
  ['Crewdeck agent send (targetChatId: s_1; message: A long…', 'To api: A long…'],
  ['Crewdeck agent read (chatId: s_1)', 'Read chat: api'],
  ['Crewdeck agent send (message: One; two; targetChatId: s_1)', 'To api: One; two'],
  ['Crewdeck task spawn (command: make; make test; service: false)', 'Start task: make; make test'],
  ['Crewdeck agent list', 'List agents'],
  ['Crewdeck changes claim (mine: a)', 'Crewdeck changes claim (mine: a)'],
  ['I used chatId: s_1', 'I used chatId: s_1'],
])('a card words %s', (line, worded) => {
  expect(readableStep(line, new Map([['s_1', 'api']]))).toBe(worded);
});
