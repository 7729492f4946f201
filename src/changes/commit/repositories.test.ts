import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { filesOf, numbered, openWorkshop } from '../../../tests/support/workshop.ts';

const edit = (path, line, to) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });
const commitAll = 'git add .; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -m First';
const cloned = (options) =>
  `git init; ${commitAll}; git commit --allow-empty -m Second; git config uploadpack.allowFilter true
   mkdir ../origin; mv .git ../origin; rm -r ./*; git clone ${options} file://$HOME/origin .`;

/** A workshop whose folder is made a repository by `setup`. */
async function shopAfter(setup, files) {
  const shop = await openWorkshop(files, { git: false });
  const { folder, env } = shop.world;
  const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: folder, env, stdio: 'pipe' });
  sh(setup);
  return { ...shop, sh };
}

function hook({ world }, name, script) {
  world.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(world.path(`.git/hooks/${name}`), 0o755);
}

test.each(
  Object.entries({
    'a linked worktree': `git init; ${commitAll}; mkdir ../main; mv .git ../main; rm -r ./*; git -C ../main worktree add ../shop`,
    'a sparse, partial clone': `${cloned('--filter=blob:none --sparse')}; git sparse-checkout set --sparse-index src`,
    'a shallow clone': cloned('--depth=1'),
    'SHA-256': `git init --object-format=sha256; ${commitAll}`,
    'a split index': `git init; git config core.splitIndex true; ${commitAll}`,
    'a detached HEAD': `git init; ${commitAll}; git switch --detach`,
    'a filter that keeps sizes': `git init; echo 'src/* filter=swap' > .git/info/attributes
      git config filter.swap.clean 'tr ln nl'; git config filter.swap.smudge 'tr ln nl'; ${commitAll}`,
    'eol=crlf': `git init; echo 'src/* text eol=crlf' > .git/info/attributes; sed -i 's/$/\\r/' src/*; ${commitAll}`,
    'core.fileMode=false': `git init; git config core.fileMode false; chmod +x src/*; ${commitAll}`,
  }),
)('with %s, a turn is reverted exactly and committed alone', async (_, setup) => {
  const files = { 'src/a': numbered(20), 'src/gone': 'line\n', 'src/users': 'u\n', 'docs/far': 'f\n' };
  // An index that is newer than its files is trusted, as in any repository that was not made this second.
  const shop = await shopAfter(`${setup}; touch -d '5 seconds' "$(git rev-parse --git-path index)"`, files);
  const { world } = shop;
  shop.sh('sed -i s/u/staged/ src/users; git add src/users; touch -d "5 seconds" "$(git rev-parse --git-path index)"');
  const contents = () => ['src/a', 'src/gone'].map((name) => readFileSync(world.path(name), 'latin1'));
  const before = contents();
  const set = await shop.work(await shop.agent('A'), { run: 'sed -i s/15/XV/ src/a; rm src/gone; echo n > src/new' });
  expect([set.added, set.removed, set.problems]).toEqual([2, 2, []]);
  const { revertId } = await shop.revert(set.id);
  expect([contents(), shop.status()]).toEqual([before, ['M  src/users']]);
  await shop.call('changes.undo', { revertId });
  expect(await shop.commit(set.id)).toMatchObject({ status: 'done' });
  expect([world.git('show', '--numstat', '--format='), shop.status()]).toEqual([
    '1\t1\tsrc/a\n0\t1\tsrc/gone\n1\t0\tsrc/new\n',
    ['M  src/users'],
  ]);
});

test('UTF-16 and mixed line endings are reverted exactly, and committed as git would store them', async () => {
  const wide = (text) => Buffer.from(text, 'utf16le');
  const shop = await openWorkshop({
    '.gitattributes': 'told working-tree-encoding=UTF-16LE\n',
    told: wide('a\nb\n'),
    untold: wide('a\nb\n'),
    mixed: 'a\r\nb\nc\rd',
  });
  const set = await shop.work(await shop.agent('A'), { run: 'sed -i s/b/B/ told untold mixed' });
  await shop.commit(set.id);
  expect([shop.world.git('show', 'HEAD:told', 'HEAD:mixed'), shop.status()]).toEqual(['a\nB\na\r\nB\nc\rd', []]);
  await shop.revert(set.id);
  expect(shop.world.git('diff', 'HEAD~')).toBe('');
});

