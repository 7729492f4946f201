import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { worldForTest } from '../../../tests/support/deck.ts';
import { done, openKanban } from '../../../tests/support/kanban.ts';
import { startRegistry } from '../../../tests/support/registry.ts';
import { held, numbered } from '../../../tests/support/workshop.ts';

const write = (name, text = `${name}\n`) => ({ write: name, text });
const NO_BAD_FILE = '! grep -rl --exclude-dir=.git BAD .';
/** The temporary directory is the one place that both the sandbox and the test can write. */
const untilTemporary = (name) => `until [ -e "$TMPDIR/${name}" ]; do sleep 0.02; done`;
const touchTemporary = ({ env }, name) => writeFileSync(join(env.TMPDIR, name), '');
const verdicts = ({ verifyRuns }) =>
  verifyRuns.map(({ subject, passed }) => `${subject} ${passed ? 'passed' : 'failed'}`);

test("a card is verified without anybody else's half-done edits, and lands as one commit of its own changes", async () => {
  const kanban = await openKanban({ workers: 2, verify: `${NO_BAD_FILE} && test -e good` });
  kanban.script({
    'Card #1': [write('other', 'BAD'), { ask: 'Wait' }],
    'Card #2': [write('good'), done('It is good now.')],
  });
  kanban.world.write({ mine: 'BAD, but the user is not finished' });
  await kanban.nextApproval(await kanban.isWorking(await kanban.add('Half done')));
  await kanban.isDone(await kanban.add('Add good'));
  expect(kanban.world.git('show', '--name-only', '--format=%B')).toBe(
    'Add good\n\nIt is good now.\n\nCrewdeck-Card: P #2\n\n\ngood\n',
  );
  expect(kanban.status()).toEqual(['?? mine', '?? other']);
});

test('a failure goes back to the worker with the output, and dependents wait for the commit', async () => {
  const kanban = await openKanban({ workers: 2, verify: NO_BAD_FILE });
  kanban.script({
    'Card #1': [write('a', 'BAD'), done()],
    'did not land': [write('a'), done()],
    'Card #2': [{ run: 'git show HEAD:a > b' }, done()],
  });
  const first = await kanban.add('First');
  await kanban.isDone(await kanban.add('Second', { dependsOn: [first] }));
  const card = await kanban.card(first);
  expect(verdicts(card)).toEqual(['card failed', 'base passed', 'card passed']);
  expect((await kanban.messagesTo(card.runs[0].sessionId))[1]).toMatch(/did not land[\s\S]*\.\/a\n\nExit code 1/);
  expect([kanban.log(), kanban.world.read('b')]).toEqual([['First', 'Second'], 'a\n']);
});

test('after three tries a card is blocked and shelved, so that the next does not build on it', async () => {
  const kanban = await openKanban({ verify: NO_BAD_FILE });
  kanban.script({ 'Card #1': [write('a', 'BAD'), done()], 'Card #2': [{ run: 'ls > seen' }, done()] });
  const [stubborn, next] = [await kanban.add('Stubborn'), await kanban.add('Next')];
  await kanban.isDone(next);
  const card = await kanban.card(stubborn);
  expect(card).toMatchObject({ shelved: true, blocked: expect.stringContaining('failed to land 4 times') });
  expect([(await kanban.messagesTo(card.workerId)).length, kanban.log(), kanban.world.read('seen')]).toEqual([
    4,
    ['Next'],
    'seen\n',
  ]);
});

test('a base that already fails pauses the project, and costs the card no try', async () => {
  const kanban = await openKanban({ verify: NO_BAD_FILE }, { old: 'BAD' });
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Innocent');
  expect((await kanban.paused()).pauseReason).toMatch(
    /already fails without #1 Innocent.*may need a setup command.*\.\/old/,
  );
  kanban.world.git('rm', 'old');
  kanban.world.git('commit', '-m', 'Mend');
  await kanban.setProject({ paused: false });
  await kanban.isDone(id);
  expect([await kanban.messagesTo((await kanban.card(id)).runs[0].sessionId), kanban.log()]).toEqual([
    [expect.any(String)],
    ['Mend', 'Innocent'],
  ]);
});

