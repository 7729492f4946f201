import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startBox } from '../../../tests/support/remote.ts';
import { writeFiles } from '../../../tests/support/world.ts';
import { createAccess, sshHost } from './host.ts';
import { Links } from './links.ts';
import { Scripts } from './scripts.ts';
import { Sftp } from './sftp.ts';

const FILE = 0o100644;
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

async function openHost(config = []) {
  const box = await startBox({}, { config });
  onTestFinished(box.close);
  const { port, user: username, identityFile, home } = box.sshd;
  const network = { down: false };
  const signIn = () =>
    new Promise((resolve, reject) => {
      if (network.down) return reject(new Error('box is down'));
      const client = new ssh2.Client().on('ready', () => resolve(client)).on('error', reject);
      client.connect({ host: '127.0.0.1', port, username, privateKey: readFileSync(identityFile) }).setNoDelay(true);
    });
  const leftovers = join(box.sshd.base, 'hub/drafts');
  const start = () => sshHost(createAccess(new Links('box', signIn), leftovers), 'cn', home);
  const host = start();
  function shell(command, signal = new AbortController().signal) {
    const run = { output: '' };
    const onOutput = (text) => {
      run.output += text;
    };
    return Object.assign(run, { code: host.shell(command, { cwd: box.root, launcher: [], signal, onOutput }) });
  }
  return { box, host, shell, network, start, leftovers, at: (name) => join(box.root, name) };
}

function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('files and programs keep every byte, whatever the names and whatever the login files print', async () => {
  const { box, host, at } = await openHost();
  writeFiles(box.sshd.home, { '.bashrc': 'printf Welcome; echo "Mind the gap" >&2' });
  expect(existsSync(box.root)).toBe(false);
  const names = [`it's "a" $(touch x) \`b\` *`, 'two\nlines\n', '-rf', ' é 世界 \\n ', 'deep/er/file'];
  for (const name of names) {
    await host.write(at(name), { mode: FILE, data: Buffer.from(name) });
    expect(box.read(name)).toBe(name);
    expect(String((await host.read(at(name))).data)).toBe(name);
  }
  expect((await host.list(box.root)).map(({ name }) => name).sort()).toEqual(
    ['.git', ...names.slice(0, -1), 'deep'].sort(),
  );
  const echoed = await host.run('printf', ['%s|', ...names], { cwd: box.root });
  expect(echoed).toEqual({ code: 0, stdout: Buffer.from(`${names.join('|')}|`), stderr: '' });

  for (const data of [Buffer.alloc(0), randomBytes(64 * 1024), randomBytes(3_000_001)]) {
    await host.write(at('data'), { mode: 0o100750, data });
    const read = await host.read(at('data'));
    expect([read.mode, read.data.equals(data)]).toEqual([0o100750, true]);
    expect((await host.run('cat', [], { cwd: box.root, input: data })).stdout.equals(data)).toBe(true);
  }
  const stale = { ...(await host.stat(at('data'))), size: 5 };
  expect((await host.read(at('data'), stale)).data.length).toBe(3_000_001);

  symlinkSync('deep', join(box.disk, 'link'));
  symlinkSync('deep/not/yet', join(box.disk, 'dangling'));
  expect(await host.resolve(at('link/new/file'))).toBe(at('deep/new/file'));
  expect(await host.resolve(at('dangling'))).toBe(at('deep/not/yet'));
  await host.write(at('link'), { mode: FILE, data: Buffer.from('in its place') });
  await host.write(at('data'), await host.read(at('dangling')));
  expect([box.read('link'), (await host.stat(at('data'))).kind]).toEqual(['in its place', 'link']);
  await expect(host.write(at('deep'), { mode: FILE, data: Buffer.from('x') })).rejects.toThrow('directory');
  expect(readdirSync(join(box.disk, 'deep'))).toEqual(['er']);
  expect(await host.stat(at('-rf/below'))).toBeUndefined();
  await expect(host.run('no-such-program', [], { cwd: box.root })).rejects.toMatchObject({ code: 'ENOENT' });
  await expect(host.run('true', [], { cwd: at('gone') })).rejects.toMatchObject({ code: 'ENOENT' });
  expect(await host.run('sh', ['-c', 'echo "$A" >&2; exit 3'], { cwd: '/', env: { A: "b'c" } })).toMatchObject({
    code: 3,
    stderr: "b'c\n",
  });
  expect(statSync(host.privateDir).mode & 0o777).toBe(0o700);
});

test('writes among many start no script for plain files, and end as single ones do', async () => {
  const { box, host, at } = await openHost();
  box.write({ old: 'before', 'taken/file': '', '.stale.crewdeck-draft': 'left by a crash' });
  symlinkSync('taken', join(box.disk, 'link'));
  const scripts = vi.spyOn(Scripts.prototype, 'run');
  const writeAll = async (files) => {
    await Promise.all(Object.entries(files).map(([name, content]) => host.write(at(name), content, true)));
    for (const [name, { mode, data }] of Object.entries(files)) {
      const read = await host.read(at(name));
      expect([name, read.mode, read.data.equals(data)]).toEqual([name, mode, true]);
    }
  };
  const plain = (data, mode = FILE) => ({ mode, data: Buffer.from(data) });
  await writeAll({
    old: plain('after', 0o104750),
    empty: plain(''),
    link: plain('x'),
    large: plain(randomBytes(700_001)),
  });
  await host.remove(at('empty'));
  await host.remove(at('absent'));
  expect(scripts).not.toHaveBeenCalled();

  await writeAll({ 'new/deep/file': plain('x'), stale: plain('x'), pointer: plain('old', 0o120777) });
  await expect(host.write(at('taken'), plain('x'), true)).rejects.toThrow('directory');
  await host.remove(at('new'));
  expect(readdirSync(box.disk).sort()).toEqual(['.git', 'large', 'link', 'old', 'pointer', 'stale', 'taken']);
});

