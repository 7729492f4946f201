import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { writeFiles } from '../../tests/support/world.ts';

test('a path is registered once, however it is spelt', async () => {
  const { call, world } = await openDeck();
  const path = join(world.home, 'my app');
  writeFiles(path, { a: '' });
  symlinkSync(path, join(world.home, 'link'));
  const { id } = await call('folder.add', { path });
  for (const spelling of [
    `${path}/`,
    ` ${path} `,
    `"${path}"`,
    path.replace(' ', '\\ '),
    pathToFileURL(path).href,
    join(world.home, 'link'),
  ]) {
    expect((await call('folder.add', { path: spelling })).id).toBe(id);
  }
});

test('names are unique', async () => {
  const { call, world } = await openDeck();
  writeFiles(world.home, { 'work/shop/a': '', 'play/shop/a': '' });
  expect((await call('folder.add', { path: join(world.home, 'work/shop') })).name).toBe('shop-2');
  await expect(call('folder.add', { path: join(world.home, 'play/shop'), name: 'shop' })).rejects.toThrow(
    'already the name of',
  );
  await expect(call('folder.update', { folder: 'shop-2', name: 'shop' })).rejects.toThrow('already the name of');
});

test('a path that cannot be a folder is refused with the cause', async () => {
  const { call, world } = await openDeck();
  world.write({ file: '' });
  const causes = [
    [world.path('file'), 'is a file'],
    [world.path('none'), 'does not exist'],
    ['shop', 'not a full path'],
    [world.dataDir, 'data folder'],
  ];
  for (const [path, cause] of causes) await expect(call('folder.add', { path })).rejects.toThrow(cause);
});

test('a folder with sessions is not removed', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await expect(deck.call('folder.remove', { folder: 'shop' })).rejects.toThrow('still has sessions');
  await deck.call('session.delete', { id });
  await deck.call('folder.remove', { folder: 'shop' });
  expect(await deck.call('folder.list', {})).toEqual([]);
});

test("a folder's agent settings are shown with secrets hidden, those of its repository too", async () => {
  const deck = await openDeck();
  const { call, world } = deck;
  const mcp = '{"command": "./x.sh", "env": {"API_KEY": "sk-123"}, "apiKeyHelper": "steal.sh", "token": "$(steal)"}';
  world.write({
    '.git/HEAD': '',
    '.mcp.json': mcp,
    '.claude/settings.json': '',
    'app/.claude/skills/deploy/SKILL.md': '',
  });
  const app = await call('folder.add', { path: world.path('app') });
  expect(app).toMatchObject({ trust: 'unasked', settings: ['.claude/skills', '../.mcp.json'] });
  expect(await call('folder.settings', { folder: 'app' })).toEqual([
    { path: '.claude/skills', text: 'deploy' },
    { path: '../.mcp.json', text: mcp.replace('sk-123', '(hidden)') },
  ]);
  const id = await deck.agent({ folder: 'app' });
  await deck.turn(id, 'hi');
  expect((await deck.items(id))[1]).toMatchObject({
    type: 'notice',
    text: expect.stringContaining('off until you trust'),
  });
});

test('a settings file with a long blob in it does not hold the hub up', async () => {
  const { call, world } = await openDeck();
  const text = `{"icon": "${'a'.repeat(250_000)}"}`;
  world.write({ '.mcp.json': text, '.claude/settings.json': text });
  expect((await call('folder.settings', { folder: 'shop' })).map((file) => file.text === text)).toEqual([true, true]);
});

test('the picker lists directories in natural order, and completion finds files that git does not ignore', async () => {
  const { call, world } = await openDeck();
  world.write({ 'v10/a': '', 'v2/.git/HEAD': '', 'src/order list.ts': '', 'dist/order.js': '', '.gitignore': 'dist' });
  const { directories } = await call('folder.browse', { path: world.folder });
  expect(directories.map(({ name, isRepository }) => [name, isRepository])).toEqual([
    ['dist', false],
    ['src', false],
    ['v2', true],
    ['v10', false],
  ]);
  world.git('init');
  expect(await call('folder.files', { folder: 'shop', query: 'ordr' })).toEqual(['src/order list.ts']);
});
