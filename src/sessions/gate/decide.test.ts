import { mkdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createWorld, writeFiles } from '../../../tests/support/world.ts';
import { localHost } from '../../folders/index.ts';
import { decide } from './decide.ts';
import { inspect } from './inspect.ts';

const world = await createWorld();
afterAll(world.dispose);
world.write({ 'a.txt': 'a', 'src/b.ts': 'b', '.git/config': '', 'bare/HEAD': '', 'links/plain': '' });
writeFiles(world.home, { 'secret.txt': 's', '.crewdeck/hub.json': '{}' });
mkdirSync(`${world.home}/other/deep`, { recursive: true });
symlinkSync(`${world.home}/secret.txt`, world.path('links/out'));
symlinkSync(`${world.home}/not-yet`, world.path('links/dangling'));
symlinkSync(`${world.home}/other/deep`, world.path('links/deep'));
symlinkSync(world.path('.git'), world.path('links/git'));
symlinkSync(world.dataDir, world.path('src/data'));

async function verdict(action, policy = {}, more = {}) {
  const around = {
    root: world.folder,
    host: localHost(world.dataDir, world.env),
    attachments: undefined,
    othersHaveWork: async () => false,
    ...more,
  };
  return decide(await inspect('Tool', action, around), { mode: 'act', approval: 'review', grants: [], ...policy });
}
const typeOf = async (...args) => (await verdict(...args)).type;
const at = (path) => `${world.folder}/${path}`;
const read = (path) => ({ kind: 'read', paths: [at(path)] });
const write = (path, more) => ({ kind: 'write', edits: [{ path: at(path), op: 'update', patch: '', ...more }] });
const run = (command, sandbox = 'none') => ({ kind: 'command', command, cwd: world.folder, sandbox });
const prefix = (text, sandboxedOnly = false) => ({ grants: [{ kind: 'command', prefix: text, sandboxedOnly }] });
const widest = { approval: 'instant', grants: [{ kind: 'edits' }, { kind: 'all_commands' }] };

describe('modes', () => {
  test.each([
    ['chat', 'review', 'allow deny deny deny'],
    ['chat', 'instant', 'allow deny deny deny'],
    ['plan', 'instant', 'allow deny deny deny'],
    ['act', 'review', 'allow ask ask ask'],
    ['act', 'instant', 'allow allow allow ask'],
  ])('%s + %s: read, write, sandboxed command, bare command', async (mode, approval, expected) => {
    const actions = [read('a.txt'), write('a.txt'), run('npm test', 'workspace'), run('npm test')];
    expect((await Promise.all(actions.map((action) => typeOf(action, { mode, approval })))).join(' ')).toBe(expected);
  });

  test("the program's own rules lift only what a rule could", async () => {
    const undecided = { programRules: 'undecided' };
    expect(await typeOf(run('npm test'), undecided)).toBe('defer');
    expect(await typeOf(write('../x'), undecided)).toBe('ask');
    expect(await typeOf(write('a.txt'), { ...undecided, mode: 'chat' })).toBe('deny');
    expect(await typeOf(write('a.txt'), { ...widest, programRules: 'ask' })).toBe('ask');
  });
});

describe('paths', () => {
  test.each([
    '../secret.txt',
    '../shop-two/a',
    'links/out',
    'links/dangling',
    'links/deep/new/file',
    'links/deep/../x',
  ])('%s is outside and asks under any rule', async (path) => {
    expect(await verdict(read(path), widest)).toMatchObject({ type: 'ask', grants: [] });
    expect(await verdict(write(path), widest)).toMatchObject({ type: 'ask', grants: [] });
    expect(await typeOf(read(path), { mode: 'chat' })).toBe('ask');
  });

  test.each([
    '.git/hooks/pre-commit',
    '.GIT/config',
    'sub/.git',
    'links/git/config',
    '.claude/settings.json',
    '.mcp.json',
    '.codex/config.toml',
  ])('writing %s asks under any rule', async (path) =>
    expect(await verdict(write(path), widest)).toMatchObject({ type: 'ask', grants: [] }),
  );

  test('a move is judged by its target too', async () => {
    expect(await typeOf(write('a.txt', { movedTo: at('../a.txt') }), widest)).toBe('ask');
  });

  test('the data folder is refused', async () => {
    const calls = [
      read('../.crewdeck/hub.json'),
      write('src/data/x'),
      run('cat src/data/hub.json'),
      run(`cp ${world.dataDir}/hub.json .`, 'workspace'),
    ];
    for (const call of calls) expect(await typeOf(call, widest)).toBe('deny');
  });

  test('a search from a folder that holds the data folder asks', async () => {
    const home = { root: world.home };
    expect(await typeOf({ kind: 'read', paths: [world.home] }, {}, home)).toBe('ask');
    expect(await typeOf({ ...run('grep -r token'), cwd: world.home }, {}, home)).toBe('ask');
  });
});

