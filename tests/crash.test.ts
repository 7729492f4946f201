import { spawn } from 'node:child_process';
import { readdirSync, watch, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { postTo } from '../src/cli/connection.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { isAlive } from './support/processes.ts';
import { serve } from './support/serve.ts';
import { forever } from './support/steps.ts';
import { connectUser } from './support/user.ts';
import { openWorkshop } from './support/workshop.ts';

/** A child, a daemon that has left its parent and session, one with an empty environment, and one that ignores SIGTERM. */
const BROOD = `sleep 600 & a=$!; b=$(setsid sleep 600 >/dev/null 2>&1 & echo $!); env -i sleep 600 & c=$!; trap '' TERM; echo "$a $b $c $$ ready"; wait`;

async function broodOf(user, id) {
  const output = await user.until(
    () => user.transcript(id).items.find((item) => item.output?.includes('ready'))?.output,
  );
  const pids = output.match(/\d+/g).map(Number);
  expect(pids.filter(isAlive)).toHaveLength(4);
  return pids;
}

async function start(world) {
  const hub = await serve(world);
  const user = await connectUser(hub);
  onTestFinished(async () => {
    user.close();
    await hub.stop();
  });
  return { hub, user };
}

test('stop ends grandchildren and daemons, and those of no other session', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const prompt = JSON.stringify([{ run: BROOD }]);
  const [stopped, spared] = [await deck.agent({ prompt }), await deck.agent({ prompt })];
  const [ours, theirs] = [await broodOf(deck, stopped), await broodOf(deck, spared)];
  await deck.call('session.stop', { id: stopped });
  expect([ours.filter(isAlive), theirs.filter(isAlive)]).toEqual([[], theirs]);
  await deck.close();
  expect(theirs.filter(isAlive)).toEqual([]);
});

test('a git that is stopped in the middle of a commit leaves no lock in the repository', async () => {
  const shop = await openWorkshop({ a: 'a\n' });
  writeFileSync(shop.world.path('.git/hooks/pre-commit'), '#!/bin/sh\necho started; sleep 600\n', { mode: 0o755 });
  const id = await shop.agent('A', { prompt: JSON.stringify([{ run: 'echo b >> a; git commit -am Second' }]) });
  await shop.started(id);
  expect(shop.exists('.git/index.lock')).toBe(true);
  await shop.call('session.stop', { id });
  expect(shop.exists('.git/index.lock')).toBe(false);
});

test('after kill -9 of the hub everything is as it was, its processes are gone, and no other is touched', async () => {
  const world = await worldForTest();
  const { hub, user } = await start(world);
  await user.call('folder.add', { path: world.folder });
  await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
  await user.call('layout.save', { name: '', state: '{"panels":2}' });
  const create = async (...steps) =>
    (await user.call('session.create', { folder: 'shop', provider: 'scripted', prompt: JSON.stringify(steps) })).id;
  const [busy, asking, backedUp] = [
    await create({ say: 'Starting.' }, { run: BROOD }),
    await create({ write: 'a', text: '' }),
    await create(forever),
  ];
  await user.call('approval.allow', { id: (await user.nextApproval(busy)).id });
  const approval = await user.nextApproval(asking);
  const pids = await broodOf(user, busy);
  const queued = [await user.send(backedUp, 'first'), await user.send(backedUp, 'second')];

  const file = await user.call('attachment.add', { sessionId: busy, name: 'a.txt', mediaType: '', base64: 'YQ==' });
  await user.send(busy, 'Look.', { attachmentIds: [file.id], steer: true });
  await user.until(() => user.transcript(busy).items.some((item) => item.steered));
  const copies = () => readdirSync(world.env.TMPDIR).filter((name) => name.startsWith('crewdeck-files-'));
  expect(copies()).toHaveLength(1);

  const bystander = spawn('sleep', ['600'], {
    cwd: world.folder,
    env: { ...world.env, CREWDECK_AGENT: '0123456789abcdef/another-hub/' },
  });
  onTestFinished(() => void bystander.kill());
  await hub.stop('SIGKILL');
  expect(pids.filter(isAlive)).toHaveLength(4);
  const { user: again } = await start(world);

  expect([pids.filter(isAlive), isAlive(bystander.pid), copies()]).toEqual([[], true, []]);
  expect(again.session(busy)).toMatchObject({ state: 'error', lastTurn: 'interrupted', parked: true, turn: null });
  expect(await again.items(busy)).toMatchObject([
    { type: 'message' },
    { text: 'Starting.' },
    { status: 'cancelled' },
    { steered: true },
    { status: 'interrupted' },
  ]);
  await expect(again.call('approval.allow', { id: approval.id })).rejects.toThrow('withdrawn');
  expect((await Promise.all(queued.map(again.result))).map(({ reply }) => reply)).toEqual(['first', 'second']);
  expect(await again.call('layout.list', {})).toEqual([{ name: '', state: '{"panels":2}' }]);
  await again.call('session.continue', { id: busy });
  await again.sessionWhere(busy, ({ lastTurn }) => lastTurn === 'completed');
});