test("without a user.name, git's own advice is shown and nothing is committed", async () => {
  const shop = await openWorkshop();
  shop.world.write({ '../.gitconfig': '[user]\nuseConfigOnly = true\n' });
  const { id } = await shop.work(await shop.agent('A'), { write: 'a', text: 'a' });
  expect(await shop.commit(id)).toMatchObject({ status: 'failed', output: expect.stringContaining('user.name') });
  expect(shop.status()).toEqual(['?? a']);
});

test('a folder that holds the data folder and two repositories commits to each', async () => {
  const shop = await shopAfter(`for r in one two; do (cd $r; git init; ${commitAll}); done`, {
    'one/a': 'a\n',
    'two/a': 'a\n',
  });
  await shop.call('folder.add', { path: shop.world.home });
  await shop.call('rule.add', { folder: 'home', grant: { kind: 'all_commands' } });
  const set = await shop.work(await shop.agent('A', { folder: 'home' }), {
    run: 'cd shop; echo b | tee -a one/a two/a loose',
  });
  expect(await shop.commit(set.id)).toMatchObject({
    commits: [{ files: ['shop/one/a'] }, { files: ['shop/two/a'] }],
    skipped: [{ path: 'shop/loose' }],
  });
});

test("a hook may format what is committed, but not sweep in anybody else's work", async () => {
  const shop = await openWorkshop({ a: numbered(20), b: numbered(3) });
  const { world } = shop;
  hook(shop, 'pre-commit', 'for f in $(git diff --cached --name-only); do sed -i s/ugly/neat/ $f; git add $f; done');
  const id = await shop.agent('A');
  await shop.commit((await shop.work(id, edit('b', 1, 'ugly'))).id);
  expect([world.git('show', 'HEAD:b'), shop.status()]).toEqual(['neat\nline 2\nline 3\n', []]);

  const head = world.git('rev-parse', 'HEAD');
  world.write({ a: world.read('a').replace('line 20', 'private') });
  const set = await shop.work(id, edit('a', 1, 'by A'));
  expect(await shop.commit(set.id)).toMatchObject({ status: 'failed', output: expect.stringContaining('work in a.') });
  hook(shop, 'pre-commit', 'git add notes');
  world.write({ notes: 'mine' });
  expect((await shop.commit(set.id)).output).toContain('work in notes.');
  expect([world.git('rev-parse', 'HEAD'), shop.status()]).toEqual([head, [' M a', '?? notes']]);

  // As lint-staged does: what is not staged is put aside meanwhile.
  const aside = 'git diff -U0 > ~/aside; git checkout -- a';
  hook(shop, 'pre-commit', `${aside}; sed -i s/by/By/ a; git add a; git apply --unidiff-zero ~/aside`);
  await shop.commit(set.id);
  expect([world.git('show', 'HEAD:a'), shop.status()]).toEqual([
    numbered(20).replace('line 1\n', 'By A\n'),
    [' M a', '?? notes'],
  ]);
});

test('what the agent itself staged on the way, or the user meant to add, does not stop its commit', async () => {
  const shop = await openWorkshop({ a: numbered(3), old: numbered(4) });
  const set = await shop.work(
    await shop.agent('A'),
    { run: 'git mv old new; echo more >> new; echo draft | tee -a a fresh; git add a fresh; echo i > intended' },
    { edit: 'a', from: 'draft', to: 'final' },
    { edit: 'fresh', from: 'draft', to: 'final' },
  );
  shop.world.git('add', '-N', 'intended');
  expect(await shop.commit(set.id)).toMatchObject({ status: 'done' });
  expect(shop.status()).toEqual([]);
});

test.each(['add', 'commit'])("a change that the user's own git %s has taken is not made twice", async (verb) => {
  const block = (name) => `${name}() {\n}\n\n`;
  const shop = await openWorkshop({ near: 'a\nz\n', far: `top\n\n${block('a')}${block('z')}` });
  const { world } = shop;
  const set = await shop.work(
    await shop.agent('A'),
    { edit: 'near', from: 'z', to: 'new\nz' },
    { edit: 'far', from: 'z()', to: `${block('new')}z()` },
  );
  world.write({ near: world.read('near').replace('a', 'A'), far: world.read('far').replace('top', 'TOP') });
  world.git(verb, ...(verb === 'commit' ? ['-m', 'By hand'] : []), '.');
  expect(await shop.commit(set.id)).toMatchObject({ status: 'done' });
  expect(shop.status()).toEqual(verb === 'add' ? ['M  far', 'M  near'] : []);
});

