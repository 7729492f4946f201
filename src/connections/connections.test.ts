import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { allowCommands, answers } from '../../tests/support/team.ts';
import { parseUrl } from './url.ts';

test.each([
  ['ssh://box', 'ssh://box', { kind: 'ssh', host: 'box', port: undefined, user: undefined }, undefined],
  ['ssh://me:p@ss@[::1]:2222', 'ssh://me@[::1]:2222', { host: '::1', port: 2222, user: 'me' }, 'p@ss'],
  [
    'postgresql://a%40b:%2F%25@db/my%20shop',
    'postgresql://a%40b@db/my%20shop',
    { user: 'a@b', database: 'my shop' },
    '/%',
  ],
  [
    'postgres://db/x?password=pw&sslmode=require',
    'postgres://db/x?sslmode=require',
    { options: { sslmode: 'require' } },
    'pw',
  ],
  ['mariadb://root@db', 'mariadb://root@db', { kind: 'mysql', database: undefined }, undefined],
  ['sqlite:///srv/a #1.db', 'sqlite:/srv/a #1.db', { path: '/srv/a #1.db' }, undefined],
  ['DATABASE_URL="postgresql+psycopg://me:pw@db/x"', 'postgresql://me@db/x', { kind: 'postgres' }, 'pw'],
  ['jdbc:mysql://db/x?password=pw', 'mysql://db/x', { kind: 'mysql' }, 'pw'],
  ['ssh me@box', 'ssh://me@box', { user: 'me' }, undefined],
  ['me@box:2222', 'ssh://me@box:2222', { port: 2222 }, undefined],
  ['~/a.db', `sqlite:${homedir()}/a.db`, { kind: 'sqlite' }, undefined],
])('parses %s', (text, url, address, password) => {
  const parsed = parseUrl(text);
  expect(parsed).toMatchObject({ url, address });
  expect(parsed.password).toBe(password);
});

test.each([
  'https://me:hunter2@box',
  'me:hunter2@box',
  'ssh://me:hunter2@',
  'ssh://me:hunter2@box/srv',
  'ssh://me:hunter2%@box',
  'ssh://me:hunter2@box:99999',
  'postgres://me:12/hunter2@db/shop',
  'postgres://me:12?hunter2@db/shop',
  'postgres://me:12?a=hunter2@db/shop',
  'postgres://me:12#hunter2@db/shop',
  'postgres://me:a@b/hunter2@db/shop',
  'postgres://db/shop?sslpassword=hunter2',
  'sqlite:hunter2.db',
])('refuses %s without quoting it', (text) => {
  expect(() => parseUrl(text)).toThrow(/^url: (?!.*hunter2)/);
});

test('refuses settings that do not fit, and the removal of a tunnel in use', async () => {
  const { call } = await openDeck();
  const add = (settings) => call('connection.add', { name: 'new', url: 'postgres://db/shop', ...settings });
  await add({ name: 'box', url: 'ssh://box' });
  await add({ name: 'shop', via: 'BOX' });
  for (const [settings, field] of [
    [{ name: 'Shop' }, 'name'],
    [{ name: 'two words' }, 'name'],
    [{ via: 'shop' }, 'via'],
    [{ via: 'nowhere' }, 'via'],
    [{ url: 'sqlite:/a.db', via: 'box' }, 'via'],
    [{ passphrase: 'x' }, 'passphrase'],
    [{ url: 'ssh://box', identityFile: 'id' }, 'identityFile'],
  ]) {
    await expect(add(settings)).rejects.toMatchObject({ field });
  }
  await expect(call('connection.update', { connection: 'box', url: 'mysql://db' })).rejects.toThrow('must stay');
  await expect(call('connection.remove', { connection: 'box' })).rejects.toThrow('still uses box');
  await call('connection.update', { connection: 'shop', via: null });
  await call('connection.remove', { connection: 'box' });
  expect(await call('connection.list', {})).toMatchObject([{ name: 'shop', via: null }]);
});

test("an application's URL is taken with its own driver's options, but not with one that may matter", async () => {
  const { call } = await openDeck();
  const add = (name, options) => call('connection.add', { name, url: `postgres://db/x?${options}` });
  expect(await add('a', 'schema=public&pgbouncer=true&connect_timeout=5')).toMatchObject({ kind: 'postgres' });
  await expect(add('b', 'schema=shop')).rejects.toThrow('no option "schema"');
});

test('no secret is in the data folder, a reply or an event, and a lost key costs only the secrets', async () => {
  let deck = await openDeck();
  const { world } = deck;
  const told = [];
  deck.onEvent((event) => told.push(event));
  const { id } = await deck.call('channel.addWebhook', { url: 'http://127.0.0.1:1/hunter2-hook', format: 'json' });
  told.push(
    await deck.call('connection.add', { name: 'box', url: 'ssh://me:hunter2-a@box', passphrase: 'hunter2-b' }),
    await deck.call('provider.update', { id: 'scripted', env: { TOKEN: 'hunter2-c' } }),
    await deck.call('connection.list', {}),
    await deck.call('channel.list', {}),
  );
  await deck.caughtUp();
  expect(JSON.stringify(told)).not.toContain('hunter2');
  await deck.close();
  for (const name of readdirSync(world.dataDir, { recursive: true })) {
    const path = join(world.dataDir, name);
    if (statSync(path).isFile()) expect(readFileSync(path).includes('hunter2'), name).toBe(false);
  }
  const key = join(world.dataDir, 'secret.key');
  expect(statSync(key).mode & 0o777).toBe(0o600);

  deck = await openDeck({ world });
  await allowCommands(deck);
  const agent = await deck.agent();
  expect(await answers(deck, agent, [{ run: 'printf %s "$TOKEN" | wc -c' }])).toEqual([
    expect.stringMatching(/^\s*9\s*$/),
  ]);
  await deck.close();

  rmSync(key);
  deck = await openDeck({ world });
  const lost = /cannot be decrypted, as secret.key/;
  expect((await deck.call('connection.test', { connection: 'box' })).problem).toMatch(lost);
  await expect(deck.call('channel.test', { id })).rejects.toThrow(lost);
  expect(JSON.stringify(await deck.turn(agent, 'Hello'))).toMatch(lost);
  await deck.call('provider.update', { id: 'scripted', env: { TOKEN: 'new' } });
  expect(await deck.turn(await deck.agent(), 'Hello')).toMatchObject({ status: 'completed' });
});
