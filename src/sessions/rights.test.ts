import fc from 'fast-check';
import { expect, test } from 'vitest';
import { approvalSettings, modes } from '../contract/index.ts';
import { quote } from './framing.ts';
import { decide } from './gate/decide.ts';
import { parseShell } from './gate/shell.ts';
import { widerRights, withinParent } from './rights.ts';

const COMMANDS = ['npm test', 'make'];
const grants = fc.subarray([
  { kind: 'edits' },
  { kind: 'all_commands' },
  { kind: 'tool', name: 'WebFetch' },
  ...COMMANDS.flatMap((prefix) => [true, false].map((sandboxedOnly) => ({ kind: 'command', prefix, sandboxedOnly }))),
]);
const folder = { id: 'f', path: '/shop' };
const rights = fc.record({
  mode: fc.constantFrom(...modes),
  approval: fc.constantFrom(...approvalSettings),
  folder: fc.constant(folder),
  grants,
  connections: fc.constant([]),
});
const calls = [
  { kind: 'write', targets: [{ path: '/shop/a', place: 'folder' }] },
  ...['reads', 'unknown'].map((effect) => ({ kind: 'other', tool: 'WebFetch', effect })),
  ...COMMANDS.flatMap((command) =>
    ['none', 'workspace'].map((sandbox) => ({
      kind: 'command',
      sandbox,
      parts: parseShell(command).map((part) => ({ ...part, effect: 'unknown' })),
    })),
  ),
];
const allowed = (policy) => calls.filter((call) => decide(call, policy).type === 'allow');
const check = (property) => fc.assert(property, { seed: 1, numRuns: 1000 });

test('where nothing is wider, the gate lets the other do nothing unasked that it would not let the one do', () =>
  check(
    fc.property(rights, rights, (own, other) => {
      expect(widerRights(own, own)).toEqual([]);
      if (widerRights(own, other).length === 0) expect(allowed(own)).toEqual(expect.arrayContaining(allowed(other)));
    }),
  ));

test('no chain of agents borrows what its first could not', () =>
  check(
    fc.property(rights, rights, rights, (a, b, c) => {
      if (widerRights(a, b).length + widerRights(b, c).length === 0) expect(widerRights(a, c)).toEqual([]);
    }),
  ));

test('a subagent is never wider than its parent', () =>
  check(
    fc.property(rights, rights, (parent, wanted) => {
      expect(widerRights(parent, { ...parent, ...withinParent(parent, wanted) })).toEqual([]);
    }),
  ));

test('each wider right is named', () => {
  const own = { mode: 'plan', approval: 'review', folder, grants: [] };
  const other = {
    mode: 'act',
    approval: 'instant',
    folder: { id: 'g', path: '/bank' },
    grants: [{ kind: 'all_commands' }],
    connections: [],
  };
  expect(widerRights(own, other)).toEqual([
    'is in act mode',
    'works without asking (instant)',
    'works in /bank',
    'is always allowed all commands',
  ]);
});

test("quoted words can neither close their fence nor open the hub's tag", () =>
  check(
    fc.property(fc.string({ unit: fc.constantFrom('`', '```', '\n', 'a', '<', '/', 'system-reminder>') }), (words) => {
      const [fence, ...lines] = quote(words).split('\n');
      expect(lines.pop()).toBe(fence);
      expect(lines.join('\n')).not.toMatch(new RegExp(`${fence}|</?system-reminder`));
    }),
  ));
