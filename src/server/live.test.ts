import { on, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { openDeck } from '../../tests/support/deck.ts';
import { createClient } from '../contract/index.ts';

async function subscribe({ url, token }, frame) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/live`, {
    headers: { authorization: `Bearer ${token}` },
  });
  onTestFinished(() => socket.terminate());
  const frames = on(socket, 'message');
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'subscribe', ...frame }));
  return { socket, next: async () => JSON.parse((await frames.next()).value[0]) };
}

test('a client resumes from its sequence number, and gets a snapshot after a large gap or a restart', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const topic = `session:${id}`;
  const { seq } = await (await subscribe(deck.hub, { topic })).next();
  await deck.send(id, 'missed');
  const resumed = await subscribe(deck.hub, { topic, after: seq });
  expect(await resumed.next()).toMatchObject({
    type: 'event',
    event: { type: 'message.queued', message: { text: 'missed' } },
  });

  await deck.turn(
    id,
    Array.from({ length: 300 }, () => ({ say: 'more' })),
  );
  const fresh = await (await subscribe(deck.hub, { topic, after: seq })).next();
  expect(fresh.type).toBe('snapshot');
  await deck.close();
  const { hub } = await openDeck({ world: deck.world });
  expect((await (await subscribe(hub, { topic, after: fresh.seq })).next()).type).toBe('snapshot');
});

test('an unknown session is gone, and a malformed frame closes the socket', async () => {
  const { hub } = await openDeck();
  const { socket, next } = await subscribe(hub, { topic: 'session:none' });
  expect(await next()).toEqual({ type: 'gone', topic: 'session:none' });
  socket.send('{"type":"subscribe","topic":7}');
  expect((await once(socket, 'close'))[0]).toBe(1008);
});

test('a client that stops reading is dropped and slows nobody', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const slow = await subscribe(deck.hub, { topic: `session:${id}` });
  await slow.next();
  slow.socket.pause();
  for (let turn = 0; turn < 4; turn++) expect((await deck.turn(id, 'x'.repeat(3_000_000))).status).toBe('completed');
  slow.socket.resume();
  expect((await once(slow.socket, 'close'))[0]).toBe(1006);
});

test('an answer whose reply is lost on the way is repeated and takes effect once', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [{ run: 'echo ran >> count' }]);
  let attempts = 0;
  const flaky = createClient(
    async (path, headers, body) => {
      const response = await fetch(deck.hub.url + path, { method: 'POST', headers, body });
      if (++attempts === 1) throw new Error('connection reset');
      return { status: response.status, text: await response.text() };
    },
    () => deck.hub.token,
  );
  expect(await flaky('approval.allow', { id: (await deck.nextApproval(id)).id })).toEqual({ type: 'allowed' });
  await deck.result(message);
  expect([attempts, deck.world.read('count')]).toEqual([2, 'ran\n']);
});

test("a proxy's own reply counts as no reply, and the call is repeated", async () => {
  const replies = [
    { status: 502, text: '' },
    { status: 200, text: '[]' },
  ];
  const call = createClient(
    async () => replies.shift(),
    () => null,
  );
  expect(await call('rule.list', {})).toEqual([]);
});
