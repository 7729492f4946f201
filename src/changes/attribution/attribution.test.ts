import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { worldForTest } from '../../../tests/support/deck.ts';
import { forever } from '../../../tests/support/steps.ts';
import { filesOf, held, numbered, openWorkshop } from '../../../tests/support/workshop.ts';

test.each(['a repository', 'a repository with no commit', 'a plain folder', 'a subfolder'])(
  'declared and shell changes are recorded and reverted in %s',
  async (place) => {
    const files = {
      'app/a.txt': 'a\n',
      'app/gone.txt': 'gone\n',
      'app/.gitignore': '*.log\n',
      '.gitignore': 'built\n',
    };
    const shop = await openWorkshop(files, { git: place === 'a repository' || place === 'a subfolder' });
    if (place === 'a repository with no commit') shop.world.git('init');
    await shop.call('folder.add', { path: shop.world.path('app') });
    await shop.call('rule.add', { folder: 'app', grant: { kind: 'all_commands' } });
    const at = place === 'a subfolder' ? '' : 'app/';
    const id = await shop.agent('A', { folder: at ? 'shop' : 'app' });
    const set = await shop.work(
      id,
      { write: `${at}declared.log`, text: 'x\n' },
      { run: `cd ./${at} && echo b >> a.txt && rm gone.txt && echo n > new.txt && touch shell.log built` },
    );
    expect(filesOf(set)).toEqual([
      `${at}a.txt update inferred`,
      `${at}declared.log add declared`,
      `${at}gone.txt delete inferred`,
      `${at}new.txt add inferred`,
    ]);
    expect(set).toMatchObject({ added: 3, removed: 1, open: false, problems: [] });
    await shop.revert(set.id);
    expect(readdirSync(shop.world.path('app')).sort()).toEqual([
      '.gitignore',
      'a.txt',
      'built',
      'gone.txt',
      'shell.log',
    ]);
    expect(shop.world.read('app/a.txt')).toBe('a\n');
  },
);

