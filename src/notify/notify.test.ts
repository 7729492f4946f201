import { createDecipheriv, createECDH, hkdfSync, randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { atRest } from '../../tests/support/automation.ts';
import { cliOf } from '../../tests/support/cli.ts';
import { fakeClock } from '../../tests/support/clock.ts';
import { done, openKanban } from '../../tests/support/kanban.ts';

/** A hub on a fake clock, and a server on loopback that takes its posts and answers with `statuses`, then 200. */
async function openNotified(...statuses) {
  const clock = fakeClock();
  const deck = await openKanban({}, {}, { clock, git: false });
  const server = createServer();
  const requests = on(server, 'request');
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    ...deck,
    host: `127.0.0.1:${server.address().port}`,
    pass: (ms) => deck.caughtUp().then(() => clock.advance(ms)),
    async next() {
      const [request, response] = (await requests.next()).value;
      const body = await buffer(request);
      response.writeHead(statuses.shift() ?? 200).end();
      return { url: request.url, headers: request.headers, body, json: () => JSON.parse(body) };
    },
    async ask(title, command = 'make') {
      const id = await deck.agent(title, { prompt: JSON.stringify([{ ask: command }]) });
      return { id, approval: await deck.nextApproval(id) };
    },
  };
}

test('notices are batched, leave out what has been answered or not asked for, and never show the URL', async () => {
  const deck = await openNotified();
  const added = await cliOf(deck.world).json('notify', 'add', `http://${deck.host}/secret-path`);
  expect(JSON.stringify([added, await deck.call('channel.list', {})])).not.toContain('secret-path');
  await deck.ask('api', 'Which port?');
  await deck.call('approval.deny', { id: (await deck.ask('answered')).approval.id });
  const broken = await deck.agent('broken');
  await deck.turn(broken, [{ fail: 'The key was refused.' }]);
  await deck.pass(3000);
  expect((await deck.next()).json()).toMatchObject({
    title: '1 waiting for you, 1 update',
    body: 'api needs you: Which port?\nbroken failed: The key was refused.',
    notices: [{ kind: 'approval' }, { kind: 'error', url: `${deck.hub.url}/sessions/${broken}` }],
  });

  await deck.call('channel.update', { id: added.id, kinds: ['turn', 'card', 'paused'] });
  await deck.turn(broken, [{ say: 'Mended.' }]);
  await deck.pass(19_000);
  deck.script({ 'Card #1': [done('All good.')], '': [{ crash: 'It died.' }] });
  await deck.isDone(await deck.add('First'));
  await deck.add('Second');
  await deck.paused();
  await deck.pass(1000);
  expect((await deck.next()).json().notices.map(({ title }) => title)).toEqual([
    'broken is done',
    '#1 is done',
    'P is paused',
  ]);
});

test('what is still gathering at a shutdown is sent', async () => {
  const deck = await openNotified();
  await deck.call('channel.addWebhook', { url: `http://${deck.host}` });
  await deck.turn(await deck.agent('broken'), [{ fail: 'The key was refused.' }]);
  const [post] = await Promise.all([deck.next(), deck.close()]);
  expect(post.json()).toMatchObject({ title: 'broken failed', body: 'The key was refused.' });
});

test('a budget, a reached goal and a paused orchestrator are notified, each leading to its view', async () => {
  const deck = await openNotified();
  await deck.call('channel.addWebhook', { url: `http://${deck.host}`, kinds: ['budget', 'goal', 'paused'] });
  await deck.call('budget.set', { scope: 'day', usd: 10 });
  const report = { call: 'report_progress', input: { status: 'done', summary: 'Shipped.' } };
  deck.script({ 'Ship it': [{ usage: { input: 1, output: 1, costUsd: 8 } }, report], '': [{ fail: 'No.' }] });
  const create = (name, goal) => deck.call('orchestrator.create', { name, goal, folder: 'shop', provider: 'scripted' });
  const statuses = [];
  deck.onEvent(({ orchestrator }) => orchestrator && statuses.push(orchestrator.status));
  const { id } = await create('Ship', 'Ship it');
  await deck.until(() => statuses.includes('done'));
  await deck.pass(3000);
  expect((await deck.next()).json().notices).toMatchObject([
    { kind: 'budget', title: 'A limit is nearly reached', url: `${deck.hub.url}/usage` },
    { kind: 'goal', title: 'Ship has reached its goal', body: 'Shipped.', url: `${deck.hub.url}/orchestrators/${id}` },
  ]);

  await create('Doomed', 'Fail');
  while (!statuses.includes('paused')) {
    await atRest(deck);
    await deck.pass(15 * 60_000);
  }
  await deck.pass(20_000);
  expect((await deck.next()).json().title).toBe('Doomed is paused');
});

