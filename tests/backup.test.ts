import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { stageRestore } from '../src/server/index.ts';
import { cliOf } from './support/cli.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { serve } from './support/serve.ts';
import { forever } from './support/steps.ts';
import { connectUser } from './support/user.ts';

function edit(dataDir: string, statement: string) {
  const sqlite = new Database(join(dataDir, 'crewdeck.db'));
  sqlite.exec(statement);
  sqlite.close();
}

test('a busy hub is backed up and restored while it runs, and the restore can be undone', async () => {
  const world = await worldForTest();
  world.write({ 'a.txt': 'first\n', 'untouched.txt': 'kept\n' });
  const hub = await serve(world);
  onTestFinished(() => hub.stop());
  const user = await connectUser(hub);
  onTestFinished(user.close);
  const { json, run } = cliOf(world);
  const titles = async () => (await json('session', 'list')).map(({ title }) => title).sort();
  await user.call('folder.add', { path: world.folder });
  await user.call('provider.add', { id: 'scripted', kind: 'scripted', env: { SAVED: 'sealed value' } });
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const agent = async (title) =>
    (await user.call('session.create', { folder: 'shop', provider: 'scripted', approval: 'instant', title })).id;
  const writer = await agent('writer');
  await user.turn(writer, [{ write: 'a.txt', text: 'second\n' }]);
  await user.send(await agent('busy'), [{ say: 'word '.repeat(1000), everyMs: 5 }, forever]);
  const [kept, revoked] = [await json('token', 'new', 'kept'), await json('token', 'new', 'revoked')];

  const { path } = await json('backup', '~/safe/monday');
  expect((await run(['backup', path])).stderr).toContain('is not empty');
  await json('token', 'revoke', 'revoked');
  await user.call('session.delete', { id: writer });
  await agent('later');

  const { previous } = await json('restore', path);
  expect(await titles()).toEqual(['busy', 'writer']);
  const board = (token) =>
    fetch(`${hub.url}/api/board.get`, { method: 'POST', headers: { authorization: `Bearer ${token}` } });
  expect(await (await board(kept.token)).json()).toMatchObject({ paused: true });
  expect((await board(revoked.token)).status).toBe(401);

  const [{ id }] = await json('changes', 'list');
  await json('changes', 'recover', id, 'untouched.txt', '--to', join(world.home, 'recovered'));
  expect(readFileSync(join(world.home, 'recovered'), 'utf8')).toBe('kept\n');
  await json('resume');
  await json('changes', 'revert', id, '--yes');
  expect(world.read('a.txt')).toBe('first\n');
  await json('session', 'send', writer, JSON.stringify([{ run: 'echo "$SAVED" > saved' }]), '--wait');
  expect(world.read('saved')).toBe('sealed value\n');

  await json('restore', previous);
  expect(await titles()).toEqual(['busy', 'later']);
});

test('a damaged database is named and left alone, and a backup replaces it, but never a bad backup', async () => {
  const deck = await openDeck();
  const { world } = deck;
  await deck.agent({ title: 'kept' });
  const { json, run } = cliOf(world);
  const { path } = await json('backup');
  expect((await run(['restore', path])).stderr).toContain('Stop it first');
  await deck.close();

  const bad = join(world.base, 'bad');
  cpSync(path, bad, { recursive: true });
  edit(bad, 'update __drizzle_migrations set created_at = created_at + 1');
  expect(await run(['restore', bad])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('a newer Crewdeck wrote it'),
  });
  const bytes = readFileSync(join(path, 'crewdeck.db'));
  writeFileSync(join(bad, 'crewdeck.db'), Buffer.from(bytes).fill(7, 4096, 40_960));
  expect(await run(['restore', bad])).toMatchObject({ code: 1, stderr: expect.stringMatching(/damaged|malformed/) });
  expect((await run(['restore', world.folder])).stderr).toContain('holds no Crewdeck data');

  const garbage = Buffer.alloc(8192, 7);
  writeFileSync(join(world.dataDir, 'crewdeck.db'), garbage);
  await expect(openDeck({ world })).rejects.toThrow(/cannot be opened: file is not a database.*crewdeck restore/);
  const { previous } = await json('restore', path);
  expect(readFileSync(join(previous, 'crewdeck.db'))).toEqual(garbage);
  expect((await openDeck({ world })).board().sessions).toMatchObject([{ title: 'kept' }]);

  const elsewhere = await worldForTest();
  await stageRestore(elsewhere.dataDir, path);
  expect((await openDeck({ world: elsewhere })).board().sessions).toMatchObject([{ title: 'kept' }]);
});

test('an older database is copied before it is migrated, and a newer one is refused untouched', async () => {
  const world = await worldForTest();
  const file = join(world.dataDir, 'crewdeck.db');
  await (await openDeck({ world })).close();
  expect(existsSync(join(world.dataDir, 'backups'))).toBe(false);
  edit(world.dataDir, 'update __drizzle_migrations set created_at = created_at + 1');
  const before = readFileSync(file);
  await expect(openDeck({ world })).rejects.toThrow('A newer Crewdeck has used');
  expect(readFileSync(file).equals(before)).toBe(true);

  // As a version with one migration before the first would have left it.
  const old = await worldForTest();
  cpSync(join(world.dataDir, 'secret.key'), join(old.dataDir, 'secret.key'));
  edit(
    old.dataDir,
    'create table __drizzle_migrations (id, hash, created_at); insert into __drizzle_migrations values (1, 1, 1)',
  );
  await (await openDeck({ world: old })).agent();
  const [copy] = readdirSync(join(old.dataDir, 'backups'));
  const copied = new Database(join(old.dataDir, 'backups', copy, 'crewdeck.db'));
  expect(copied.prepare('select name from sqlite_schema').pluck().all()).toEqual(['__drizzle_migrations']);
  copied.close();
});
