import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import WebSocket from 'ws';
import { certify } from '../../tests/support/certificate.ts';
import { fakeClock } from '../../tests/support/clock.ts';
import { openDeck, worldForTest } from '../../tests/support/deck.ts';
import { PROGRAMS, realAgent } from '../../tests/support/real.ts';
import { LIVE_PATH, LIVE_PROTOCOL, TERMINAL_PATH } from '../contract/index.ts';
import { startHub } from './index.ts';
import { createOffers } from './offers.ts';

const publicUrl = 'https://desk.example';
const DAY = 24 * 60 * 60_000;
const secretOf = (link) => link.split('=')[1];

async function post(url, name, input, { token, headers, ...options } = {}) {
  const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
  const { request } = url.startsWith('https') ? https : http;
  const sent = request(`${url}/api/${name}`, { method: 'POST', headers: all, agent: false, ...options });
  const [response] = await once(sent.end(JSON.stringify(input)), 'response');
  return { status: response.statusCode, body: JSON.parse(await text(response)) };
}

async function openSocket(url, path, token) {
  const headers = { authorization: `Bearer ${token}` };
  const socket = new WebSocket(url.replace('http', 'ws') + path, LIVE_PROTOCOL, { headers });
  await once(socket, 'open');
  return socket;
}

async function signIn({ hub }, name) {
  const { token } = (await post(hub.url, 'auth.redeem', { code: secretOf(hub.signInLink()), name })).body;
  return { token, post: (operation, input = {}) => post(hub.url, operation, input, { token }) };
}

const names = async (deck, list = 'device.list') => (await deck.call(list, {})).map(({ name }) => name);

test('a pairing works once, by link or by code, for five minutes', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock, publicUrl });
  const redeem = async (code) => (await post(deck.hub.url, 'auth.redeem', { code, name: 'Phone' })).status;
  const [typed, scanned, stale] = await Promise.all([1, 2, 3].map(() => deck.call('auth.pair', {})));
  expect(scanned.url).toMatch(/^https:\/\/desk\.example\/#signin=[\w-]{43}$/);
  expect(await redeem(typed.code.toLowerCase().replace('-', ' '))).toBe(200);
  expect(await redeem(secretOf(typed.url))).toBe(401);
  expect(await redeem(secretOf(scanned.url))).toBe(200);
  expect(await redeem(scanned.code)).toBe(401);
  clock.advance(5 * 60_000 + 1);
  expect(await redeem(stale.code)).toBe(401);
  await expect(deck.call('device.revoke', { device: 'Phone' })).rejects.toThrow('2 are named "Phone". Give the id.');

  const laptop = await signIn(deck, 'Laptop');
  expect((await laptop.post('auth.redeem', { code: secretOf(deck.hub.signInLink()) })).body).toEqual({ token: null });
  expect(await names(deck)).toEqual(['Phone', 'Phone', 'Laptop']);
});

test("wrong tries are limited, yet a stranger behind the user's proxy cannot lock them out", async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock, publicUrl });
  const redeem = async (code) => (await post(deck.hub.url, 'auth.redeem', { code })).status;
  const [first, second] = [await deck.call('auth.pair', {}), await deck.call('auth.pair', {})];
  for (let tries = 0; tries < 10; tries++) expect(await redeem('AAAA-AAA1')).toBe(401);
  expect([await redeem('AAAA-AAA1'), await redeem(first.code)]).toEqual([429, 429]);
  expect(await redeem(secretOf(first.url))).toBe(200);
  clock.advance(60_000);
  expect(await redeem(second.code)).toBe(200);
});

test('one address uses up only its own tries, and many share a limit', () => {
  const offers = createOffers(fakeClock());
  const fail = (peer) => {
    for (let tries = 0; tries < 10; tries++) expect(() => offers.take('wrong', peer)).toThrow('is wrong');
  };
  fail('stranger');
  offers.take(offers.withCode(1000).code, 'user');
  for (let peer = 1; peer < 10; peer++) fail(`stranger ${peer}`);
  expect(() => offers.take(offers.withCode(1000).code, 'user')).toThrow('Too many wrong tries');
});

test("revoking cuts a device's sockets and long calls, and ends its notifications and offers; others go on", async () => {
  const deck = await openDeck({ publicUrl });
  const { url } = deck.hub;
  const [phone, laptop] = [await signIn(deck, 'Phone'), await signIn(deck, 'Laptop')];
  const channel = (await phone.post('channel.addBrowser', { name: 'Phone' })).body;
  const keys = { p256dh: 'k'.repeat(87), auth: 'a'.repeat(22) };
  await phone.post('channel.update', { id: channel.id, subscription: { endpoint: `${url}/push`, keys } });
  await laptop.post('channel.addBrowser', { name: 'Laptop' });
  const { code } = (await phone.post('auth.pair')).body;
  const id = await deck.agent();
  const messageId = await deck.send(id, [{ write: 'a.txt', text: 'a' }]);
  const waiting = phone.post('message.wait', { id: messageId }).catch((error) => error.code);
  const terminal = await deck.call('terminal.open', { folder: 'shop' });
  const paths = [LIVE_PATH, TERMINAL_PATH + terminal.id];
  const sockets = await Promise.all(paths.map((path) => openSocket(url, path, phone.token)));
  const kept = await openSocket(url, LIVE_PATH, laptop.token);
  expect((await laptop.post('device.list')).body).toMatchObject([
    { name: 'Phone', connected: true, current: false },
    { name: 'Laptop', current: true },
  ]);

  await Promise.all([
    ...sockets.map((socket) => once(socket, 'close')),
    deck.call('device.revoke', { device: 'Phone' }),
  ]);
  expect(await waiting).toBe('ECONNRESET');
  expect((await phone.post('session.list')).status).toBe(401);
  expect((await post(url, 'auth.redeem', { code })).status).toBe(401);
  expect(await names(deck, 'channel.list')).toEqual(['Laptop']);
  expect(kept.readyState).toBe(WebSocket.OPEN);
  expect(await laptop.post('device.revoke', { device: 'Laptop' })).toEqual({ status: 200, body: null });
});