test('a dropped link leaves no half of a file and no command behind, and the next call dials again', async () => {
  const { box, host, shell, at } = await openHost();
  box.write({ file: 'before' });
  const running = shell('sleep 600 & echo $!; wait');
  await eventually(() => expect(running.output).toMatch(/\n/));
  const writing = host.write(at('file'), { mode: FILE, data: Buffer.alloc(200_000_000) });
  await vi.waitFor(() => expect(statSync(join(box.disk, '.file.crewdeck-draft')).size).toBeGreaterThan(100), {
    timeout: 20_000,
    interval: 1,
  });
  const reading = host.read(at('file'));
  box.sshd.drop();
  await Promise.all([
    expect(writing).rejects.toThrow('The link to box was lost.'),
    expect(running.code).rejects.toThrow('The command was cut short'),
  ]);
  expect(String((await reading).data)).toBe('before');
  await eventually(() =>
    expect([readdirSync(box.disk).sort(), isAlive(running.output.trim())]).toEqual([['.git', 'file'], false]),
  );
  await host.write(at('file'), { mode: FILE, data: Buffer.from('after') });
  expect(box.read('file')).toBe('after');
});

test.each(['the same', 'a restarted'])(
  '%s hub removes the drafts of a dropped link once the host is back',
  async (hub) => {
    const { box, host, network, start, leftovers, at } = await openHost();
    const names = ['a', 'b', 'c'];
    box.write(Object.fromEntries(names.map((name) => [name, 'before'])));
    const drafts = () => readdirSync(box.disk).filter((name) => name.endsWith('.crewdeck-draft'));
    const content = { mode: FILE, data: Buffer.alloc(30_000_000) };
    const writes = Promise.allSettled(names.map((name) => host.write(at(name), content, true)));
    await vi.waitFor(() => expect(drafts()).toHaveLength(3), { timeout: 20_000, interval: 1 });
    network.down = true;
    box.sshd.drop();
    expect((await writes).map(({ status }) => status)).toEqual(names.map(() => 'rejected'));
    await expect(host.stat(at('a'))).rejects.toThrow('box is down');
    expect(drafts()).toHaveLength(3);

    network.down = false;
    await (hub === 'the same' ? host : start()).stat(box.root);
    await eventually(() => expect([drafts(), existsSync(leftovers)]).toEqual([[], false]));
    expect(names.map(box.read)).toEqual(names.map(() => 'before'));
  },
);

test('files whose long names start alike are written at once', async () => {
  const { box, host, at } = await openHost();
  const names = [1, 2, 3].map((count) => `${'long'.repeat(60)}${count}`);
  await Promise.all(names.map((name) => host.write(at(name), { mode: FILE, data: Buffer.from(name) })));
  expect(names.map(box.read)).toEqual(names);
});

test('a watch hears of a change, also of one just before its first look, and asks nothing meanwhile', async () => {
  const { box, host, at } = await openHost();
  box.write({ 'early/a': 'one', "it's/a": 'one' });
  for (const name of ["it's/a", "it's"]) utimesSync(join(box.disk, name), 1, 1);
  const heard = (name) => new Promise((resolve) => host.watch(at(name), resolve));
  const early = heard('early');
  box.write({ 'early/a': 'two' });
  await early;

  const looks = vi.spyOn(Sftp.prototype, 'ask');
  onTestFinished(() => looks.mockRestore());
  const later = heard("it's");
  await eventually(() =>
    expect(looks.mock.settledResults).toMatchObject([{ type: 'fulfilled' }, { type: 'fulfilled' }]),
  );
  box.write({ "it's/a": 'two' });
  await later;
  expect(looks).toHaveBeenCalledTimes(2);
});

test('a command that is stopped, or has ended, leaves nothing running', async () => {
  const { shell } = await openHost();
  const stop = new AbortController();
  const stubborn = shell(`trap '' TERM; sleep 600 & echo $!; wait`, stop.signal);
  const leaver = shell('sleep 600 & echo $!; read line || exit 7');
  expect(await leaver.code).toBe(7);
  await eventually(() => expect(stubborn.output).toMatch(/\n/));
  expect(isAlive(stubborn.output.trim())).toBe(true);
  stop.abort();
  expect(await stubborn.code).toBe(null);
  await eventually(() =>
    expect([stubborn, leaver].map(({ output }) => isAlive(output.trim()))).toEqual([false, false]),
  );
});

test.each([
  [10, 14],
  [2, 4],
])('with MaxSessions %i, %i commands run at once and files still answer', async (most, count) => {
  const { box, host, shell, at } = await openHost([`MaxSessions ${most}`]);
  const runs = Array.from({ length: count }, () => shell('echo up; until [ -e go ]; do sleep 0.1; done'));
  await eventually(() => expect(runs.map(({ output }) => output)).toEqual(runs.map(() => 'up\n')));
  expect(await host.stat(at('go'))).toBeUndefined();
  await host.write(at('go'), { mode: FILE, data: Buffer.alloc(0) });
  expect(await Promise.all(runs.map(({ code }) => code))).toEqual(runs.map(() => 0));
  expect(box.sshd.links()).toBeGreaterThan(1);
});

test('an account that may run no commands is told so', async () => {
  const { box, host } = await openHost(['ForceCommand echo This account is closed']);
  await expect(host.run('true', [], { cwd: box.root })).rejects.toThrow(
    'box did not start a shell for this account. This account is closed',
  );
});