test('if the branch moves during verify, the card is verified again', async () => {
  const kanban = await openKanban({ verify: `echo started > "$TMPDIR/started"; ${untilTemporary('go')}; ls` });
  const { world } = kanban;
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Slow');
  await kanban.cardWhere(id, ({ note }) => note === 'Verifying');
  world.write({ users: 'u' });
  for (const args of [
    ['add', 'users'],
    ['commit', '-m', "The user's"],
  ])
    world.git(...args);
  touchTemporary(world, 'go');
  await kanban.isDone(id);
  expect((await kanban.card(id)).verifyRuns.map(({ output }) => output.includes('users\n'))).toEqual([false, true]);
  expect([kanban.log(), kanban.status()]).toEqual([["The user's", 'Slow'], []]);
});

test('landing waits, and says so, while the user is on another branch', async () => {
  const kanban = await openKanban();
  kanban.world.git('switch', '-c', 'experiment');
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Patient');
  expect((await kanban.cardWhere(id, ({ note }) => note)).note).toBe(
    'Landing waits for the branch main: the folder is on experiment.',
  );
  kanban.world.git('switch', 'main');
  await kanban.isDone(id);
  expect(kanban.world.git('branch', '--contains', 'HEAD')).toBe('* main\n');
});

test('the copy keeps ignored files as a cache, drops the rest, and gets its setup and copied files, in the sandbox', async () => {
  const verify =
    'cat .env cache; ls; git log -1 --format=%s; touch stray ~/escaped; cat ~/.crewdeck/hub.json; echo "key=$ANTHROPIC_API_KEY."';
  const kanban = await openKanban({}, { '.gitignore': 'cache\n.env\n', 'app/keep': '' });
  const { world } = kanban;
  world.write({ 'app/.env': 'PORT=1\n' });
  await kanban.call('folder.add', { path: world.path('app') });
  await kanban.call('project.create', {
    name: 'App',
    folder: 'app',
    provider: 'scripted',
    verify,
    setup: 'echo warm >> cache',
    copyFiles: ['.env'],
  });
  kanban.script({ 'Card #1': [write('a'), done()], 'Card #2': [write('b'), done()] });
  await kanban.add('One', { project: 'App' });
  const second = await kanban.add('Two', { project: 'App' });
  await kanban.isDone(second);
  const [{ output }] = (await kanban.card(second)).verifyRuns;
  expect(output).toContain('PORT=1\nwarm\nwarm\na\nb\ncache\nkeep\nTo be verified\n');
  expect([
    output.includes('key=.'),
    output.includes(kanban.hub.token),
    existsSync(join(world.home, 'escaped')),
  ]).toEqual([true, false, false]);
});

test("setup installs from the user's registry on this machine, and is named when it is what fails", async () => {
  const world = await worldForTest();
  await startRegistry(world);
  const manifest = { dependencies: { tiny: '1.0.0' }, scripts: { test: `node -p "require('tiny')"` } };
  const kanban = await openKanban(
    { setup: 'exit 3', verify: 'npm test' },
    { 'package.json': JSON.stringify(manifest) },
    { world },
  );
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Installed');
  expect((await kanban.paused()).pauseReason).toContain('`exit 3` already fails');
  await kanban.setProject({ setup: 'npm install', paused: false });
  await kanban.isDone(id);
  expect((await kanban.card(id)).verifyRuns.at(-1).output).toContain('tiny works');
});

