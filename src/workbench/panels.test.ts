import { once } from 'node:events';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { cliOf } from '../../tests/support/cli.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { startDevServer } from '../../tests/support/dev-server.ts';
import { isAlive } from '../../tests/support/processes.ts';
import { entry } from '../../tests/support/serve.ts';
import { startSshd } from '../../tests/support/sshd.ts';
import { openViewer } from '../../tests/support/terminal.ts';
import { writeFiles } from '../../tests/support/world.ts';

test('files are read only inside the folder, within limits, with the marks of pending changes', async () => {
  const { call, world, agent, turn } = await openDeck();
  world.write({
    'a10.txt': `a${'é'.repeat(600_000)}`,
    'a2.txt': Buffer.from('\ufeffwide', 'utf16le'),
    huge: '',
    'z/ odd\nname ': 'odd',
  });
  truncateSync(world.path('huge'), 2 ** 30);
  symlinkSync('z', world.path('near'));
  symlinkSync('../.gitconfig', world.path('out'));
  const read = (path, folder = 'shop') => call('file.read', { folder, path });

  const { entries } = await call('file.list', { folder: 'shop', path: '' });
  expect(entries.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    'near directory',
    'z directory',
    'a2.txt file',
    'a10.txt file',
    'huge file',
    'out other',
  ]);
  expect(await read('near/ odd\nname ')).toMatchObject({ text: 'odd' });
  expect(await read('a2.txt')).toMatchObject({ text: 'wide' });
  expect(await read('a10.txt')).toEqual({
    kind: 'text',
    size: 1_200_001,
    truncated: true,
    text: `a${'é'.repeat(524_287)}`,
  });
  expect(await read('huge')).toEqual({ kind: 'too_large', size: 2 ** 30 });
  await expect(read('z')).rejects.toThrow('z is not a file');
  await expect(read('none')).rejects.toThrow('none does not exist');
  for (const path of ['out', '../.gitconfig']) await expect(read(path)).rejects.toThrow('outside the folder');
  await call('folder.add', { path: world.home, name: 'home' });
  await expect(read('.crewdeck/hub.json', 'home')).rejects.toThrow("Crewdeck's own data");

  const marks = async () =>
    (await call('file.marks', { folder: 'shop' })).map(({ path, author }) => `${path} ${author}`);
  for (const title of ['api', 'web'])
    await turn(await agent({ title, approval: 'instant' }), [{ read: 'z/new' }, { write: 'z/new', text: title }]);
  expect(await marks()).toEqual(['z/new web']);
  await call('changes.revert', { id: (await call('changes.list', {}))[0].id });
  expect(await marks()).toEqual(['z/new api']);
});

test("a task's address is offered while it runs, and the hub's own never", async () => {
  const { call, hub, agent, send, nextApproval, until, board } = await openDeck();
  const id = await agent();
  const stopped = await startDevServer();
  stopped.close();
  const command = `echo ${hub.url}; printf 'http://0.0.0'; sleep 0.3; echo .0:${stopped.port}/; sleep 600`;
  await send(id, [{ call: 'task_spawn', input: { command } }]);
  await call('approval.allow', { id: (await nextApproval(id)).id });
  const task = await until(() => board().tasks[0]);
  await expect
    .poll(() => call('preview.offers', {}), { timeout: 20_000 })
    .toMatchObject([{ sourceId: task.id, address: `http://localhost:${stopped.port}/` }]);
  const preview = await call('preview.add', { folder: 'shop', address: String(stopped.port) });
  const obstacle = async () => (await call('preview.reach', { id: preview.id })).obstacle;
  expect(await obstacle()).toBe(task.sandboxed && process.platform === 'linux' ? 'sandboxed' : 'silent');
  await call('task.stop', { id: task.id });
  expect(await call('preview.offers', {})).toEqual([]);
  expect(await obstacle()).toBe('silent');
  for (const host of ['', 'a.localhost:', '0.0.0.0:', '[::1]:'])
    await expect(call('preview.add', { folder: 'shop', address: host + new URL(hub.url).port })).rejects.toThrow(
      "Crewdeck's own port",
    );
});