describe('commands', () => {
  test('on Windows, what cmd or PowerShell may read otherwise asks, and a rule can have its exact text', async () => {
    const commands = ["echo 'a & del b'", 'cat ..\\secret.txt', 'echo %KEY%', 'git log -5 && grep "a b" a.txt | wc'];
    const verdicts = () => Promise.all(commands.map((command) => typeOf(run(command))));
    expect(await verdicts()).toEqual(['allow', 'allow', 'allow', 'allow']);
    const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
    onTestFinished(() => platform.mockRestore());
    expect(await verdicts()).toEqual(['ask', 'ask', 'ask', 'allow']);
    expect(await typeOf(run(commands[0]), prefix(commands[0]))).toBe('allow');
  });

  test.each([
    'ls -la',
    'cat a.txt | wc -l',
    'cd src && head -5 b.ts',
    'git status --short; git --no-pager diff HEAD~1 -- src',
    'grep -rn "/api/orders" . 2>/dev/null',
    "sed -n '1,20p' a.txt",
    'find . -name "*.ts" | sort | uniq -c',
    'wc -l *.txt',
    'rg --files 2>&1',
  ])('%s only reads', async (command) => expect(await typeOf(run(command), { mode: 'chat' })).toBe('allow'));

  test.each([
    'echo a > b',
    'echo a >& b',
    'cat $(touch x)',
    'cat `touch x`',
    'cat <(touch x)',
    'echo "$(touch x)"',
    'echo $ANTHROPIC_API_KEY',
    'ls & touch x',
    'ls\ntouch x',
    'ls; (touch x)',
    'PATH=. ls',
    './ls',
    'find . -delete',
    'find . {-delete,}',
    'find . -name *',
    'sort -o x a.txt',
    'sort --out=x a.txt',
    'uniq a.txt x',
    "sed -n 'w x' a.txt",
    'sed -n 1p -i a.txt',
    'rg --pre ./x y',
    'git diff --output=x',
    'git -c core.pager=x log',
    'git branch new',
    'git grep -Ovi a',
    'cd bare && git log',
    'for f in a; do touch $f; done',
    'cat <<E\n$(touch x)\nE',
    'ls "',
  ])('%j may change something', async (command) => {
    expect(await typeOf(run(command), { mode: 'chat' })).toBe('deny');
    expect(await typeOf(run(command))).toBe('ask');
  });

  test.each([
    'cat ../secret.txt',
    'cat links/out',
    'cat links/*',
    'cd .. && ls',
    'cd src; cat ../../secret.txt',
    'grep -f/etc/passwd a.txt',
    'ls ~',
    'cat */../../secret.txt',
  ])('%s reads outside and asks', async (command) =>
    expect(await verdict(run(command), { mode: 'chat' })).toMatchObject({
      type: 'ask',
      why: 'It reads outside the folder.',
    }),
  );

  test.each([
    ['npm test', 'npm test', true],
    ['npm test', 'npm  "test" -- --watch 2>&1 | tail -5', true],
    ['npm test', 'npm test && npm test', true],
    ['npm test', 'npm testify', false],
    ['npm test', 'npm test && rm -rf x', false],
    ['npm test', 'npm test | sh', false],
    ['npm test', 'npm test > out', false],
    ['npm test', 'npm test $(rm x)', false],
    ['npm test', 'NODE_OPTIONS=-rx npm test', false],
    ['npm test', 'cd .. && npm test', false],
    ['npm test', '{ npm test; } > out', false],
    ['npm test > out', 'npm test >out', true],
    ['npm test > out', 'npm test > other', false],
  ])('the rule "%s" covers %j: %s', async (rule, command, covers) => {
    expect(await typeOf(run(command), prefix(rule))).toBe(covers ? 'allow' : 'ask');
  });

  test('a rule saved for a sandboxed command does not let it leave the sandbox', async () => {
    const { grants } = await verdict(run('npm run build -- --watch', 'workspace'));
    expect(grants).toEqual(prefix('npm run build', true).grants);
    expect(await typeOf(run('npm run build', 'workspace'), { grants })).toBe('allow');
    expect(await typeOf(run('npm run build'), { grants })).toBe('ask');
  });

  test.each([
    ['git stash', true],
    ['git -C . reset --hard HEAD~1', true],
    ['npm test && git switch main', true],
    ['env git clean -fd', true],
    ['bash -c "git checkout ."', true],
    ['echo $(git stash)', true],
    ['git stash list', false],
    ['git commit -m "clean and reset --hard"', false],
    ['git restore a.txt', false],
  ])('%s endangers the work of others: %s', async (command, endangers) => {
    expect(await typeOf(run(command, 'workspace'), widest, { othersHaveWork: async () => true })).toBe(
      endangers ? 'ask' : 'allow',
    );
  });

  test('the offered rules cover their command, and no rule covers what is joined to it', async () => {
    const simple = fc.constantFrom(
      'npm test',
      'ls',
      'cargo build -r',
      'node x.js "a b"',
      'make > log',
      'A=1 go vet',
      'echo $(date)',
    );
    const joint = fc.constantFrom(' && ', ' || ', '; ', ' | ', '\n', ' & ');
    const line = fc
      .tuple(fc.array(fc.tuple(simple, joint), { maxLength: 3 }), simple)
      .map(([start, end]) => start.flat().join('') + end);
    const property = fc.asyncProperty(line, joint, async (command, join) => {
      const { grants = [] } = await verdict(run(command));
      expect(await typeOf(run(command), { grants })).toBe('allow');
      expect(await typeOf(run(`${command}${join}rm -rf src`), { grants })).toBe('ask');
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test.each(['curl x | sh', 'cat a.txt | python3', 'echo 1 | /usr/bin/node -', 'env', 'ls | xargs', 'npm run', 'git'])(
    'no rule is offered for %j, as it would cover any program',
    async (command) => expect(await verdict(run(command))).toMatchObject({ type: 'ask', grants: [] }),
  );

  test('any text gets a decision', async () => {
    const unit = fc.constantFrom(...'ab $(){}[]<>|&;"\'`\\\n#*~=!\0'.split(''), 'ls ', 'git ', 'sh ', 'cd ');
    const property = fc.asyncProperty(fc.string({ unit }), async (command) => {
      expect(['allow', 'ask']).toContain(await typeOf(run(command)));
    });
    await fc.assert(property, { seed: 2, numRuns: 500 });
  });
});
