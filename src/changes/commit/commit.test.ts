import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { numbered, openWorkshop } from '../../../tests/support/workshop.ts';

const edit = (path, line, to) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });
const changedLines = (diff) => diff.match(/^\+(?!\+).*/gm) ?? [];

function program(world, name, script) {
  world.write({ [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(world.path(name), 0o755);
}

test("a commit has only the agent's hunks, and the user's staged and unstaged work stays as it was", async () => {
  const shop = await openWorkshop({ a: numbered(40), other: 'o\n', '.gitignore': '.env\n' });
  const { world } = shop;
  const byUser = (line, to) => world.write({ a: world.read('a').replace(`line ${line}\n`, `${to}\n`) });
  byUser(10, 'staged');
  world.write({ other: 'staged too\n' });
  world.git('add', 'a', 'other');
  byUser(20, 'unstaged');
  const [a, b] = [await shop.agent('api'), await shop.agent('web')];
  await shop.work(a, edit('a', 1, 'by A'), { write: 'new', text: 'new\n' }, { write: '.env', text: 'KEY=1' });
  await shop.work(b, edit('a', 30, 'by B'));
  await shop.work(a, edit('a', 40, 'by A again'));
  const onDisk = world.read('a');

  expect(await shop.commit(a, { message: '# Add things\n\nWith a body.' })).toMatchObject({
    commits: [{ branch: 'main', files: ['a', 'new'] }],
    skipped: [{ path: '.env', reason: 'git ignores it' }],
  });
  expect(world.git('log', '-1', '--format=%an|%cn|%B')).toBe(
    'api (scripted)|Test User|# Add things\n\nWith a body.\n\n',
  );
  expect(changedLines(world.git('show'))).toEqual(['+by A', '+by A again', '+new']);
  expect(changedLines(world.git('diff', '--cached'))).toEqual(['+staged', '+staged too']);
  expect(changedLines(world.git('diff'))).toEqual(['+unstaged', '+by B']);
  expect([world.read('a'), shop.status()]).toEqual([onDisk, ['MM a', 'M  other']]);
  expect((await shop.changesOf(a)).files[0].commit).toBe(world.git('rev-parse', 'HEAD').trim());
});

test('two agents that appended to one file are committed in either order', async () => {
  const shop = await openWorkshop({ list: 'first\n' });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await shop.work(a, { run: 'echo by A >> list' });
  await shop.work(b, { run: 'echo by B >> list' });
  await shop.commit(b);
  expect(shop.world.git('show', 'HEAD:list')).toBe('first\nby B\n');
  await shop.commit(a);
  expect(shop.status()).toEqual([]);
});

test('a change that builds on uncommitted work, or clashes with what is staged, is a conflict', async () => {
  const shop = await openWorkshop({ a: numbered(3) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await shop.work(a, { write: 'new', text: numbered(3) }, edit('a', 1, 'by A'));
  await shop.work(b, edit('new', 1, 'by B'));
  expect((await shop.commit(b)).conflicts).toMatchObject([
    { path: 'new', reason: 'the file itself is not committed yet' },
  ]);
  shop.world.write({ a: shop.world.read('a').replace('by A', 'by the user') });
  shop.world.git('add', 'a');
  expect((await shop.commit(a)).conflicts).toMatchObject([
    { path: 'a', reason: expect.stringContaining('you have staged') },
  ]);
  expect(shop.world.git('rev-list', '--count', 'HEAD')).toBe('1\n');
});

test('the first commit of a repository, from a subfolder, takes its message from the prompt', async () => {
  const shop = await openWorkshop({ 'app/users': 'u' }, { git: false });
  const { world } = shop;
  world.git('init');
  await shop.call('folder.add', { path: world.path('app') });
  await shop.call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
  world.write({ '../scenes.json': JSON.stringify([{ steps: [{ write: 'a', text: 'a' }] }]) });
  const id = await shop.agent('A', { folder: 'app' });
  await shop.turn(id, 'Add the first file.');
  expect(await shop.call('changes.draftCommit', { id })).toEqual({
    message: 'Add the first file',
    branch: 'main',
    files: ['a'],
    skipped: [],
  });
  await shop.commit(id);
  expect([world.git('log', '--format=%s', '--name-only'), shop.status()]).toEqual([
    'Add the first file\n\napp/a\n',
    ['?? app/users'],
  ]);
});

test('hooks and signing apply, and a failing hook leaves it uncommitted with its output', async () => {
  const shop = await openWorkshop({ staged: 's' });
  const { world } = shop;
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(world.home, 'key')]);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', join(world.home, 'key')],
    ['commit.gpgSign', 'true'],
  ])
    world.git('config', ...setting);
  program(
    world,
    '.git/hooks/pre-commit',
    'echo "lint failed in $(git diff --cached --name-only -- \'*.js\')"; test -e ~/mended',
  );
  program(world, '.git/hooks/commit-msg', 'echo "Reviewed: yes" >> "$1"');
  const { id } = await shop.work(await shop.agent('A'), { write: 'a.js', text: 'a' });
  expect(await shop.commit(id)).toEqual({ status: 'failed', output: 'lint failed in a.js', commits: [] });
  expect(shop.status()).toEqual(['?? a.js']);
  shop.release('mended');
  await shop.commit(id);
  expect(world.git('cat-file', 'commit', 'HEAD')).toMatch(/BEGIN SSH SIGNATURE[\s\S]*Reviewed: yes/);
});

test('a stale index.lock and a merge in progress stop a commit, but neither a checkpoint nor a revert', async () => {
  const shop = await openWorkshop({ a: 'a\n', both: 'base\n' });
  const { world } = shop;
  for (const [branch, text] of [
    ['side', 'side\n'],
    ['main', 'main\n'],
  ]) {
    world.git('switch', '-q', ...(branch === 'side' ? ['-c'] : []), branch);
    world.write({ both: text });
    world.git('commit', '-am', branch);
  }
  expect(() => world.git('merge', 'side')).toThrow();
  world.write({ '.git/index.lock': '' });
  const conflicted = world.read('both');
  const id = await shop.agent('A');
  await shop.work(id, { run: 'echo more >> a; echo resolved > both' });
  await expect(shop.commit(id)).rejects.toThrow('A merge is in progress');
  await shop.revert(id);
  expect([world.read('a'), world.read('both')]).toEqual(['a\n', conflicted]);

  rmSync(world.path('.git/index.lock'));
  world.git('merge', '--abort');
  world.write({ '.git/index.lock': '' });
  await shop.work(id, { write: 'b', text: 'b' });
  await expect(shop.commit(id)).rejects.toThrow('index.lock exists');
  expect(shop.exists('.git/index.lock')).toBe(true);
});

test('a commit that somebody else makes meanwhile is never taken back', async () => {
  const world = await worldForTest();
  // A git that lets the user commit just before the hub's first `git commit`.
  program(
    world,
    '../bin/git',
    `case "$*" in *--file=-*) [ -e ~/raced ] || { touch ~/raced users; (unset GIT_INDEX_FILE GIT_AUTHOR_EMAIL; /usr/bin/git add users; /usr/bin/git commit -qm "The user's"); } ;; esac; exec /usr/bin/git "$@"`,
  );
  const shop = await openWorkshop({}, { world, env: { ...world.env, PATH: `${world.home}/bin:${world.env.PATH}` } });
  await shop.commit((await shop.work(await shop.agent('A'), { write: 'a', text: 'a' })).id, { message: "The agent's" });
  expect(world.git('log', '--format=%s', '--name-status')).toBe("The agent's\n\nA\ta\nThe user's\n\nA\tusers\nFirst\n");
  expect(shop.status()).toEqual([]);
});

test('changes that the user committed by hand show as committed', async () => {
  const shop = await openWorkshop({ a: numbered(3), b: numbered(3) });
  const id = await shop.agent('A');
  await shop.work(id, edit('a', 1, 'kept'), edit('b', 1, 'thrown away'));
  shop.world.git('restore', 'b');
  shop.world.git('commit', '-am', 'By hand');
  expect((await shop.changesOf(id)).files.map(({ commit }) => !!commit)).toEqual([true, false]);
});

test('a reset makes pending again what it leaves in the folder; an amendment or another branch does not', async () => {
  const shop = await openWorkshop({ a: numbered(3), b: numbered(3) });
  const { git, write, read } = shop.world;
  const id = await shop.agent('A');
  const set = await shop.work(id, edit('a', 1, 'one'), edit('b', 1, 'two'), { write: 'new', text: 'n' });
  const committed = async () => (await shop.changesOf(id)).files.map(({ commit }) => !!commit);
  await shop.call('changes.commit', { id: set.id });

  git('switch', '-c', 'other', 'HEAD~');
  write({ a: `${read('a')}mine\n` });
  expect(await committed()).toEqual([true, true, true]);
  git('switch', '--force', 'main');
  git('commit', '--amend', '-m', 'Reworded');
  write({ a: `${read('a')}mine\n` });
  expect(await committed()).toEqual([true, true, true]);

  for (const how of ['--mixed', '--soft']) {
    git('reset', how, 'HEAD~');
    expect(await committed()).toEqual([false, false, false]);
    expect(await shop.call('changes.commit', { id: set.id })).toMatchObject({
      commits: [{ files: ['a', 'b', 'new'] }],
    });
    expect(shop.status()).toEqual([' M a']);
  }
  expect(await committed()).toEqual([true, true, true]);

  git('reset', '--hard', 'HEAD~');
  await shop.work(id, edit('a', 3, 'later'));
  await shop.call('changes.summaries', {});
  await shop.call('changes.commit', { id });
  expect([git('show', 'HEAD:a'), shop.status()]).toEqual([read('a'), []]);
});

test('a folder can commit each turn; its hooks then run in the sandbox, and a failure is on the ChangeSet', async () => {
  const shop = await openWorkshop();
  const { world } = shop;
  await shop.call('folder.update', { folder: 'shop', autoCommit: true });
  mkdirSync(world.path('.claude'));
  const reach =
    'touch ~/escaped; echo {} > .claude/settings.json; cat ~/.crewdeck/hub.json; echo "key=$ANTHROPIC_API_KEY."; git diff --cached --name-only';
  program(world, '.git/hooks/pre-commit', `${reach}; ! git diff --cached --name-only | grep -q bad`);
  const id = await shop.agent('A');
  expect((await shop.work(id, { write: 'good', text: 'g' })).counts).toMatchObject({ committed: 1, pending: 0 });
  const { counts, problems } = await shop.work(id, { write: 'bad', text: 'b' });
  expect([counts.pending, shop.status()]).toEqual([1, ['?? bad']]);
  expect(shop.exists('.claude/settings.json')).toBe(false);
  expect(problems).toEqual([{ type: 'commit_failed', text: expect.stringContaining('key=.\nbad') }]);
  expect([problems[0].text.includes(shop.hub.token), existsSync(join(world.home, 'escaped'))]).toEqual([false, false]);
});

test('nothing is pushed unasked; with gh, the commit goes to a new branch and a pull request', async () => {
  const world = await worldForTest();
  const shop = await openWorkshop({}, { world, env: { ...world.env, PATH: `${world.home}/bin:${world.env.PATH}` } });
  const remote = join(world.home, 'remote.git');
  for (const args of [
    ['init', '--bare', remote],
    ['remote', 'add', 'origin', remote],
    ['push', '-u', 'origin', 'main'],
  ])
    world.git(...args);
  await shop.commit((await shop.work(await shop.agent('A'), { write: 'a', text: 'a' })).id, { message: 'Add a' });
  const branches = () => world.git('-C', remote, 'for-each-ref', '--format=%(refname:short) %(subject)');
  expect(branches()).toBe('main First\n');

  // GitHub is out of a test's reach, so this stands in for gh and records how it is called.
  program(
    world,
    '../bin/gh',
    '[ "$1" = --version ] || { printf "%s\\n" "$@" > ~/gh-call; cat >> ~/gh-call; echo https://github.example/shop/pull/1; }',
  );
  expect(await shop.call('changes.draftPublish', { folder: 'shop' })).toMatchObject({
    obstacle: null,
    branch: 'crewdeck/add-a',
    commits: [{ subject: 'Add a' }],
  });
  const publish = (branch) => shop.call('changes.publish', { folder: 'shop', branch, title: '--Add a', body: 'Why.' });
  await expect(publish('main')).rejects.toThrow('already has a branch');
  await expect(publish('a b')).rejects.toMatchObject({ field: 'branch' });
  expect(await publish('add-a')).toEqual({ url: 'https://github.example/shop/pull/1' });
  expect(branches()).toBe('add-a Add a\nmain First\n');
  expect(readFileSync(join(world.home, 'gh-call'), 'utf8')).toBe(
    'pr\ncreate\n--head=add-a\n--title=--Add a\n--body-file=-\nWhy.',
  );
});