test("checkpoints leave the user's git directory alone, and outlast its rewriting", async () => {
  const shop = await openWorkshop({ a: 'first\n', b: 'untouched\n' });
  const { world } = shop;
  const fingerprint = () =>
    readdirSync(world.path('.git'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(
        ({ parentPath, name }) =>
          name +
          createHash('sha1')
            .update(readFileSync(join(parentPath, name)))
            .digest('hex'),
      );
  const before = fingerprint();
  const id = await shop.agent('A');
  const set = await shop.work(id, { run: 'echo second > a' });
  expect(fingerprint()).toEqual(before);

  await shop.close();
  const again = await openWorkshop({}, { git: false, world });
  rmSync(world.path('b'));
  for (const args of [
    ['commit', '-a', '--amend', '-m', 'Rewritten'],
    ['reflog', 'expire', '--expire=now', '--all'],
    ['gc', '--prune=now'],
  ])
    world.git(...args);
  await again.revert(set.id);
  expect(world.read('a')).toBe('first\n');
  expect(atob((await again.call('changes.recover', { id: set.id, path: 'b' })).base64)).toBe('untouched\n');
});

test('a first checkpoint does not hash what the repository has', async () => {
  const shop = await openWorkshop({}, { git: false });
  const { world } = shop;
  const names = Array.from({ length: 30 }, (_, index) => `f${index}`);
  world.write(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) world.git(...args);
  // As in any repository that was not made this second.
  utimesSync(world.path('.git/index'), new Date(Date.now() + 5000), new Date(Date.now() + 5000));
  await shop.work(await shop.agent('A'), { run: 'echo more >> f1' });
  const [gitDir] = readdirSync(join(world.dataDir, 'checkpoints'));
  const loose = world.git('--git-dir', join(world.dataDir, 'checkpoints', gitDir), 'count-objects');
  expect(loose).toMatch(/^3 objects/);
});

test("what the user changes outside a tool call is no agent's, also between two edits of one file", async () => {
  const shop = await openWorkshop({ a: numbered(20) });
  const id = await shop.agent('A');
  const message = await shop.send(id, [
    { edit: 'a', from: 'line 1\n', to: 'one\n' },
    { run: 'touch x' },
    { ask: 'Go on?' },
    { edit: 'a', from: 'line 20', to: 'twenty' },
    { run: 'touch y' },
  ]);
  const question = await shop.nextApproval(id);
  expect(
    await shop.until(() => shop.board().changeSets[0]?.counts.files === 2 && shop.board().changeSets[0]),
  ).toMatchObject({ open: true, sessionId: id });
  shop.world.write({ 'notes.md': 'mine\n', a: shop.world.read('a').replace('line 10', 'ten') });
  await shop.call('approval.allow', { id: question.id, answers: [['yes']] });
  await shop.result(message);
  expect(filesOf(await shop.changesOf(id))).toEqual([
    'a update declared',
    'a update declared',
    'x add inferred',
    'y add inferred',
  ]);
  await shop.revert(id);
  expect([shop.world.read('a'), shop.world.read('notes.md')]).toEqual([
    numbered(20).replace('line 10', 'ten'),
    'mine\n',
  ]);
});

test("a command's changes leave out the declared writes and read-only commands of others", async () => {
  const shop = await openWorkshop({ shared: numbered(20) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  const message = await shop.send(a, [held("sed -i 's/^line 1$/by A/' shared; touch a", 'go')]);
  await shop.started(a);
  const ofB = await shop.work(
    b,
    { run: 'cat shared' },
    { edit: 'shared', from: 'line 20', to: 'by B' },
    { write: 'b', text: 'b' },
  );
  shop.release('go');
  await shop.result(message);
  expect(filesOf(ofB)).toEqual(['b add declared', 'shared update declared']);
  expect(filesOf(await shop.changesOf(a))).toEqual(['a add inferred', 'shared update inferred']);
  await shop.revert(a);
  expect(shop.world.read('shared')).toBe(numbered(20).replace('line 20', 'by B'));
});

async function overlapping(folderOfB = 'shop') {
  const shop = await openWorkshop({ 'sub/keep': '' });
  await shop.call('folder.add', { path: shop.world.path('sub') });
  await shop.call('rule.add', { folder: 'sub', grant: { kind: 'all_commands' } });
  const [a, b] = [await shop.agent('A'), await shop.agent('B', { folder: folderOfB })];
  const message = await shop.send(a, [held('touch sub/alone', 'go')]);
  await shop.started(a);
  await shop.work(b, { run: `cd ${shop.world.path('sub')}; echo 1 > one; echo 2 > two` });
  shop.release('go');
  await shop.result(message);
  return { shop, a, b };
}

test('where commands overlapped, files are uncertain on both, and neither reverted nor committed until claimed', async () => {
  const { shop, a, b } = await overlapping();
  const [ofA, ofB] = [await shop.changesOf(a), await shop.changesOf(b)];
  expect(filesOf(ofA)).toEqual(['sub/alone add inferred', 'sub/one add uncertain', 'sub/two add uncertain']);
  expect(ofB.files).toMatchObject([
    { attribution: 'uncertain', rivals: [a] },
    { attribution: 'uncertain', rivals: [a] },
  ]);
  await expect(shop.commit(b)).rejects.toThrow('claim it first');
  expect(await shop.revert(a)).toMatchObject({
    files: ['sub/alone'],
    skipped: [{ path: 'sub/one' }, { path: 'sub/two' }],
  });

  await shop.call('changes.claim', { fileIds: [ofB.files[0].id], own: true });
  await shop.turn(a, [{ call: 'changes_claim', input: { notMine: ['sub/two'] } }]);
  expect(filesOf(await shop.changesOf(b))).toEqual(['sub/one add inferred', 'sub/two add uncertain']);
  await shop.turn(b, [{ call: 'changes_claim', input: { mine: ['./sub/two'] } }]);
  expect(filesOf(await shop.changesOf(a))).toEqual(['sub/alone add inferred']);
  expect((await shop.commit(b)).commits[0].files).toEqual(['sub/one', 'sub/two']);
});

test('commands in nested folders overlap too', async () => {
  const { shop, a, b } = await overlapping('sub');
  expect(filesOf(await shop.changesOf(a))).toEqual([
    'sub/alone add inferred',
    'sub/one add uncertain',
    'sub/two add uncertain',
  ]);
  expect(filesOf(await shop.changesOf(b))).toEqual(['one add uncertain', 'two add uncertain']);
});

test("an agent's tools are not the user's, nor the other way round", async () => {
  const shop = await openWorkshop();
  const id = await shop.agent('A');
  await shop.call('rule.add', { folder: 'shop', grant: { kind: 'tool', name: 'mcp__crewdeck__approval.list' } });
  await shop.turn(id, [{ call: 'approval.list' }]);
  expect((await shop.items(id))[1]).toMatchObject({
    status: 'failed',
    output: 'approval.list is not for this agent to call.',
  });
  await expect(shop.call('changes_claim', {})).rejects.toMatchObject({ code: 'forbidden' });
});

test('a same-size edit with its mtime put back is found', async () => {
  const shop = await openWorkshop({ a: 'aaaa\n' }, { git: false });
  const backdate = 'touch -d 2020-01-01 a';
  const id = await shop.agent('A');
  const set = await shop.work(
    id,
    { run: `git init -q; ${backdate}` },
    { run: `echo bbbb > a; ${backdate}` },
    { run: `echo cccc > a; ${backdate}` },
  );
  expect((await shop.call('changes.diff', { id: set.id })).diff).toContain('-aaaa\n+cccc\n');
});

test('a file that git is told to assume unchanged, or that is tracked but ignored, is watched all the same', async () => {
  const shop = await openWorkshop({ assumed: 'a\n', skipped: 's\n', 'tracked.log': 'l\r\n' });
  shop.world.write({ '.gitignore': '*.log\n' });
  shop.world.git('update-index', '--assume-unchanged', 'assumed');
  shop.world.git('update-index', '--skip-worktree', 'skipped');
  const set = await shop.work(await shop.agent('A'), {
    run: 'for f in assumed skipped tracked.log; do echo more >> $f; done',
  });
  expect(set.files.map(({ path, added }) => [path, added])).toEqual([
    ['assumed', 1],
    ['skipped', 1],
    ['tracked.log', 1],
  ]);
});

test('a file that a changed ignore rule brings into view is not taken for new', async () => {
  const shop = await openWorkshop({ '.gitignore': '.env\n', '.env': 'SECRET=1\n' });
  const id = await shop.agent('A');
  await shop.work(id, { run: 'sleep 0.05' });
  expect(filesOf(await shop.work(id, { run: ': > .gitignore; touch new' }))).toEqual([
    '.gitignore update inferred',
    'new add inferred',
  ]);
});

test('a file over the size limit is left out, and the ChangeSet says so', async () => {
  const shop = await openWorkshop({ 'was-big': Buffer.alloc(11 * 2 ** 20) });
  const set = await shop.work(await shop.agent('A'), { run: 'head -c 11000000 /dev/zero > big; echo small > was-big' });
  expect(set.files).toEqual([]);
  expect(set.problems.map(({ text }) => text).sort()).toEqual(
    ['big', 'was-big'].map((name) => `${name} changed and is left out: it is over 10 MiB.`),
  );
});

test('a failed checkpoint is an error on the ChangeSet, never "no changes"', async () => {
  const shop = await openWorkshop({ a: 'a' });
  const id = await shop.agent('A');
  await shop.work(id, { run: 'touch warm' });
  const [gitDir] = readdirSync(join(shop.world.dataDir, 'checkpoints'));
  mkdirSync(join(shop.world.dataDir, 'checkpoints', gitDir, 'index.lock'));
  const set = await shop.work(id, { run: 'touch unseen' });
  expect(set).toMatchObject({
    files: [],
    problems: [{ type: 'error', text: expect.stringContaining('could not be checkpointed') }],
  });
});

test('a scan that fails once is tried again', async () => {
  const world = await worldForTest();
  const git = execFileSync('sh', ['-c', 'command -v git'], { env: world.env, encoding: 'utf8' }).trim();
  const flaky = `#!/bin/sh\ncase "$*" in *write-tree*) rm ~/flaky 2>/dev/null && exit 128;; esac\nexec ${git} "$@"\n`;
  writeFileSync(join(world.home, 'git'), flaky, { mode: 0o755 });
  const shop = await openWorkshop(
    { a: 'a' },
    { world, env: { ...world.env, PATH: `${world.home}:${world.env.PATH}` } },
  );
  const set = await shop.work(await shop.agent('A'), { run: 'echo b > a; touch new ~/flaky' });
  expect([filesOf(set), set.problems]).toEqual([['a update inferred', 'new add inferred'], []]);
  expect(shop.exists('../flaky')).toBe(false);
});

test('a stopped command keeps what it had changed', async () => {
  const shop = await openWorkshop();
  const id = await shop.agent('A');
  await shop.send(id, [held('touch half', 'never'), forever]);
  await shop.started(id);
  await shop.call('session.stop', { id });
  await shop.until(() => shop.board().changeSets[0]?.open === false);
  expect(filesOf(await shop.changesOf(id))).toEqual(['half add inferred']);
});

test('retention drops old ChangeSets with their contents, and says what is kept', async () => {
  const clock = fakeClock();
  const shop = await openWorkshop({ keep: 'k' }, { clock });
  const [old, recent] = [await shop.agent('old'), await shop.agent('recent')];
  await shop.work(old, { write: 'old', text: 'o'.repeat(2_000_000) });
  await shop.revert(old);
  expect((await shop.call('changes.storage', {})).bytes).toBeGreaterThan(2_000_000);
  clock.advance(31 * 24 * 3_600_000);
  const set = await shop.work(recent, { run: 'echo new > new' });
  await shop.until(() => shop.board().changeSets.length === 1);
  const kept = await shop.call('changes.storage', {});
  expect([kept.changeSets, kept.oldestAt, kept.bytes < 1_000_000]).toEqual([1, clock.now(), true]);
  expect(atob((await shop.call('changes.recover', { id: set.id, path: 'keep' })).base64)).toBe('k');
});