test('an ignored file stays out of a commit that turns a directory into a symlink', async () => {
  const shop = await openWorkshop({ 'd/x': 'x\n', 'tracked.log': 'l\n' });
  shop.world.write({ '.git/info/exclude': '.env\n*.log\n' });
  const set = await shop.work(
    await shop.agent('A'),
    { run: 'mv d e; ln -s e d; git rm -q tracked.log' },
    { write: '.env', text: 'KEY=1' },
  );
  expect((await shop.commit(set.id)).skipped).toEqual([{ path: '.env', reason: 'git ignores it' }]);
  expect([shop.world.git('ls-tree', '-r', '--name-only', 'HEAD'), shop.status()]).toEqual(['d\ne/x\n', []]);
});

test('a file whose local edits git is told to overlook is still overlooked after a commit', async () => {
  const shop = await openWorkshop({ assumed: numbered(9), skipped: numbered(9) });
  const { world } = shop;
  world.git('update-index', '--assume-unchanged', 'assumed');
  world.git('update-index', '--skip-worktree', 'skipped');
  world.write({ assumed: `${numbered(9)}secret\n`, skipped: `${numbered(9)}secret\n` });
  await shop.commit((await shop.work(await shop.agent('A'), edit('assumed', 1, 'A'), edit('skipped', 1, 'A'))).id);
  expect([world.git('ls-files', '-v'), shop.status()]).toEqual(['h assumed\nS skipped\n', []]);
});

test('conflicts that a stash left stop a commit', async () => {
  const clash = 'echo 1 >> a; git stash; echo 2 >> a; git commit -am Second; git stash pop || true';
  const shop = await shopAfter(`git init; ${commitAll}; ${clash}`, { a: numbered(9) });
  const { id } = await shop.work(await shop.agent('A'), edit('a', 1, 'by A'));
  await expect(shop.commit(id)).rejects.toThrow('unresolved conflicts');
  expect(shop.status()).toEqual(['UU a']);
});

test('a stashed change does not show as committed, and one that was reworded and committed does', async () => {
  const shop = await shopAfter(`git init; ${commitAll}`, { stashed: numbered(3), reworded: numbered(3) });
  shop.world.write({ stashed: 'by the user\n' });
  const id = await shop.agent('A');
  await shop.work(id, { edit: 'stashed', from: 'user', to: 'agent' }, edit('reworded', 1, 'by A'));
  shop.sh('sed -i s/A/me/ reworded; git commit -m Mine reworded; git stash');
  expect((await shop.changesOf(id)).files.map(({ commit }) => !!commit)).toEqual([false, true]);
});

test("an agent's own git commit shows as committed, and can still be reverted", async () => {
  const shop = await openWorkshop({ a: numbered(3) });
  const set = await shop.work(await shop.agent('A'), edit('a', 1, 'by A'), { run: 'git commit -qam Mine' });
  expect([filesOf(set), set.counts.committed]).toEqual([['a update declared'], 1]);
  await shop.revert(set.id);
  expect(shop.world.read('a')).toBe(numbered(3));
});

test('a commit that was left unfinished, and has been rebased since, stays on the branch', async () => {
  const shop = await openWorkshop();
  const { world } = shop;
  hook(shop, 'post-commit', 'touch .git/index.lock; rm "$0"');
  await shop.commit((await shop.work(await shop.agent('A'), { write: 'a', text: 'a' })).id, { message: 'Add a' });
  await shop.close();
  rmSync(world.path('.git/index.lock'));
  world.git('reset');
  world.git('rebase', world.git('commit-tree', '-p', 'HEAD~', '-m', 'Pulled', 'HEAD~^{tree}').trim());
  await (await openWorkshop({}, { git: false, world })).call('changes.list', {});
  expect([world.git('log', '--format=%s'), shop.status()]).toEqual(['Add a\nPulled\nFirst\n', []]);
});
