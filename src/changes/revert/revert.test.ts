import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forever } from '../../../tests/support/steps.ts';
import { filesOf, numbered, openWorkshop } from '../../../tests/support/workshop.ts';
import { writeFiles } from '../../../tests/support/world.ts';

const edit = (path, line, to) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });

/** Every entry below a directory, with its mode and bytes. */
function treeOf(root) {
  const entries = readdirSync(root, { recursive: true }).filter((name) => !/(^|\/)\.git(\/|$)/.test(name));
  return Object.fromEntries(
    entries.map((name) => {
      const stats = lstatSync(join(root, name));
      const content = stats.isSymbolicLink()
        ? readlinkSync(join(root, name))
        : stats.isFile() && readFileSync(join(root, name), 'latin1');
      return [name, `${stats.mode.toString(8)} ${content}`];
    }),
  );
}

test('A edits foo, B edits bar, the user adds notes.md; reverting A changes only foo', async () => {
  const shop = await openWorkshop({ foo: numbered(3), bar: numbered(3) });
  const set = await shop.work(await shop.agent('A'), edit('foo', 1, 'by A'));
  await shop.work(await shop.agent('B'), edit('bar', 1, 'by B'));
  shop.world.write({ 'notes.md': 'mine' });
  expect(await shop.call('changes.revert', { id: set.id })).toMatchObject({ status: 'done', files: ['foo'] });
  expect(shop.status()).toEqual([' M bar', '?? notes.md']);
  await expect(shop.revert(set.id)).rejects.toThrow('nothing to revert');
});

test('what a command deleted or moved comes back with the permissions that it had', async () => {
  const shop = await openWorkshop({ key: 'a', 'group.sh': 'b', moved: 'c', later: 'd', opened: 'e' });
  const { world } = shop;
  world.write({ untracked: 'f' });
  for (const name of ['key', 'moved', 'untracked', 'opened']) chmodSync(world.path(name), 0o600);
  chmodSync(world.path('group.sh'), 0o750);
  world.git('commit', '-am', 'Run bit');
  const agent = await shop.agent('A');
  await shop.work(agent, { run: 'touch first' });
  chmodSync(world.path('later'), 0o640);
  chmodSync(world.path('opened'), 0o644);
  const before = treeOf(world.folder);
  const set = await shop.work(agent, { run: 'rm key group.sh untracked later opened; mv moved elsewhere' });
  const after = treeOf(world.folder);

  const { revertId } = await shop.revert(set.id);
  expect(treeOf(world.folder)).toEqual(before);
  await shop.call('changes.undo', { revertId });
  expect(treeOf(world.folder)).toEqual(after);
});

test('names, binary files, the run bit, symlinks, renames and deletes come back exactly, and go again on undo', async () => {
  const shop = await openWorkshop({
    'Übung/日本 語.txt': 'ü\n',
    '-rf': 'dash\n',
    ':(glob)*': 'magic\n',
    'line\nbreak': 'odd\n',
    'latin1.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'logo.png': Buffer.from([137, 0, 1, 2]),
    'run.sh': 'echo\n',
    'old/name.ts': numbered(5),
    'becomes-dir': 'file\n',
    'becomes-file/inner': 'inner\n',
    private: 'p\n',
  });
  const { world } = shop;
  symlinkSync('run.sh', world.path('link'));
  world.git('add', 'link');
  world.git('commit', '-m', 'Link');
  chmodSync(world.path('private'), 0o600);
  const before = treeOf(world.folder);
  const commands = [
    'for f in Übung/* ./-rf ./:* line*break latin1.txt private; do echo more >> "$f"; done',
    "printf '\\0\\377' >> logo.png; chmod +x run.sh; ln -sfn logo.png link; ln -s nowhere dangling",
    'mkdir -p new/deep; mv old/name.ts new/deep/; rmdir old',
    'rm becomes-dir; mkdir becomes-dir; echo x > becomes-dir/x; rm -r becomes-file; echo y > becomes-file',
  ];
  const set = await shop.work(await shop.agent('A'), { run: commands.join('; ') });
  const after = treeOf(world.folder);
  const file = (path) => set.files.find((one) => one.path === path);
  expect(file('new/deep/name.ts')).toMatchObject({ renamed: 'old/name.ts', added: 0 });
  expect([file('logo.png').binary, file('run.sh').modes]).toEqual([true, { before: '100644', after: '100755' }]);

  expect(await shop.call('changes.revert', { id: set.id })).toMatchObject({
    status: 'unconfirmed',
    inferred: expect.arrayContaining(['-rf']),
  });
  expect(treeOf(world.folder)).toEqual(after);
  const { revertId } = await shop.revert(set.id);
  expect(treeOf(world.folder)).toEqual(before);
  await shop.call('changes.undo', { revertId });
  expect(treeOf(world.folder)).toEqual(after);
  await expect(shop.call('changes.undo', { revertId })).rejects.toThrow('already been undone');

  await shop.commit(set.id);
  expect(shop.status()).toEqual([]);
});

