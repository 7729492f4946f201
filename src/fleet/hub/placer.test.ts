import { once } from 'node:events';
import { createServer } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { Placer } from './placer.ts';

test('a call that waits for its retry ends when the hub closes', async () => {
  const world = await worldForTest();
  const unavailable = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void unavailable.close());
  await once(unavailable, 'listening');
  const address = `127.0.0.1:${unavailable.address().port}`;
  const placer = new Placer({ ...world.env, TEMPORAL_ADDRESS: address }, 1000);
  const call = placer.cancel('w');

  const [stream] = await once(unavailable, 'stream');
  stream.resume().respond({ 'content-type': 'application/grpc', 'grpc-status': '14' }, { endStream: true });
  // The client has read the answer once it has answered a later ping.
  await new Promise((resolve) => stream.session.ping(resolve));
  await placer.close();
  await expect(call).rejects.toThrow('The hub is shutting down.');
});
