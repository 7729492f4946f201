import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';

test('a turn streams, asks, writes and ends', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [
    { say: 'I will write it.', everyMs: 1 },
    { write: 'a.txt', text: 'hello\n' },
    { say: 'Done.' },
  ]);
  const approval = await deck.nextApproval(id);
  expect(approval.request).toMatchObject({
    tool: 'Write',
    action: { edits: [{ op: 'add', patch: '@@ -0,0 +1,1 @@\n+hello\n' }] },
  });
  await deck.call('approval.allow', { id: approval.id });
  expect(await deck.result(message)).toEqual({ status: 'completed', reply: 'Done.', failure: null });
  expect(deck.world.read('a.txt')).toBe('hello\n');
  expect((await deck.items(id)).map((item) => item.type)).toEqual(['message', 'text', 'tool', 'text', 'turn_end']);
});