test('with autocrlf, a one-line edit is a one-line diff and commit, and a revert is byte-exact', async () => {
  const crlf = numbered(9).replaceAll('\n', '\r\n');
  const shop = await openWorkshop({ 'shell.txt': crlf, 'tool.txt': crlf }, { git: false });
  for (const args of [['init'], ['config', 'core.autocrlf', 'true'], ['add', '.'], ['commit', '-m', 'First']])
    shop.world.git(...args);
  const set = await shop.work(
    await shop.agent('A'),
    { run: 'sed -i s/5/five/ shell.txt' },
    { edit: 'tool.txt', from: '5', to: 'five' },
  );
  expect(set).toMatchObject({ added: 2, removed: 2 });
  await shop.commit(set.id);
  expect([shop.world.git('show', '--numstat', '--format='), shop.status()]).toEqual([
    '1\t1\tshell.txt\n1\t1\ttool.txt\n',
    [],
  ]);
  await shop.revert(set.id);
  expect([shop.world.read('shell.txt'), shop.world.read('tool.txt')]).toEqual([crlf, crlf]);
});

test('an edit inside a submodule is recorded, reverted and committed there', async () => {
  const shop = await openWorkshop({ top: 't\n' });
  const { world } = shop;
  const library = join(world.home, 'library');
  writeFiles(library, { 'a.c': numbered(3), 'b.c': numbered(3), '.gitignore': '*.o\n' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Library']]) world.git('-C', library, ...args);
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib');
  world.git('commit', '-m', 'Add the library');
  const set = await shop.work(await shop.agent('A'), edit('lib/a.c', 1, 'tool'), {
    run: 'echo shell >> lib/b.c; touch lib/b.o; echo more >> top',
  });
  expect(filesOf(set)).toEqual(['lib/a.c update declared', 'lib/b.c update inferred', 'top update inferred']);
  const { revertId } = await shop.revert(set.id);
  expect(shop.status()).toEqual([]);
  await shop.call('changes.undo', { revertId });
  expect((await shop.commit(set.id)).commits).toMatchObject([
    { repository: world.path('lib'), files: ['lib/a.c', 'lib/b.c'] },
    { files: ['top'] },
  ]);
  expect(world.git('-C', 'lib', 'status', '--porcelain')).toBe('');
});

test('a conflict is shown, and no byte is written', async () => {
  const shop = await openWorkshop({ a: numbered(3), b: numbered(3) });
  const set = await shop.work(await shop.agent('A'), edit('a', 2, 'by A'), edit('b', 2, 'by A'), {
    write: 'c',
    text: 'new\n',
  });
  shop.world.write({ b: shop.world.read('b').replace('by A', 'by the user'), c: 'new\nmine\n' });
  const before = treeOf(shop.world.folder);
  expect((await shop.revert(set.id)).conflicts).toEqual([
    { path: 'c', reason: expect.stringContaining('changes in it that others made'), excerpt: '' },
    {
      path: 'b',
      reason: 'others have changed the same lines',
      excerpt: '<<<<<<< now, line 2\nby the user\n=======\nline 2\n>>>>>>> wanted\n',
    },
  ]);
  expect(treeOf(shop.world.folder)).toEqual(before);
  expect((await shop.revert(set.id, { fileIds: [set.files[0].id] })).files).toEqual(['a']);
});

test('a write that fails puts back those before it', async () => {
  const shop = await openWorkshop({ a: 'a\n', 'was-file': 'f\n' });
  const set = await shop.work(await shop.agent('A'), {
    run: 'echo more >> a; rm was-file; mkdir was-file; touch was-file/own',
  });
  shop.world.write({ 'was-file/users': 'u' });
  const before = treeOf(shop.world.folder);
  await expect(shop.revert(set.id)).rejects.toThrow('nothing was changed');
  expect(treeOf(shop.world.folder)).toEqual(before);
  expect((await shop.changesOf(set.sessionId)).counts).toMatchObject({ reverted: 0, pending: 3 });
});

test('a revert does not write through a directory that has become a symlink', async () => {
  const shop = await openWorkshop({ 'dir/a': 'a\n' });
  const set = await shop.work(await shop.agent('A'), { run: 'rm -r dir' });
  writeFiles(shop.world.home, { 'elsewhere/x': '' });
  symlinkSync(join(shop.world.home, 'elsewhere'), shop.world.path('dir'));
  expect((await shop.revert(set.id)).conflicts[0].reason).toContain('no longer a directory');
  rmSync(shop.world.path('dir'));
  expect((await shop.revert(set.id)).status).toBe('done');
});

test('one hunk is reverted, and the rest stays pending', async () => {
  const shop = await openWorkshop({ a: numbered(30) });
  const id = await shop.agent('A');
  const {
    files: [file],
  } = await shop.work(id, edit('a', 1, 'first'), edit('a', 15, 'middle'), edit('a', 30, 'last'));
  expect(await shop.call('changes.hunks', { fileId: file.id })).toHaveLength(3);
  const hunk = { fileIds: [file.id], hunk: { index: 1, version: file.version } };
  const { revertId } = await shop.revert(id, hunk);
  expect(shop.world.read('a').match(/^[a-z]+$/gm)).toEqual(['first', 'last']);
  await expect(shop.revert(id, hunk)).rejects.toThrow('out of date');
  await shop.commit(id);
  await shop.call('changes.undo', { revertId });
  expect(shop.world.git('diff', '-U0')).toContain('-line 15\n+middle');
  await shop.commit(id);
  expect(shop.status()).toEqual([]);
});

test('neither a running turn nor a file that one holds is reverted', async () => {
  const shop = await openWorkshop({ a: numbered(20) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await shop.work(a, edit('a', 1, 'by A'));
  await shop.send(b, [edit('a', 20, 'by B'), forever]);
  await shop.until(() => shop.board().changeSets.length === 2);
  await expect(shop.revert(b)).rejects.toThrow('still running');
  await expect(shop.revert(a)).rejects.toThrow('a is held by "B"');
});

test('the agent is told of a revert on its next turn, once', async () => {
  const shop = await openWorkshop();
  const { model } = shop.world;
  const id = await shop.agent('A', { provider: 'claude' });
  model.on('write it', { calls: [{ write: shop.world.path('a.txt'), text: 'a' }] });
  await shop.turn(id, 'write it');
  await shop.revert(id);
  for (const text of ['second', 'third']) await shop.turn(id, text);
  expect(model.requests.at(-1).raw.match(/reverted changes that you made to a\.txt/g)).toHaveLength(1);
});

test("agents' and the user's interleaved edits, reverted in any order, lose no line of another author", async () => {
  const shop = await openWorkshop();
  const agents = [await shop.agent('A'), await shop.agent('B'), await shop.agent('C')];
  const change = fc.record({
    author: fc.nat(3),
    file: fc.nat(1),
    at: fc.nat(40),
    kind: fc.constantFrom('insert', 'insert', 'replace', 'delete'),
    shell: fc.boolean(),
  });
  let run = 0;
  let reverts = 0;
  const property = fc.asyncProperty(
    fc.array(change, { minLength: 4, maxLength: 8 }),
    fc.array(fc.nat(), { minLength: 2, maxLength: 6 }),
    async (changes, picks) => {
      const names = [0, 1].map((index) => `run${++run}-${index}`);
      for (const name of names) shop.world.write({ [name]: numbered(12).replaceAll('line', name) });
      const linesOf = (name) => shop.world.read(name).split('\n').slice(0, -1);
      const turns = [];
      for (const [index, { author, file, at, kind, shell }] of changes.entries()) {
        const name = names[file];
        const [lines, from] = [linesOf(name), shop.world.read(name)];
        const added = kind === 'delete' ? [] : [`change ${index}`];
        const removed = lines.splice(at % lines.length, kind === 'insert' ? 0 : 1, ...added);
        const to = `${lines.join('\n')}\n`;
        if (author === 3) shop.world.write({ [name]: to });
        else
          turns.push({
            name,
            added,
            removed,
            set: await shop.work(
              agents[author],
              shell ? { run: `printf '${to}' > ${name}` } : { edit: name, from, to },
            ),
          });
      }
      for (const pick of picks) {
        const [turn] = turns.splice(pick % (turns.length || 1), 1);
        if (!turn) break;
        const before = names.map(linesOf);
        const { status } = await shop.revert(turn.set.id);
        const others = (lines) => lines.filter((line) => !turn.added.includes(line) && !turn.removed.includes(line));
        const after = names.map(linesOf);
        expect(after.map(others)).toEqual(before.map(others));
        if (status !== 'done') expect(after).toEqual(before);
        else
          expect([...turn.added, ...turn.removed].filter((line) => linesOf(turn.name).includes(line))).toEqual(
            turn.removed,
          );
        if (status === 'done') reverts++;
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 12, endOnFailure: true });
  expect(reverts).toBeGreaterThan(15);
}, 240_000);
