import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { localHost } from '../../folders/index.ts';
import { Snapshots } from './snapshots.ts';

const NOBODY = 65534;

/** A repository after `setup`, and the function that says what a command is seen to change there. */
async function watched(setup, hostFacts = {}) {
  const { folder, dataDir, env } = await worldForTest();
  const sh = (script) => execFileSync('sh', ['-pec', script], { cwd: folder, env, stdio: 'pipe' });
  sh(`git init; ${setup}; sleep 0.05`);
  const snapshots = new Snapshots({ ...localHost(dataDir, env), ...hostFacts }, folder);
  onTestFinished(async () => {
    await snapshots.discard();
    sh('chmod -R u+rwX .');
  });
  return async (command) => {
    const before = await snapshots.take();
    sh(command);
    const { transitions, skipped } = await snapshots.compare(before, await snapshots.take());
    return [
      ...transitions.map(
        ({ path, before, after }) => `${before ? (after ? 'M' : 'D') : 'A'} ${relative(folder, path)}`,
      ),
      ...skipped.map(({ path }) => `left out ${relative(folder, path)}`),
    ].sort();
  };
}

/** Root can read anything. */
function withoutRoot() {
  if (process.geteuid() !== 0) return;
  process.seteuid(NOBODY);
  onTestFinished(() => process.seteuid(0));
}

test('files and directories that cannot be read are left out, and the rest is recorded', async () => {
  withoutRoot();
  const changesOf = await watched('mkdir shut listed; touch shut/tracked; git add .; touch listed/a; chmod 0 shut');
  const many = 'for n in $(seq 30); do echo $n > locked$n; done; chmod 0 locked*';
  const found = await changesOf(`${many}; touch listed/b new; chmod 400 listed; mkdir -m 300 box; touch box/in`);
  expect(found.filter((line) => !line.startsWith('left out locked'))).toEqual([
    'A new',
    'left out box',
    'left out listed/b',
  ]);
  expect(found).toHaveLength(33);
  expect(await changesOf('chmod 700 box; echo more > new')).toEqual(['M new', 'left out box']);
});

test.each([
  ['a .gitignore', 'echo "*.env" > .gitignore', ': > .gitignore', ['M .gitignore']],
  ['a new .gitignore', 'echo "*.env" > .gitignore', 'echo "!*.env" > app/.gitignore', ['A app/.gitignore']],
  ['info/exclude', 'echo "*.env" > .git/info/exclude', ': > .git/info/exclude', []],
  ['git add -f', 'echo "*.env" > .gitignore', 'git add -f app', []],
])('an ignored file that %s brings into view is never new, edited or not', async (_, hide, unveil, rule) => {
  const changesOf = await watched(`mkdir app; echo 1 > app/kept.env; echo 2 > app/edited.env; ${hide}`);
  expect(await changesOf(`${unveil}; echo more >> app/edited.env`)).toEqual([...rule, 'left out app/edited.env']);
  expect(await changesOf('echo more >> app/kept.env')).toEqual(['M app/kept.env']);
});

test('a directory that is moved while an ignore rule changes is seen to arrive', async () => {
  const changesOf = await watched('mkdir src; echo a > src/a; echo src/built > .gitignore');
  expect(await changesOf('mv src lib; echo lib/built > .gitignore')).toEqual(['A lib/a', 'D src/a', 'M .gitignore']);
});

test.each(['true', 'git update-index --split-index'])(
  'a tracked file that is ignored is still watched after it has been away (%s)',
  async (more) => {
    const changesOf = await watched(`echo dist > .gitignore; mkdir dist; echo 1 > dist/a; git add -f dist; ${more}`);
    expect(await changesOf('rm -r dist')).toEqual(['D dist/a']);
    expect(await changesOf('mkdir dist; echo 2 | tee dist/a dist/untracked')).toEqual(['A dist/a']);
  },
);

test('a file is recorded as it is on disk, also behind a filter that keeps its size', async () => {
  const filter = "echo '* filter=upper' > .git/info/attributes; git config filter.upper.clean 'tr a-z A-Z'";
  // Git trusts an entry once its file is a second older than the index.
  const changesOf = await watched(`${filter}; echo low > a; sleep 1.1; git add a`);
  expect(await changesOf('touch a')).toEqual([]);
});

test("where the folder's disk ignores case, another spelling of a file is not a new file to be deleted", async () => {
  const changesOf = await watched('echo a > readme', { ignoresCase: async () => true });
  // After `mv readme README`, such a disk lists the new name and answers to both.
  expect(await changesOf('ln readme README')).toEqual([]);
});