async function startWorkshop(files) {
  const world = await worldForTest();
  world.write(files);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) world.git(...args);
  const { hub, user } = await start(world);
  await user.call('folder.add', { path: world.folder });
  await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const { id } = await user.call('session.create', { folder: 'shop', provider: 'scripted', approval: 'instant' });
  /** Kills the hub at the first change in `directory` for which `name` matches. */
  const killOn = (directory, name) =>
    new Promise((resolve) => {
      const watcher = watch(directory, (_, changed) => {
        if (!name.test(changed)) return;
        watcher.close();
        resolve(hub.stop('SIGKILL'));
      });
    });
  return { world, hub, user, id, killOn };
}

test('a revert that the hub is killed in the middle of is finished at the next start, and can be undone', async () => {
  const names = Array.from({ length: 400 }, (_, index) => `f${index}`);
  const { world, user, id, killOn } = await startWorkshop(Object.fromEntries(names.map((name) => [name, 'old\n'])));
  await user.turn(id, [{ run: 'for f in f*; do echo new > $f; done' }]);
  const killed = killOn(world.folder, /^f\d+$/);
  user.call('changes.revert', { id, confirmed: true }).catch(() => {});
  await killed;
  expect(new Set(names.map(world.read))).toEqual(new Set(['old\n', 'new\n']));

  const { user: again } = await start(world);
  expect((await again.call('changes.list', {}))[0].counts).toMatchObject({ reverted: 400, pending: 0 });
  expect(world.git('status', '--porcelain')).toBe('');
  await again.call('changes.undo', { revertId: (await again.call('changes.reverts', {}))[0].id });
  expect(new Set(names.map(world.read))).toEqual(new Set(['new\n']));
});

test('a commit that the hub is killed in the middle of is recorded once, and git status is true', async () => {
  const { world, hub, user, id, killOn } = await startWorkshop({ a: 'a\n' });
  writeFileSync(world.path('.git/hooks/post-commit'), '#!/bin/sh\ntouch ~/committed; sleep 600\n', { mode: 0o755 });
  await user.turn(id, [{ write: 'b', text: 'b\n' }]);
  const killed = killOn(world.home, /^committed$/);
  const commit = ({ url, token }) =>
    postTo(url)('/api/changes.commit', { authorization: `Bearer ${token}`, 'idempotency-key': 'k' }, `{"id":"${id}"}`);
  commit(hub).catch(() => {});
  await killed;
  const { hub: next, user: again } = await start(world);
  expect(await commit(next)).toMatchObject({ status: 409, text: expect.stringContaining('may have taken effect') });
  expect((await again.call('changes.list', {}))[0].files[0].commit).toBe(world.git('rev-parse', 'HEAD').trim());
  expect([world.git('status', '--porcelain'), world.git('rev-list', '--count', 'HEAD')]).toEqual(['', '2\n']);
});

test('what a turn had changed when the hub was killed is on its ChangeSet, and its files are free', async () => {
  const { world, hub, user, id } = await startWorkshop({ a: 'a\n' });
  await user.send(id, [{ write: 'declared', text: 'd' }, { run: 'echo more >> a; echo ready; sleep 600' }]);
  await user.until(() => user.transcript(id).items.some((item) => item.output?.includes('ready')));
  await hub.stop('SIGKILL');
  const { user: again } = await start(world);
  expect((await again.call('changes.list', {}))[0]).toMatchObject({
    open: false,
    files: [
      { path: 'declared', attribution: 'declared' },
      { path: 'a', attribution: 'uncertain' },
    ],
  });
  expect((await again.call('changes.revert', { id })).files).toEqual(['declared']);
});
