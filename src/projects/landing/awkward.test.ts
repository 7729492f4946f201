import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { done, openKanban } from '../../../tests/support/kanban.ts';
import { forever } from '../../../tests/support/steps.ts';
import { held } from '../../../tests/support/workshop.ts';

const write = (name) => ({ write: name, text: `${name}\n` });
/** A command that says that it has begun, and runs until it is let go. */
const WAITS = 'touch "$TMPDIR/begun"; until [ -e "$TMPDIR/go" ]; do sleep 0.02; done';
const begun = ({ world }) => vi.waitUntil(() => existsSync(join(world.env.TMPDIR, 'begun')), 30_000);
const letGo = ({ world }) => writeFileSync(join(world.env.TMPDIR, 'go'), '');
const hook = ({ world }, body) =>
  writeFileSync(world.path('.git/hooks/pre-commit'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const committed = ({ world }) => world.git('ls-tree', '--name-only', 'HEAD').split('\n').filter(Boolean);

/** Gives a card that is blocked after its tries, with the file `a` shelved. */
async function shelvedCard(kanban, clock) {
  kanban.script({ 'Card #1': [write('a')], 'without a verdict': [{ say: 'Hm.' }] });
  const id = await kanban.add('Shelved');
  for (let nudge = 0; nudge < 3; nudge++) {
    await kanban.cardWhere(id, ({ notBefore }) => notBefore > clock.now());
    clock.advance(60_000);
  }
  const card = await kanban.isBlocked(id);
  kanban.script({ 'Try this': [{ run: 'cp a b' }, done()] });
  return card;
}

test('a card that lands while it is being moved stays Done, and is not done a second time', async () => {
  const kanban = await openKanban();
  hook(kanban, WAITS);
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Too late');
  await begun(kanban);
  const moved = kanban.call('card.move', { id, column: 'backlog' }).catch(({ message }) => message);
  await kanban.cardWhere(id, ({ blocked }) => blocked);
  letGo(kanban);
  expect(await moved).toContain('landed before it could be moved');
  expect(await kanban.card(id)).toMatchObject({ column: 'done', runs: [{}] });
});

test('a pause stops a verify run, and a card does not land on a verify command that has been replaced', async () => {
  const kanban = await openKanban({ verify: WAITS });
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Slow');
  await begun(kanban);
  await kanban.setProject({ paused: true });
  await kanban.cardWhere(id, ({ note }) => note === null);
  await kanban.setProject({ paused: false });
  await kanban.cardWhere(id, ({ note }) => note === 'Verifying');
  await kanban.setProject({ verify: 'echo stricter' });
  await kanban.isDone(id);
  expect((await kanban.card(id)).verifyRuns).toMatchObject([{ output: expect.stringContaining('stricter') }]);
});

test('writing to the worker takes its card out of the landing queue', async () => {
  const kanban = await openKanban({ verify: `test -e b || { ${WAITS}; }` });
  kanban.script({ Card: [write('a'), done()], 'One more': [{ ask: 'Sure?' }, write('b'), done()] });
  const id = await kanban.add('Nearly');
  await begun(kanban);
  const { workerId } = await kanban.card(id);
  await kanban.send(workerId, 'One more thing');
  const question = await kanban.nextApproval(workerId);
  expect((await kanban.card(id)).phase).toBe('working');
  await kanban.call('approval.allow', { id: question.id, answers: [['Yes']] });
  await kanban.isDone(id);
  expect([kanban.log(), committed(kanban)]).toEqual([['Nearly'], ['a', 'b']]);
});

test("writing to a shelved card's worker puts its changes back first", async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock });
  const { id, workerId } = await shelvedCard(kanban, clock);
  await kanban.turn(workerId, 'Try this');
  expect(kanban.exists('b')).toBe(true);
  await kanban.isDone(id);
  expect(committed(kanban)).toEqual(['a', 'b']);
});

test("an open card's changes outlast the limit on keeping ChangeSets", async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock });
  const { id } = await shelvedCard(kanban, clock);
  const other = await kanban.agent('other');
  await kanban.work(other, write('old'));
  clock.advance(3 * 24 * 60 * 60_000);
  await kanban.call('settings.update', { keepDays: 1 });
  await vi.waitUntil(async () => !(await kanban.changesOf(other)), 30_000);
  await kanban.call('card.update', { id, blocked: null });
  await kanban.isDone(id);
  expect(committed(kanban)).toEqual(['a']);
});

test("a card that returns from Won't Do after its shelf has expired is told so, and goes on", async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock, git: false });
  kanban.script({ 'have expired': [done()], Card: [write('a'), { call: 'wont_do_card', input: { reason: 'No.' } }] });
  const id = await kanban.add('Second thoughts');
  await kanban.cardWhere(id, ({ shelved }) => shelved);
  clock.advance(3 * 24 * 60 * 60_000);
  await kanban.call('settings.update', { keepDays: 1 });
  await vi.waitUntil(async () => (await kanban.card(id)).changeSetIds.length === 0, 30_000);
  await kanban.call('card.move', { id, column: 'backlog' });
  expect((await kanban.isDone(id)).shelved).toBe(false);
});

