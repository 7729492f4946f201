import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';

test("a provider's environment reaches its program, changes with it, and is never shown", async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const added = await deck.call('provider.add', {
    id: 'work',
    kind: 'scripted',
    env: { ACCOUNT: 'secret-one', KEPT: 'k' },
  });
  const id = await deck.agent({ provider: 'work' });
  const script = [{ run: 'echo $ACCOUNT $KEPT >> seen' }];
  await deck.turn(id, script);
  const changed = await deck.call('provider.update', { id: 'work', env: { ACCOUNT: 'secret-two' } });
  await deck.turn(id, script);
  expect(deck.world.read('seen')).toBe('secret-one k\nsecret-two k\n');
  expect(JSON.stringify([added, changed, await deck.call('provider.list', {})])).not.toContain('secret-');
  expect((await deck.call('provider.update', { id: 'work', env: { KEPT: null } })).envNames).toEqual(['ACCOUNT']);
});

test('a provider that is built in, in use or a namesake is refused', async () => {
  const deck = await openDeck();
  await deck.agent();
  await expect(deck.call('provider.remove', { id: 'claude' })).rejects.toThrow('built in');
  await expect(deck.call('provider.remove', { id: 'scripted' })).rejects.toThrow('still has sessions');
  await expect(deck.call('provider.add', { id: 'Claude', kind: 'claude' })).rejects.toThrow('already a provider');
});

test.each(['claude', 'codex'])('a %s provider whose command is missing names that command', async (kind) => {
  const deck = await openDeck();
  await deck.call('provider.add', { id: 'broken', kind, command: '/no/such/program' });
  const { failure } = await deck.turn(await deck.agent({ provider: 'broken' }), 'hello');
  expect(failure.message).toContain('/no/such/program was not found.');
});