test('a remote folder has a terminal, files and a forwarded preview', async () => {
  const [{ call, hub, world }, sshd, dev] = await Promise.all([openDeck(), startSshd(), startDevServer()]);
  for (const { close } of [sshd, dev]) onTestFinished(close);
  await sshd.register(call, world.home);
  const path = join(sshd.home, "it's $HOME");
  writeFiles(path, { 'src/a.txt': 'far' });
  const { id: folder } = await call('folder.add', { connection: 'box', path });
  expect((await call('file.list', { folder, path: '' })).entries).toEqual([{ name: 'src', kind: 'directory' }]);
  expect(await call('file.read', { folder, path: 'src/a.txt' })).toMatchObject({ text: 'far' });

  const [closed, exited, dropped] = await Promise.all([1, 2, 3].map(() => call('terminal.open', { folder })));
  const viewer = await openViewer(hub, closed.id);
  viewer.send({ type: 'size', cols: 200, rows: 21 });
  viewer.type(`echo "$PWD $(stty size) \${SSH_TTY:+ssh} pid $$." http://localhost:${dev.port}\r`);
  const [, cwd, pid] = await viewer.sees(/(.*) 21 200 ssh pid (\d+)\./);
  expect(cwd).toContain(path);

  const [{ address }] = await call('preview.offers', {});
  const preview = await call('preview.add', { folder, address });
  const { url, obstacle } = await call('preview.reach', { id: preview.id });
  expect([obstacle, new URL(url).port === String(dev.port)]).toEqual([null, false]);
  const hot = new WebSocket(url.replace('http', 'ws'));
  expect(String(await once(hot, 'message'))).toContain('Hot reload is on');

  const stopped = await startDevServer();
  stopped.close();
  viewer.type(`echo http://localhost:${stopped.port}\r`);
  await expect.poll(() => call('preview.offers', {}), { timeout: 20_000 }).toHaveLength(2);
  // After a key, the address at which nothing answers is withdrawn.
  viewer.type('\x03');
  await expect.poll(() => call('preview.offers', {}), { timeout: 20_000 }).toMatchObject([{ address }]);

  await call('terminal.close', { id: closed.id });
  await expect.poll(() => isAlive(Number(pid)), { timeout: 20_000 }).toBe(false);
  await call('terminal.type', { id: exited.id, text: 'exit 5\r' });
  const states = () => expect.poll(() => call('terminal.list', {}), { timeout: 20_000 });
  await states().toContainEqual({ ...exited, running: false, exitCode: 5 });
  sshd.drop();
  await once(hot, 'close');
  await states().toContainEqual({ ...dropped, running: false, exitCode: null });
  expect(await (await fetch(url)).text()).toContain('Load 1 of /');
  await call('preview.remove', { id: preview.id });
  await expect(fetch(url)).rejects.toThrow();
});

test('the commands work, also inside a terminal', async () => {
  const [{ world, hub }, dev] = await Promise.all([openDeck(), startDevServer()]);
  onTestFinished(dev.close);
  const { json, run } = cliOf(world);
  world.write({ 'a.txt': 'one\ttwo' });
  const [terminal, preview, shown] = await Promise.all([
    json('terminal', 'open', '--title', 'dev'),
    json('preview', 'add', String(dev.port)),
    run(['file', 'show', 'a.txt']),
  ]);
  expect(shown.stdout).toBe('one\ttwo');
  const viewer = await openViewer(hub, terminal.id);
  await json('terminal', 'type', terminal.id, `node ${entry} terminal list`);
  await viewer.sees(/shop +running +dev/);
  const [read, route] = await Promise.all([
    run(['terminal', 'read', terminal.id]),
    run(['preview', 'url', preview.id]),
  ]);
  expect(read.stdout).toContain(terminal.id);
  expect(route.stdout).toBe(`http://localhost:${dev.port}/\n`);
});