test("a brain's failure is notified, also after the clock is set back and to a password with a bare %", async () => {
  const deck = await openNotified();
  await deck.call('channel.addWebhook', { url: `http://me:100%@${deck.host}`, kinds: ['error'] });
  deck.script({ '': [{ fail: 'No credit.' }] });
  for (const name of ['First', 'Second']) {
    await deck.call('orchestrator.create', { name, goal: 'Fail', folder: 'shop', provider: 'scripted' });
    await atRest(deck);
    await deck.pass(20_000);
    const { json, headers } = await deck.next();
    expect([json().title, headers.authorization]).toEqual([`${name} failed`, `Basic ${btoa('me:100%')}`]);
    await deck.pass(-3_600_000);
  }
});

test('nothing is sent about what the user is looking at, but an approval that they leave is', async () => {
  const deck = await openNotified();
  await deck.call('channel.addWebhook', { url: `http://${deck.host}` });
  deck.look('/');
  await deck.caughtUp();
  await deck.turn(await deck.agent('seen'), [{ fail: 'In view.' }]);
  await deck.ask('api');
  const stowed = await deck.agent('stowed');
  await deck.call('session.update', { id: stowed, onBoard: false });
  await deck.turn(stowed, [{ fail: 'Out of view.' }]);
  await deck.pass(3000);
  expect((await deck.next()).json().title).toBe('stowed failed');
  deck.look(null);
  await deck.pass(20_000);
  expect((await deck.next()).json().title).toBe('api needs you');
});

test("an agent's text stays text in Slack and in ntfy", async () => {
  const deck = await openNotified();
  await deck.call('channel.addWebhook', { url: `http://${deck.host}/slack`, format: 'slack' });
  await deck.call('channel.addWebhook', { url: `http://me:p%40ss@${deck.host}/topic`, format: 'ntfy' });
  await deck.ask('日本 & <b>', '<!channel> or\r\nX-Priority: 5?');
  await deck.pass(3000);
  const [slack, ntfy] = [await deck.next(), await deck.next()].sort((a, b) => a.url.localeCompare(b.url));
  expect(slack.json().text).toBe(
    `日本 &amp; &lt;b&gt; needs you\n&lt;!channel&gt; or X-Priority: 5?\n<${deck.hub.url}/|Open Crewdeck>`,
  );
  expect([new URL(ntfy.url, 'http://x').searchParams.get('title'), String(ntfy.body)]).toEqual([
    '日本 & <b> needs you',
    '<!channel> or X-Priority: 5?',
  ]);
  expect(ntfy.headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
});

test('a webhook that fails is shown as failing and tried again', async () => {
  const deck = await openNotified(503);
  const { id } = await deck.call('channel.addWebhook', { url: `http://${deck.host}/hook` });
  let changes = 0;
  await deck.ask('api');
  deck.onEvent((event) => event.resource === 'channel' && changes++);
  await deck.pass(3000);
  const first = await deck.next();
  await deck.until(() => changes === 1);
  expect(await deck.call('channel.list', {})).toMatchObject([{ id, problem: `${deck.host} answered 503.` }]);
  await deck.pass(10_000);
  expect((await deck.next()).json()).toEqual(first.json());
  await deck.until(() => changes === 2);
  expect(await deck.call('channel.list', {})).toMatchObject([{ problem: null }]);
  await expect(deck.call('channel.addWebhook', { url: 'file:///etc/passwd' })).rejects.toMatchObject({ field: 'url' });
});

/** As a browser does, by RFC 8291. */
function decrypt(body, browser, auth) {
  const [salt, sender, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  const derive = (key, withSalt, info, length) => Buffer.from(hkdfSync('sha256', key, withSalt, info, length));
  const secret = derive(
    browser.computeSecret(sender),
    auth,
    Buffer.concat([Buffer.from('WebPush: info\0'), browser.getPublicKey(), sender]),
    32,
  );
  const cipher = createDecipheriv(
    'aes-128-gcm',
    derive(secret, salt, 'Content-Encoding: aes128gcm\0', 16),
    derive(secret, salt, 'Content-Encoding: nonce\0', 12),
  );
  cipher.setAuthTag(record.subarray(-16));
  return JSON.parse(Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]).subarray(0, -1));
}

test('a push is signed, readable only by its browser, and dropped once the subscription has ended', async () => {
  const deck = await openNotified(201, 410);
  const [browser, auth] = [createECDH('prime256v1'), randomBytes(16)];
  const keys = { p256dh: browser.generateKeys('base64url'), auth: auth.toString('base64url') };
  const { id } = await deck.call('channel.addBrowser', { name: 'Laptop' });
  const { publicKey } = await deck.call('channel.pushKey', {});
  await deck.call('channel.update', { id, subscription: { endpoint: `http://${deck.host}/push`, keys } });
  await deck.ask('api', 'Which port?');
  await deck.pass(3000);
  const { headers, body } = await deck.next();
  expect([headers.authorization, String(body).includes('port')]).toEqual([
    expect.stringMatching(new RegExp(`^vapid t=.+, k=${publicKey}$`)),
    false,
  ]);
  expect(decrypt(body, browser, auth)).toMatchObject({ title: 'api needs you', body: 'Which port?', path: '/' });

  await Promise.all([expect(deck.call('channel.test', { id })).rejects.toThrow('answered 410'), deck.next()]);
  expect(await deck.call('channel.list', {})).toMatchObject([{ push: false }]);
});