test('a device expires after 30 days unused, with its notifications; one in use and an API token do not', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const [idle, busy, open] = [await signIn(deck, 'Idle'), await signIn(deck, 'Busy'), await signIn(deck, 'Open')];
  const { token } = await deck.call('token.create', { name: 'ci' });
  await idle.post('channel.addBrowser', { name: 'Idle' });
  await openSocket(deck.hub.url, LIVE_PATH, open.token);
  await vi.waitUntil(async () => !(await deck.call('device.list', {}))[0].connected);
  clock.advance(29 * DAY);
  await busy.post('session.list');
  expect((await deck.call('device.list', {}))[1].usedAt).toBe(clock.now());
  clock.advance(DAY);
  expect([await names(deck), await names(deck, 'channel.list')]).toEqual([['Busy', 'Open'], []]);
  expect((await idle.post('session.list')).status).toBe(401);
  expect((await post(deck.hub.url, 'session.list', {}, { token })).status).toBe(200);
});

test('no token or sign-in secret is stored in the clear, though calls carry an idempotency key', async () => {
  const deck = await openDeck({ publicUrl });
  const { token } = await deck.call('token.create', { name: 'ci' });
  await expect(deck.call('token.create', { name: 'ci' })).rejects.toThrow('there is a token "ci" already');
  const pairing = await deck.call('auth.pair', {});
  const link = await deck.call('auth.link', {});
  const headers = { 'idempotency-key': 'k' };
  const device = (await post(deck.hub.url, 'auth.redeem', { code: secretOf(link.url) }, { headers })).body;
  const stored = readdirSync(deck.world.dataDir)
    .filter((name) => name.startsWith('crewdeck.db'))
    .map((name) => readFileSync(join(deck.world.dataDir, name), 'latin1'))
    .join();
  expect(stored).toContain((await deck.call('token.list', {}))[0].id);
  for (const secret of [token, device.token, pairing.code, secretOf(pairing.url), secretOf(link.url)])
    expect(stored.includes(secret)).toBe(false);
});

test('behind a proxy the public name is taken and no other, and notifications link to it', async () => {
  const deck = await openDeck({ publicUrl });
  const { url, token } = deck.hub;
  const status = async (headers) => (await post(url, 'session.list', {}, { token, headers })).status;
  expect(await status({ host: 'desk.example', origin: publicUrl })).toBe(200);
  expect(await status({ origin: publicUrl })).toBe(200);
  expect(await status({ origin: url })).toBe(200);
  for (const origin of ['http://desk.example', 'https://desk.example:8443', 'https://other.example'])
    expect(await status({ host: 'desk.example', origin })).toBe(403);
  expect(await status({ host: 'other.example', 'x-forwarded-host': 'desk.example' })).toBe(403);

  const posted = [];
  const webhook = http.createServer(async (request, response) =>
    response.end(String(posted.push(await text(request)))),
  );
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  const { id } = await deck.call('channel.addWebhook', { url: `http://127.0.0.1:${webhook.address().port}` });
  await deck.call('channel.test', { id }).finally(() => webhook.close());
  expect(JSON.parse(posted[0]).url).toBe(`${publicUrl}/`);
});

test("with a certificate the hub serves HTTPS under its name, and Codex still reaches Crewdeck's tools", async () => {
  const world = await worldForTest();
  const files = certify(world, 'desk.example');
  const deck = await openDeck({ world, ...files });
  const { port, origin } = new URL(deck.hub.signInLink());
  expect(origin).toBe(`https://desk.example:${port}`);
  const tls = { token: deck.hub.token, ca: readFileSync(files.tlsCert), servername: 'desk.example' };
  const status = async (headers) =>
    (await post(`https://127.0.0.1:${port}`, 'session.list', {}, { ...tls, headers })).status;
  const host = `desk.example:${port}`;
  expect(await status({ host, origin })).toBe(200);
  expect(await status({ host, origin: `http://${host}` })).toBe(403);
  expect(await status({ host: `other.example:${port}` })).toBe(403);

  const agent = await realAgent(deck, PROGRAMS[1]);
  await agent.play({ calls: [{ crewdeck: 'changes_claim', input: {} }] });
  expect(await agent.tools()).toMatchObject([{ name: 'Crewdeck', status: 'done' }]);
});

test('bad ways to listen are refused by name, and there is no pairing without a way in', async () => {
  const world = await worldForTest();
  const [own, wildcard] = [certify(world, 'desk.example'), certify(world, '*.desk.example')];
  for (const [options, message] of [
    [{ tlsCert: own.tlsCert }, 'Give both --tls-cert and --tls-key'],
    [{ ...own, tlsKey: wildcard.tlsKey }, 'key values mismatch'],
    [{ ...own, tlsKey: join(world.base, 'none') }, 'no such file'],
    [wildcard, 'names no single host'],
    [{ publicUrl: 'http://desk.example' }, 'must start with https://'],
    [{ publicUrl: 'desk.example' }, 'must start with https://'],
    [{ publicUrl: 'https://desk.example/crewdeck' }, 'must have no path'],
  ]) {
    await expect(startHub({ dataDir: world.dataDir, port: 0, env: world.env, ...options })).rejects.toThrow(message);
  }
  await expect((await openDeck({ world })).call('auth.pair', {})).rejects.toThrow('Only this machine can reach');
});