test("a subagent's changes land with the card even if its session has been deleted", async () => {
  const kanban = await openKanban();
  kanban.script({
    'Card #1': [{ call: 'spawn_subagent', input: { prompt: JSON.stringify([write('a')]), name: 'helper' } }],
    '': [{ ask: 'Ready?' }, done()],
  });
  const id = await kanban.add('Helped');
  const question = await kanban.nextApproval(await kanban.isWorking(id));
  const [{ sessionId }] = await kanban.call('changes.list', {});
  await kanban.call('session.delete', { id: sessionId });
  await kanban.call('approval.allow', { id: question.id, answers: [['Yes']] });
  await kanban.isDone(id);
  expect(committed(kanban)).toEqual(['a']);
});

test('a card whose changes could not be recorded is blocked, so no dependent starts without its code', async () => {
  const kanban = await openKanban();
  await kanban.work(await kanban.agent('A'), { run: 'touch warm' });
  const checkpoints = join(kanban.world.dataDir, 'checkpoints');
  mkdirSync(join(checkpoints, readdirSync(checkpoints)[0], 'index.lock'));
  kanban.script({ 'Card #1': [write('seen'), { run: 'touch unseen' }, done()] });
  const first = await kanban.add('First');
  const second = await kanban.add('Second', { dependsOn: [first] });
  expect((await kanban.isBlocked(first)).blocked).toContain('could not be checkpointed');
  expect([kanban.log(), (await kanban.card(second)).column]).toEqual([[], 'backlog']);
  expect(kanban.status()).toEqual(['?? seen', '?? unseen', '?? warm']);

  await kanban.call('card.move', { id: first, column: 'done' });
  await kanban.cardWhere(second, ({ column }) => column !== 'backlog');
});

test('shelving names the uncertain files that it leaves, and a fresh worker can settle them', async () => {
  const kanban = await openKanban();
  const other = await kanban.agent('other');
  await kanban.send(other, [held('true', 'never')]);
  await kanban.started(other);
  kanban.script({ Card: [{ run: 'touch mine' }, { ask: 'Wait' }] });
  const id = await kanban.add('Twice');
  await kanban.nextApproval(await kanban.isWorking(id));
  await kanban.call('card.move', { id, column: 'wont_do' });
  expect((await kanban.cardWhere(id, ({ phase }) => phase === 'idle')).note).toMatch(/still in the folder: mine/);
  kanban.script({ Card: [{ call: 'changes_claim', input: { mine: ['mine'] } }, done()] });
  await kanban.call('card.move', { id, column: 'backlog' });
  await kanban.cardWhere(id, ({ column, blocked }) => column === 'done' || blocked);
  expect(committed(kanban)).toEqual(['mine']);
});

test('where git itself cannot commit, the project pauses and no worker is paid to mend it', async () => {
  const kanban = await openKanban();
  kanban.world.git('config', 'commit.gpgSign', 'true');
  kanban.world.git('config', 'gpg.program', 'false');
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Unsigned');
  expect((await kanban.paused()).pauseReason).toContain('failed to sign');
  kanban.world.git('config', 'commit.gpgSign', 'false');
  await kanban.setProject({ paused: false });
  await kanban.isDone(id);
  expect(await kanban.messagesTo((await kanban.card(id)).runs[0].sessionId)).toHaveLength(1);
});

test('a revert whose commit is refused changes nothing, and one that was begun elsewhere is finished', async () => {
  const kanban = await openKanban();
  kanban.script({ Card: [write('a'), done()] });
  const id = await kanban.add('Regret');
  await kanban.isDone(id);
  hook(kanban, 'echo Not today; exit 1');
  await expect(kanban.call('card.revert', { id })).rejects.toThrow('Not today');
  expect([(await kanban.card(id)).column, kanban.status()]).toEqual(['done', []]);
  hook(kanban, 'true');
  await kanban.revert((await kanban.card(id)).changeSetIds[0]);
  await kanban.call('card.revert', { id });
  expect([kanban.log(), kanban.status()]).toEqual([['Regret', 'Revert "Regret"'], []]);
});

test('a card that crashed goes on with the model that the user has chosen since, and asks if the project now does', async () => {
  const kanban = await openKanban({ model: 'typo' });
  kanban.script({ '': [{ crash: 'No such model.' }] });
  const id = await kanban.add('Misspelt');
  await kanban.paused();
  kanban.script({ '': [{ ask: 'Ready?' }] });
  await kanban.setProject({ model: 'right', paused: false });
  const worker = await kanban.isWorking(id);
  await kanban.setProject({ approval: 'review' });
  expect(await kanban.call('session.get', { id: worker })).toMatchObject({ model: 'right', approval: 'review' });
});

test('a worker whose subagent has gone silent is stopped', async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock, git: false });
  const prompt = JSON.stringify([{ say: 'On it.' }, forever]);
  kanban.script({ 'Card #1': [{ call: 'spawn_subagent', input: { prompt, name: 'helper' } }] });
  const id = await kanban.add('Waits in vain');
  await kanban.sessionWhere(await kanban.isWorking(id), ({ lastTurn }) => lastTurn);
  await kanban.until(() => kanban.board().sessions.some(({ recent }) => recent === 'On it.'));
  clock.advance(15 * 60_000);
  expect((await kanban.isDone(id)).blocked).toBeNull();
});

test("a worker cannot get around its project's review with a card of another workflow", async () => {
  const kanban = await openKanban({ workflow: 'review' }, {}, { git: false });
  kanban.script({ 'Card #1': [{ call: 'create_card', input: { title: 'Unseen', workflow: 'task' } }, done()] });
  await kanban.isDone(await kanban.add('Sly'));
  expect(await kanban.call('card.list', { project: 'P' })).toHaveLength(1);
});
