import { expect, test } from 'vitest';
import { matchCommands, triggerAt } from './trigger.ts';

test.each([
  ['/comp', { kind: 'command', start: 0, query: 'comp' }],
  ['see @src/a', { kind: 'file', start: 4, query: 'src/a' }],
  ['see @"my no', { kind: 'file', start: 4, query: 'my no' }],
  ['see @"my notes.md"', undefined],
  ['me@example.test', undefined],
  ['/usr/bin', undefined],
  ['either /or', undefined],
])('%j completes %j', (text, trigger) => expect(triggerAt(text, text.length)).toEqual(trigger));

test('a command typed in full is the first match', () => {
  const commands = ['security-review', 'review-all', 'review', 'init'].map((name) => ({ name }));
  expect(matchCommands(commands, 'Review').map(({ name }) => name)).toEqual([
    'review',
    'review-all',
    'security-review',
  ]);
});
