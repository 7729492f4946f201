import { expect, test } from 'vitest';
import { openDeck } from '../../../tests/support/deck.ts';

test('a turn streams, asks, writes and ends', async () => {
  const deck = await openDeck();
  const { world } = deck;
  const id = await deck.agent({ provider: 'claude' });
  world.model.on('Write it', {
    think: 'Hm',
    say: 'I will.',
    calls: [{ write: world.path('a.txt'), text: 'hello\n' }, { run: 'touch b' }],
  });
  const message = await deck.send(id, 'Write it');
  await deck.call('approval.allow', { id: (await deck.nextApproval(id)).id });
  await deck.call('approval.allow', { id: (await deck.nextApproval(id)).id });
  expect(await deck.result(message)).toEqual({ status: 'completed', reply: 'OK.', failure: null });
  expect(world.read('a.txt')).toBe('hello\n');
  expect(world.read('b')).toBe('');
});
