import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { backUp } from '../src/server/backup.ts';
import { startHub } from '../src/server/index.ts';
import { stageRestore } from '../src/server/restore.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { done, openKanban } from './support/kanban.ts';
import { CLAUDE, CODEX, realAgent } from './support/real.ts';
import { connectUser } from './support/user.ts';
import { held, openWorkshop } from './support/workshop.ts';

const NO_GIT = 'git is not installed';

test('a renamed folder is named as gone, and once it has its new path everything recorded of it follows', async () => {
  const shop = await openKanban({}, { a: 'a\n' });
  const { world, call } = shop;
  const id = await shop.agent('A');
  const first = await shop.work(id, { run: 'echo changed > a' });
  const { revertId } = await shop.revert((await shop.work(id, { write: 'b', text: 'b\n' })).id);
  shop.script({ Card: [{ write: 'card', text: '' }, held('true', 'go'), done()] });
  const card = await shop.add('Card');
  await shop.started(await shop.isWorking(card));
  await shop.setProject({ paused: true });
  shop.release('go');
  await shop.cardWhere(card, ({ phase }) => phase === 'landing');
  await call('folder.update', { folder: 'shop', trust: 'trusted' });
  const store = join(world.home, 'shöp 2');
  renameSync(world.folder, store);

  expect((await shop.turn(id, 'Hello.')).failure).toEqual({
    cause: 'folder',
    message: expect.stringContaining(`${world.folder} is gone`),
  });
  for (const refused of [
    () => shop.revert(first.id),
    () => call('changes.undo', { revertId }),
    () => shop.commit(first.id),
  ])
    await expect(refused()).rejects.toMatchObject({ code: 'conflict', message: expect.stringContaining('is gone') });
  const pauses = [];
  shop.onEvent(({ project }) => project?.pauseReason && pauses.push(project.pauseReason));
  await shop.setProject({ paused: false });
  await shop.until(() => pauses.length > 0);
  expect(pauses[0]).toContain('is gone');
  expect(await call('folder.list', {})).toMatchObject([{ exists: false }]);

  await expect(call('folder.move', { folder: 'shop', path: world.dataDir })).rejects.toThrow('data folder');
  expect(await call('folder.move', { folder: 'shop', path: store })).toMatchObject({ path: store, trust: 'unasked' });
  const read = (name) => readFileSync(join(store, name), 'utf8');
  expect(await call('changes.recover', { id: first.id, path: 'a' })).toEqual({ base64: btoa('a\n') });
  await shop.revert(first.id);
  await call('changes.undo', { revertId });
  expect([read('a'), read('b')]).toEqual(['a\n', 'b\n']);
  expect((await shop.work(id, { run: 'echo c > c' })).files).toMatchObject([{ path: 'c' }]);
  await shop.setProject({ paused: false });
  expect((await shop.isDone(card)).commit).toBeTruthy();

  await shop.send(id, [{ run: 'echo started; sleep 600' }]);
  await shop.started(id);
  await expect(call('folder.move', { folder: 'shop', path: world.home })).rejects.toThrow('"A" is at work');
});

test.each([CLAUDE, CODEX])('$name keeps its conversation in a folder that was renamed', async (program) => {
  const deck = await openDeck();
  const { world } = deck;
  const agent = await realAgent(deck, program, { approval: 'instant' });
  await agent.play({ say: 'The word is marzipan.' });
  const path = join(world.home, 'store');
  renameSync(world.folder, path);
  await deck.call('folder.move', { folder: 'shop', path });
  expect((await agent.play({ calls: [{ run: 'pwd' }] }, { say: 'Here.' })).reply).toBe('Here.');
  expect((await agent.tools())[0].output).toContain(path);
  expect(world.model.requests.at(-1).raw).toContain('marzipan');
});

