import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openDeck, worldForTest } from '../../../tests/support/deck.ts';
import { makeKey, type Sshd, startSshd } from '../../../tests/support/sshd.ts';
import { writeFiles } from '../../../tests/support/world.ts';
import { routeTo } from './config.ts';

const keys = mkdtempSync(join(tmpdir(), 'crewdeck-keys-'));
const [secondKey, strangerKey] = [makeKey(join(keys, 'second'), 'ecdsa'), makeKey(join(keys, 'stranger'))];
let sshd: Sshd;
beforeAll(async () => {
  sshd = await startSshd({ config: [`HostKey ${keys}/second`] });
});
afterAll(() => {
  sshd.close();
  rmSync(keys, { recursive: true });
});

async function open(env = {}) {
  const world = await worldForTest();
  const deck = await openDeck({ world, env: { ...world.env, ...env } });
  return {
    ...deck,
    write: (files) => writeFiles(join(world.home, '.ssh'), files),
    knownHosts: join(world.home, '.ssh/known_hosts'),
    check: (connection = 'box') => deck.call('connection.test', { connection }),
  };
}

const failed = (problem) => ({ status: 'failed', problem: expect.stringMatching(problem) });
const ok = { status: 'ok', detail: expect.any(String) };

test('a new host key waits for the user, and a changed or revoked one is refused', async () => {
  const { call, check, write, knownHosts } = await open();
  const host = `[127.0.0.1]:${sshd.port}`;
  const trust = (fingerprint) => call('connection.trust', { connection: 'box', fingerprint });
  const [, fingerprint] = `${execFileSync('ssh-keygen', ['-lf', join(sshd.base, 'host.pub')])}`.split(' ');
  await call('connection.add', { name: 'box', url: sshd.url, identityFile: sshd.identityFile });

  // Another port of the same machine is another host.
  const before = `127.0.0.1 ${sshd.hostKey}\n# ${host} ${sshd.hostKey}`;
  write({ known_hosts: before });
  expect(await check()).toEqual({ status: 'unknown_key', key: { host, type: 'ssh-ed25519', fingerprint } });
  await expect(trust('SHA256:other')).rejects.toThrow(`shows another key, ${fingerprint}`);
  expect(await trust(fingerprint)).toEqual(ok);
  expect(readFileSync(knownHosts, 'utf8')).toBe(`${before}\n${host} ${sshd.hostKey}\n`);

  execFileSync('ssh-keygen', ['-Hf', knownHosts], { stdio: 'pipe' });
  expect(readFileSync(knownHosts, 'utf8')).toContain('|1|');
  expect(await check()).toEqual(ok);
  write({ known_hosts: `other,[127.0.0.?]:* ${secondKey} a comment\r\n` });
  expect(await check()).toEqual(ok);
  write({ known_hosts: `*,!${host} ${sshd.hostKey}\n` });
  expect(await check()).toMatchObject({ status: 'unknown_key' });

  write({ known_hosts: `${host} ${sshd.hostKey}\n@revoked * ${sshd.hostKey}\n` });
  expect(await check()).toEqual(failed(/is revoked in .*known_hosts:2/));
  write({ known_hosts: `${host} ${strangerKey}\n` });
  expect(await check()).toEqual(failed(/has changed.*known_hosts:1/));
  await expect(trust(fingerprint)).rejects.toThrow('has changed');
});

test('signs in with a key that has a passphrase, and through the agent', async () => {
  const socket = join(keys, 'agent');
  const { call, check, world } = await open({ SSH_AUTH_SOCK: socket });
  const change = (settings) => call('connection.update', { connection: 'box', ...settings });
  const identityFile = join(keys, 'locked');
  appendFileSync(sshd.authorizedKeys, `${makeKey(identityFile, 'ed25519', 'open sesame')}\n`);
  await sshd.register(call, world.home);

  // No agent listens yet, which must not keep the key from being tried.
  await change({ identityFile });
  expect(await check()).toEqual(failed(/locked needs its passphrase/));
  await change({ passphrase: 'wrong' });
  expect(await check()).toEqual(failed(/locked needs another passphrase/));
  await change({ passphrase: 'open sesame' });
  expect(await check()).toEqual(ok);

  const agent = spawn('ssh-agent', ['-D', '-a', socket], { env: { PATH: world.env.PATH } });
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, 'data');
  execFileSync('ssh-add', ['-q', sshd.identityFile], { env: { PATH: world.env.PATH, SSH_AUTH_SOCK: socket } });
  await change({ identityFile: null, passphrase: null });
  expect(await check()).toEqual(ok);
  await change({ identityFile: `${sshd.identityFile}.pub` });
  expect(await check()).toEqual(ok);
  await change({ identityFile: join(keys, 'stranger') });
  expect(await check()).toEqual(failed(/agent had no key.*stranger was refused/));
});

