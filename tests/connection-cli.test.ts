import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import { expect, onTestFinished, test } from 'vitest';
import { cliOf } from './support/cli.ts';
import { openDeck } from './support/deck.ts';
import { entry } from './support/serve.ts';
import { makeKey, startSshd } from './support/sshd.ts';

test('the connection commands add, confirm, grant and remove, with secrets kept off the command line', async () => {
  const deck = await openDeck();
  const { world } = deck;
  const { run, json } = cliOf(world);
  const sshd = await startSshd({ config: [`AuthorizedKeysFile ${world.path('id.pub')}`] });
  onTestFinished(sshd.close);
  makeKey(world.path('id'), 'ed25519', 'open sesame');

  /** Runs a command at a terminal, answers its one question, and gives what the screen showed. */
  function atTerminal(args: string[], question: string, answer: string) {
    const terminal = spawn(process.execPath, [entry, ...args], { cwd: world.folder, env: world.env });
    let screen = '';
    terminal.onData((text) => {
      if (!screen.includes(question) && (screen + text).includes(question)) terminal.write(`${answer}\r`);
      screen += text;
    });
    return new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve({ exitCode, screen })));
  }

  const add = ['connection', 'add', 'box', sshd.url, '--identity', 'id', '--passphrase'];
  expect(await atTerminal(add, 'passphrase: ', 'open sesame')).toEqual({
    exitCode: 0,
    screen: expect.not.stringContaining('sesame'),
  });
  expect(await run(['connection', 'test', 'box'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('crewdeck connection trust box --fingerprint SHA256:'),
  });
  expect(await atTerminal(['connection', 'trust', 'box'], '[y/N]', 'y')).toMatchObject({ exitCode: 0 });
  expect(await json('connection', 'test', 'box')).toMatchObject({ status: 'ok' });

  await run(['connection', 'add', 'orders', 'postgres://me@db/orders', '--via', 'box', '--password'], {
    input: 'pw\n',
  });
  await json('connection', 'add', 'cache', 'sqlite:data/cache.db');
  const [box, cache, orders] = await json('connection', 'list');
  expect(box).toMatchObject({ identityFile: world.path('id'), hasPassphrase: true });
  expect(cache.url).toBe(`sqlite:${join(world.folder, 'data/cache.db')}`);
  expect(orders).toMatchObject({ via: box.id, hasPassword: true });
  expect(await json('connection', 'set', 'orders', '--via', '')).toMatchObject({ via: null, hasPassword: true });
  expect(await json('connection', 'set', 'orders', '--no-password')).toMatchObject({ hasPassword: false });

  const session = await deck.agent();
  await json('connection', 'grant', 'orders', session, '--write');
  expect((await run(['connection', 'grants'])).stdout).toMatch(/orders +s_\w+ +read and write/);
  await json('connection', 'revoke', 'orders', session);
  expect(await deck.call('connection.grants', {})).toEqual([]);
  const rule = await json('rule', 'add', '--folder', 'shop', '--connection', 'box', '--command', 'uptime');
  expect(rule.grant).toMatchObject({ name: 'box', prefix: 'uptime' });
  await json('connection', 'remove', 'box');
  expect(await run(['connection', 'test', 'box'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no connection'),
  });
});