test('a folder that is deleted in the middle of a turn keeps its transcript and its diffs', async () => {
  const shop = await openWorkshop({ a: 'a\n' });
  const id = await shop.agent('A');
  const set = await shop.work(id, { write: 'a', text: 'b\n' }, { run: 'rm -rf ~/shop' });
  expect(set.problems).toEqual([{ type: 'error', text: expect.stringContaining(`${shop.world.folder} is gone`) }]);
  await shop.close();
  const hub = await startHub({ dataDir: shop.world.dataDir, port: 0, env: shop.world.env });
  onTestFinished(hub.close);
  const { call, close, items } = await connectUser(hub);
  onTestFinished(close);
  expect((await call('changes.diff', { id })).diff).toContain('-a\n+b\n');
  expect(await items(id)).toHaveLength(4);
});

test('without git, agents work, their edits can be reverted, and whatever needs git says so', async () => {
  const world = await worldForTest();
  world.write({ a: 'a\n' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) world.git(...args);
  const bin = join(world.home, 'bin');
  mkdirSync(bin);
  symlinkSync('/bin/bash', join(bin, 'bash'));
  const shop = await openWorkshop({}, { git: false, world, env: { ...world.env, PATH: bin } });
  const id = await shop.agent('A');
  const set = await shop.work(id, { write: 'a', text: 'b\n' }, { run: 'echo c > c' });
  expect(set).toMatchObject({ files: [{ path: 'a' }], problems: [{ text: expect.stringContaining(NO_GIT) }] });
  await expect(shop.commit(id)).rejects.toThrow(NO_GIT);
  expect((await shop.revert(id)).files).toEqual(['a']);
  expect([world.read('a'), world.read('c')]).toEqual(['a\n', 'c\n']);
  expect(await shop.call('folder.files', { folder: 'shop', query: 'c' })).toEqual(['c']);
  await expect(shop.call('project.create', { name: 'P', folder: 'shop', provider: 'scripted' })).rejects.toThrow(
    NO_GIT,
  );
});

/** Overwrites the first page of a table, as a failing disk might. */
function damage({ dataDir }, table) {
  const file = join(dataDir, 'crewdeck.db');
  const db = new Database(file);
  const page = db.prepare('select rootpage from sqlite_schema where name = ?').pluck().get(table);
  const size = db.pragma('page_size', { simple: true });
  db.pragma('wal_checkpoint(truncate)');
  db.close();
  // Closing a file of its own would drop the locks of a hub in this process.
  execFileSync('dd', ['if=/dev/zero', `of=${file}`, `bs=${size}`, `seek=${page - 1}`, 'count=1', 'conv=notrunc'], {
    stdio: 'pipe',
  });
}

test('a database that turns out damaged, in a run or at a start, is named, kept, and mended by a restore', async () => {
  const deck = await openDeck();
  const { world } = deck;
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  const id = await deck.agent();
  await deck.turn(id, 'Hello.');
  const backup = join(world.home, 'backup');
  await backUp(world.dataDir, backup);
  const damaged = { code: 'storage', message: expect.stringMatching(/database is damaged.*crewdeck restore/) };

  damage(world, 'items');
  await expect(deck.items(id)).rejects.toMatchObject(damaged);
  await deck.send(id, 'Again.');
  await vi.waitUntil(() => log.mock.calls.length > 0);
  expect(log.mock.calls[0][1]).toEqual(damaged.message);
  expect(await deck.call('message.list', { sessionId: id })).toMatchObject([{ text: 'Again.' }]);
  await deck.close();

  damage(world, 'settings');
  await expect(startHub({ dataDir: world.dataDir, port: 0, env: world.env })).rejects.toMatchObject(damaged);
  const aside = await stageRestore(world.dataDir, backup);
  const again = await openDeck({ world });
  expect(await again.items(id)).toMatchObject([{ text: 'Hello.' }, { text: 'Hello.' }, { status: 'completed' }]);
  expect(readFileSync(join(aside, 'crewdeck.db'), 'latin1')).toContain('Again.');
});
