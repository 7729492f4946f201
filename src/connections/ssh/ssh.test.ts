import { expect, onTestFinished, test } from 'vitest';
import { openDeck } from '../../../tests/support/deck.ts';
import { startSshd } from '../../../tests/support/sshd.ts';

test('signs in with a key file', async () => {
  const deck = await openDeck();
  const sshd = await startSshd();
  onTestFinished(sshd.close);
  await sshd.register(deck.call, deck.world.home);
  expect(await deck.call('connection.test', { connection: 'box' })).toMatchObject({ status: 'ok' });
});
