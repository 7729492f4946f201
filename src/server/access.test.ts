import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { fakeClock } from '../../tests/support/clock.ts';
import { openDeck, worldForTest } from '../../tests/support/deck.ts';
import { limits } from '../contract/index.ts';
import { startHub } from './index.ts';

async function post({ url }, path, headers, body = '{}') {
  const [response] = await once(request(url + path, { method: 'POST', headers, agent: false }).end(body), 'response');
  return { status: response.statusCode, body: JSON.parse(await text(response)) };
}

const asUser = ({ token }, more) => ({ authorization: `Bearer ${token}`, ...more });

async function socketStatus({ url }, headers) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/live`, { headers });
  return once(socket, 'open').then(
    () => socket.close() ?? 'open',
    (error) => /\d+/.exec(error.message)[0],
  );
}

test.each([
  { origin: 'https://other.example' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { host: 'other.example' },
  { host: '127.0.0.1.other.example' },
])('a request or socket with %o is refused even with a credential', async (foreign) => {
  const { hub } = await openDeck();
  expect((await post(hub, '/api/session.list', asUser(hub, foreign))).status).toBe(403);
  expect(await socketStatus(hub, asUser(hub, foreign))).toBe('403');
});

test('a sign-in link works once, expires, and gives a token that outlasts a restart', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const redeem = (link) => post(deck.hub, '/api/auth.redeem', {}, JSON.stringify({ code: link.split('=')[1] }));
  const [link, stale] = [deck.hub.signInLink(), deck.hub.signInLink()];
  const { body } = await redeem(link);
  expect((await redeem(link)).status).toBe(401);
  clock.advance(10 * 60_000 + 1);
  expect((await redeem(stale)).status).toBe(401);
  await deck.close();
  const { hub } = await openDeck({ world: deck.world });
  expect((await post(hub, '/api/session.list', asUser(body))).status).toBe(200);
  expect((await post(hub, '/api/session.list', asUser(deck.hub))).status).toBe(401);
});

test('the data folder is private, has one hub, and is never a folder that holds other files', async () => {
  const { world } = await openDeck();
  expect(statSync(world.dataDir).mode & 0o777).toBe(0o700);
  await expect(startHub({ dataDir: world.dataDir, port: 0, env: world.env })).rejects.toThrow('already running');
  await expect(startHub({ dataDir: world.home, port: 0, env: world.env })).rejects.toThrow('holds other files');
});

test('a damaged database is named, and left as it is', async () => {
  const world = await worldForTest();
  const damaged = 'x'.repeat(9000);
  world.write({ '../.crewdeck/crewdeck.db': damaged });
  await expect(startHub({ dataDir: world.dataDir, port: 0, env: world.env })).rejects.toThrow(
    `The database in ${world.dataDir} cannot be opened: file is not a database.`,
  );
  expect(world.read('../.crewdeck/crewdeck.db')).toBe(damaged);
});

test('the hub listens on loopback only, and a taken port leaves the data folder usable', async () => {
  const { hub } = await openDeck();
  const world = await worldForTest();
  const options = { dataDir: world.dataDir, env: world.env };
  await expect(startHub({ ...options, port: 0, host: '0.0.0.0' })).rejects.toThrow('loopback only');
  await expect(startHub({ ...options, port: Number(new URL(hub.url).port) })).rejects.toThrow(
    'another program is using it',
  );
  await openDeck({ world });
});

test.each([
  ['session.create', {}, 'folder: is required.'],
  ['session.create', { folder: 'shop', mode: 'yolo' }, 'mode: expected one of "chat"|"plan"|"act".'],
  ['session.create', { folder: 'shop', titel: 'x' }, 'titel: there is no such field.'],
  ['session.create', { folder: 'shop', title: ' ' }, 'title: must not be empty.'],
  ['session.create', { folder: 'nowhere' }, 'folder: there is no folder "nowhere".'],
  [
    'session.create',
    { folder: 'shop', provider: 'x' },
    'provider: there is no provider "x". Choose claude, codex, scripted.',
  ],
  ['provider.add', { id: 'x', kind: 'claude', env: { 'A B': 'c' } }, 'env.A B: must be a variable name.'],
  [
    'rule.add',
    { folder: 'shop', grant: { kind: 'command', prefix: 'a && b' } },
    'grant.prefix: give the start of one command',
  ],
])('%s with %j names the field and changes nothing', async (name, input, message) => {
  const deck = await openDeck();
  const state = () => Promise.all(['session.list', 'provider.list', 'rule.list'].map((list) => deck.call(list, {})));
  const before = await state();
  await expect(deck.call(name, input)).rejects.toMatchObject({
    field: message.split(':')[0],
    message: expect.stringContaining(message),
  });
  expect(await state()).toEqual(before);
});

test('a body that is not JSON, or too large, is refused', async () => {
  const { hub } = await openDeck();
  expect((await post(hub, '/api/session.list', asUser(hub), '{"a":')).status).toBe(400);
  expect(
    (await post(hub, '/api/session.list', asUser(hub, { 'content-length': limits.requestBytes + 1 }))).status,
  ).toBe(413);
  expect((await post(hub, '/api/constructor', asUser(hub))).status).toBe(404);
});

test('a mutation that is repeated under its idempotency key takes effect once, also across a restart', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const send = (hub, words) =>
    post(hub, '/api/session.send', asUser(hub, { 'idempotency-key': 'k' }), JSON.stringify({ id, text: words }));
  const first = await send(deck.hub, 'once');
  await deck.result(first.body.messageId);
  await deck.close();
  const again = await openDeck({ world: deck.world });
  expect(await send(again.hub, 'once')).toEqual(first);
  expect((await send(again.hub, 'other')).status).toBe(409);
  expect((await again.items(id)).filter(({ type }) => type === 'message')).toHaveLength(1);
});
