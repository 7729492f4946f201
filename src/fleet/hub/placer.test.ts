import { once } from 'node:events';
import { createServer } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { Placer } from './placer.ts';

/** A placer, and the server that it takes for Temporal. */
async function openPlacer() {
  const world = await worldForTest();
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  const placer = new Placer({ ...world.env, TEMPORAL_ADDRESS: address }, 1000);
  onTestFinished(() => placer.close());
  return { server, address, placer };
}

test('a Temporal that is down is named, with the way to mend it', async () => {
  const { server, address, placer } = await openPlacer();
  await once(server.close(), 'close');
  await expect(placer.start('w', 'farm')).rejects.toHaveProperty(
    'message',
    `Temporal at ${address} does not answer. Start it, and waiting cards go on by themselves. If it is running, check TEMPORAL_ADDRESS and the TLS settings, and restart the hub.`,
  );
});

test.each([
  [16, /refuses the hub\. Check TEMPORAL_API_KEY .* It says: No$/],
  [7, /refuses the hub\. Check TEMPORAL_API_KEY .* It says: No$/],
  [3, /cannot be used: No$/],
])("an answer with the status %i keeps Temporal's own words", async (status, message) => {
  const { server, placer } = await openPlacer();
  const headers = { 'content-type': 'application/grpc', 'grpc-status': status, 'grpc-message': 'No' };
  server.on('stream', (stream) => stream.resume().respond(headers, { endStream: true }));
  await expect(placer.start('w', 'farm')).rejects.toThrow(message);
});

test('a call that waits for its retry ends when the hub closes', async () => {
  const { server: unavailable, placer } = await openPlacer();
  const call = placer.cancel('w');

  const [stream] = await once(unavailable, 'stream');
  stream.resume().respond({ 'content-type': 'application/grpc', 'grpc-status': '14' }, { endStream: true });
  // The client has read the answer once it has answered a later ping.
  await new Promise((resolve) => stream.session.ping(resolve));
  await placer.close();
  await expect(call).rejects.toThrow('The hub is shutting down.');
});