test('a verify that hangs is stopped at its time limit, and at once when the card is moved', async () => {
  const clock = fakeClock();
  const kanban = await openKanban({ verify: 'sleep 600' }, {}, { clock, git: false });
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Hangs');
  await kanban.cardWhere(id, ({ note }) => note === 'Verifying in the folder');
  clock.advance(30 * 60_000);
  await kanban.until(
    () => kanban.transcript(kanban.board().sessions[0].id).items.filter(({ type }) => type === 'turn_end').length === 2,
  );
  await kanban.cardWhere(id, ({ note }) => note);
  await kanban.call('card.move', { id, column: 'backlog' });
  expect((await kanban.card(id)).verifyRuns).toMatchObject([
    { passed: false, output: expect.stringContaining('Stopped after 30 minutes') },
  ]);
});

test.each([
  ['outside git', { git: false }, {}],
  ['with commits off', {}, { commit: false }],
])('%s, verify runs in the folder and nothing is committed', async (_, options, settings) => {
  const kanban = await openKanban({ verify: 'test -e a && pwd', ...settings }, {}, options);
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Plain');
  expect((await kanban.isDone(id)).commit).toBeNull();
  expect((await kanban.card(id)).verifyRuns[0].output).toContain(kanban.world.folder);
});

test("a conflict, or a hook's refusal, goes back to the worker; the folder's own automatic commits leave workers alone", async () => {
  const kanban = await openKanban({}, { a: numbered(3) });
  const { world } = kanban;
  await kanban.call('folder.update', { folder: 'shop', autoCommit: true });
  writeFileSync(world.path('.git/hooks/pre-commit'), '#!/bin/sh\ntest -e licence || { echo No licence; exit 1; }\n', {
    mode: 0o755,
  });
  world.write({ a: numbered(3).replace('line 2', 'uncommitted') });
  kanban.script({
    'No licence': [write('licence'), done()],
    'uncommitted work': [{ edit: 'a', from: 'on top', to: 'uncommitted' }, write('b'), done()],
    Card: [{ edit: 'a', from: 'uncommitted', to: 'on top' }, done()],
  });
  await kanban.isDone(await kanban.add('Builds on sand'));
  expect([world.git('show', '--name-only', '--format=%s'), kanban.status()]).toEqual([
    'Builds on sand\n\nb\nlicence\n',
    [' M a'],
  ]);
});

test('a worker must claim or disown its uncertain files before its verdict counts', async () => {
  const kanban = await openKanban();
  const other = await kanban.agent('other');
  await kanban.send(other, [held('true', 'never')]);
  await kanban.started(other);
  kanban.script({
    Card: [
      { run: 'touch mine theirs' },
      done(),
      { call: 'changes_claim', input: { mine: ['mine'], notMine: ['theirs'] } },
      done(),
    ],
  });
  const id = await kanban.add('Overlaps');
  await kanban.isDone(id);
  expect((await kanban.items((await kanban.card(id)).runs[0].sessionId))[2].output).toMatch(
    /changes_claim.*mine, theirs/,
  );
  expect(kanban.status()).toEqual(['?? theirs']);
});

test("Won't Do lands nothing and shelves; a Done card can be reverted, with a commit", async () => {
  const kanban = await openKanban({}, { a: numbered(20) });
  const edit = (line, to) => ({ edit: 'a', from: `line ${line}\n`, to: `${to}\n` });
  kanban.script({
    'Card #1': [edit(1, 'first'), write('new'), done()],
    'Card #2': [edit(10, 'dropped'), { call: 'wont_do_card', input: { reason: 'No.' } }],
    'Card #3': [edit(20, 'third'), done()],
  });
  const [first, , third] = [await kanban.add('First'), await kanban.add('Dropped'), await kanban.add('Third')];
  await kanban.isDone(third);
  expect(await kanban.call('card.revert', { id: first })).toMatchObject({
    revert: { status: 'done' },
    commit: { status: 'done' },
  });
  expect([kanban.log(), kanban.status(), kanban.exists('new')]).toEqual([
    ['First', 'Third', 'Revert "First"'],
    [],
    false,
  ]);
  expect(kanban.world.read('a')).toBe(numbered(20).replace('line 20', 'third'));
  expect(await kanban.card(first)).toMatchObject({
    column: 'backlog',
    commit: null,
    blocked: expect.stringContaining('You reverted it'),
  });
});