/** OpenSSH checks passwords against the machine's accounts, which a test must not change. */
async function passwordServer(method, offered = []) {
  const server = new ssh2.Server({ hostKeys: [readFileSync(join(keys, 'stranger'))] }, (client) =>
    client
      .on('error', () => {})
      .on('authentication', (request) => {
        const judge = (password) => {
          offered.push(password);
          return password === 'p@ss/wörd' ? request.accept() : request.reject([method]);
        };
        if (request.method !== method) request.reject([method]);
        else if (method === 'password') judge(request.password);
        else request.prompt([{ prompt: 'Password: ', echo: false }], ([answer]) => judge(answer));
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('a password answers either kind of prompt, and no jump host is offered it', async () => {
  const { call, check, write } = await open();
  write({ known_hosts: `* ${strangerKey}\n` });
  const password = encodeURIComponent('p@ss/wörd');
  for (const name of ['password', 'keyboard-interactive']) {
    await call('connection.add', { name, url: `ssh://me:${password}@127.0.0.1:${await passwordServer(name)}` });
    expect(await check(name)).toEqual(ok);
    await call('connection.update', { connection: name, password: 'other' });
    expect(await check(name)).toEqual(failed(/did not let me in: the password was refused/));
  }
  const offered = [];
  write({
    config: `Host far\nHostName 127.0.0.1\nPort ${sshd.port}\nProxyJump 127.0.0.1:${await passwordServer('password', offered)}`,
  });
  await call('connection.add', { name: 'far', url: `ssh://me:${password}@far` });
  expect(await check('far')).toEqual(failed(/no key or password to try/));
  expect(offered).toEqual([]);
});

test('goes through a chain of jump hosts, confirming the key of each, and leaves no link open', async () => {
  const { call, check, write } = await open();
  const hosts = ['outer', 'inner', 'target'];
  write({
    config: `Include conf.d/*\nHost *\n  HostName 127.0.0.1\n  Port ${sshd.port}\n  IdentityFile ${sshd.identityFile}\n`,
    'conf.d/jumps': 'Host target\n  ProxyJump outer,inner\n',
    'conf.d/names': hosts.map((host) => `Host ${host}\n  HostKeyAlias ${host}\n`).join(''),
  });
  await call('connection.add', { name: 'box', url: 'ssh://target' });
  let result = await check();
  for (const host of hosts) {
    expect(result.key.host).toBe(host);
    result = await call('connection.trust', { connection: 'box', fingerprint: result.key.fingerprint });
  }
  expect(result).toEqual(ok);
  await expect.poll(sshd.links, { timeout: 30_000 }).toBe(0);
});

test('a port that is closed, or that says nothing, is named', async () => {
  const { call, check, write } = await open();
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${silent.address().port}`;
  write({ config: 'ConnectTimeout 0.2' });
  await call('connection.add', { name: 'box', url: `ssh://${address}` });
  expect(await check()).toEqual(failed(`${address} did not let it in within 0.2 s`));
  await once(silent.close(), 'close');
  write({ config: '' });
  expect(await check()).toEqual(failed(`nothing listens on ${address}`));
});

test('reads ~/.ssh/config as OpenSSH does', async () => {
  const { home, env } = await worldForTest();
  const at = (name) => join(home, '.ssh', name);
  writeFiles(at(''), {
    config: `Host web-* !web-old
  Include "${at('web conf')}"
  User deploy
host=db
  hostname %h.Example.TEST
  Port = 2222
Match host other
  User matched
Host loop
  ProxyJump loop
Host piped
  ProxyCommand nc %h %p
Host *
  User fallback
  IdentityFile ~/.ssh/%r_key
`,
    'web conf': 'Port 2200\nHost *-1 db\n  HostName one.example.test\nHost nothing\n  Port 1\n',
  });
  for (const host of ['web-1', 'web-2', 'web-old', 'db', 'other']) {
    const printed = `${execFileSync('ssh', ['-TG', '-F', at('config'), host], { env })}`;
    const [hostname, port, user] = ['hostname', 'port', 'user'].map((name) => printed.match(`(?:^|\n)${name} (.*)`)[1]);
    expect(routeTo({ host }, env)).toMatchObject([
      { host: hostname, port: +port, user, identityFiles: [at(`${user}_key`)] },
    ]);
  }
  expect(routeTo({ host: 'db', user: 'me', port: 22 }, env)).toMatchObject([
    { user: 'me', knownAs: 'db.example.test' },
  ]);
  expect(() => routeTo({ host: 'loop' }, env)).toThrow('circle');
  expect(() => routeTo({ host: 'piped' }, env)).toThrow('ProxyCommand');
});
