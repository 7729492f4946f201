import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { openKanban } from '../../tests/support/kanban.ts';
import { forever, untilFile } from '../../tests/support/steps.ts';
import { allowCommands, answers, quiet, received, relay, spawn, titled, tool } from '../../tests/support/team.ts';

const spend = (costUsd) => ({ usage: { input: 10, output: 0, costUsd } });

test("each child's result or failure is posted once, when it is really done, and its cost adds up", async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const parent = await deck.agent();
  const leaf = [spend(1), untilFile('go'), { say: 'from the leaf' }];
  await deck.turn(parent, [
    spawn('mid', [spend(2), spawn('leaf', leaf), { say: 'waiting' }]),
    spawn('bad', [{ fail: 'no credit' }]),
  ]);
  const mid = await titled(deck, 'mid');
  await deck.sessionWhere(mid, ({ lastTurn }) => lastTurn);
  deck.world.write({ go: '' });
  await quiet(deck);
  await deck.turn(mid, 'a word from the user');
  await quiet(deck);
  expect(await received(deck, parent)).toEqual([
    ['hub', expect.stringContaining('no credit')],
    ['result', 'from the leaf'],
  ]);
  expect(await deck.call('session.get', { id: parent })).toMatchObject({
    costUsd: 0,
    subagentSpend: { costUsd: 3, tokens: 20 },
  });
  expect(deck.session(mid)).toMatchObject({ kind: 'subagent', parentId: parent, subagentSpend: { costUsd: 1 } });
  expect(deck.board().edges).toMatchObject(Array(3).fill({ kind: 'subchat', count: 2, back: false }));

  await deck.turn(parent, [relay(mid, 'once more')]);
  await quiet(deck);
  expect((await received(deck, parent)).slice(2)).toEqual([['result', 'once more']]);
});

test('five at a time, two levels deep', async () => {
  const deck = await openDeck();
  const parent = await deck.agent();
  const six = await answers(deck, parent, Array(6).fill(spawn('child', [forever])));
  expect(six.map((answer) => typeof answer)).toEqual([...Array(5).fill('object'), 'string']);
  await deck.call('session.stop', { id: parent });
  await deck.turn(parent, [spawn('one', [spawn('two', [spawn('three', 'hi')])])]);
  await quiet(deck);
  expect(await deck.items(await titled(deck, 'two'))).toContainEqual(
    expect.objectContaining({ status: 'failed', output: expect.stringContaining('levels') }),
  );
});

test('five parents with five children each finish on a budget of five', async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  await deck.call('provider.update', { id: 'scripted', concurrency: 5 });
  const script = JSON.stringify([untilFile('go'), ...[1, 2, 3, 4, 5].map((n) => spawn('child', `result ${n}`))]);
  const parents = await Promise.all(Array.from({ length: 5 }, () => deck.agent({ prompt: script })));
  await deck.until(() => parents.every((id) => deck.session(id)?.state === 'tool'));
  deck.world.write({ go: '' });
  await quiet(deck);
  for (const id of parents)
    expect((await received(deck, id)).sort()).toEqual([1, 2, 3, 4, 5].map((n) => ['result', `result ${n}`]));
});

test('stopping a parent stops all below it and does not wake it; archiving and deleting reach them too', async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const parent = await deck.agent();
  const task = tool('task_spawn', { command: 'sleep 600', outsideSandbox: true });
  await deck.turn(parent, [task, spawn('mid', [task, spawn('leaf', [forever])])]);
  const leaf = await titled(deck, 'leaf');
  await deck.sessionWhere(leaf, ({ turn }) => turn);
  await deck.call('session.stop', { id: parent });
  const { sessions, tasks } = await deck.call('board.get', {});
  expect(sessions).toMatchObject(Array(3).fill({ state: 'idle', waitingMessages: 0 }));
  expect(tasks).toMatchObject([{ status: 'stopped' }, { status: 'stopped' }]);
  expect((await deck.turn(parent, [{ sayNotes: true }])).reply).toMatch(
    /"mid".*\n\n.*"sleep 600", was stopped with you/,
  );
  expect(await received(deck, parent)).toEqual([]);

  await deck.call('session.update', { id: parent, archived: true });
  expect(await deck.call('session.list', { archived: true })).toHaveLength(3);
  await deck.call('session.delete', { id: parent });
  expect(await deck.call('session.list', { archived: true })).toEqual([]);
  expect(await deck.call('board.get', {})).toMatchObject({ edges: [], tasks: [] });
});

test("a subagent has its parent's rights and rules, and loses them with it", async () => {
  const deck = await openDeck();
  const parent = await deck.agent({ approval: 'instant' });
  const rule = await deck.call('rule.add', { folder: 'shop', sessionId: parent, grant: { kind: 'all_commands' } });
  const script = [{ write: 'a', text: '' }, { run: 'touch b' }, { ask: 'Go on?' }, { run: 'touch c' }];
  const [{ chatId: child }] = await answers(deck, parent, [spawn('child', script)]);
  const question = await deck.nextApproval(child);
  expect(question.request.type).toBe('question');
  await deck.call('rule.remove', { id: rule.id });
  await deck.call('approval.allow', { id: question.id, answers: [['yes']] });
  expect((await deck.nextApproval(child)).request.title).toBe('touch c');

  await deck.call('session.update', { id: parent, mode: 'plan', approval: 'review' });
  await quiet(deck);
  expect(await deck.call('session.get', { id: child })).toMatchObject({ mode: 'chat', approval: 'review' });
  expect(await received(deck, parent)).toEqual([['result', expect.stringContaining('chat mode')]]);
  for (const wider of [{ mode: 'act' }, { mode: 'plan' }, { approval: 'instant' }])
    await expect(deck.call('session.update', { id: child, ...wider })).rejects.toThrow(
      'no more rights than its parent',
    );
  expect(await answers(deck, child, [tool('workspace_note', { action: 'list' })])).toEqual([{ topics: [] }]);
});

test('a subchat that the user starts reports to its parent, which is told of the job', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ title: 'api' });
  const prompt = JSON.stringify([{ say: JSON.stringify([{ sayNotes: true }]) }]);
  const { chatId } = await deck.call('subchat.start', { id, name: 'count', prompt });
  await quiet(deck);
  expect((await deck.items(id)).findLast(({ type }) => type === 'text').text).toContain(
    'The user started your subagent "count"',
  );
  await deck.call('settings.update', { subagentDepth: 1 });
  await expect(deck.call('subchat.start', { id: chatId, name: 'deeper', prompt })).rejects.toThrow('limit of 1 levels');
  await deck.call('session.update', { id, archived: true });
  await expect(deck.call('subchat.start', { id, name: 'late', prompt })).rejects.toThrow('"api" is archived');
});

test("a message that waits for a subagent does not replace its result, and the user's is told to repeat it", async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const parent = await deck.agent();
  const job = [untilFile('go'), { say: 'the findings' }];
  const fyi = relay('$last.chatId', 'Noted.', { expectReport: false });
  const [, , { chatId }] = await answers(deck, parent, [spawn('one', job), fyi, spawn('two', job)]);
  await deck.send(chatId, [{ sayNotes: true }]);
  deck.world.write({ go: '' });
  await quiet(deck);
  expect((await received(deck, parent)).sort()).toEqual([
    ['result', expect.stringContaining('has not had your result')],
    ['result', 'the findings'],
  ]);
});

test.each([
  ['subagents', spawn('again', 'hi')],
  ['tasks', tool('task_spawn', { command: 'true', outsideSandbox: true })],
])('an agent cannot keep waking itself with %s', async (_, step) => {
  const deck = await openDeck();
  await allowCommands(deck);
  await deck.call('settings.update', { spawnsPerAgent: 3 });
  deck.world.write({ 'loop.json': JSON.stringify([{ steps: [step] }]) });
  await deck.call('provider.update', { id: 'scripted', command: `${deck.world.folder}/loop.json` });
  const id = await deck.agent();
  for (const total of [3, 6]) {
    await deck.turn(id, 'go');
    await quiet(deck);
    const { sessions, tasks } = await deck.call('board.get', {});
    expect(sessions.length - 1 + tasks.length).toBe(total);
  }
  expect((await deck.items(id)).findLast(({ type }) => type === 'tool').output).toContain('3 subagents and tasks');
});

test("a worker's subagents may not commit either", async () => {
  const kanban = await openKanban({ approval: 'instant' });
  await allowCommands(kanban);
  kanban.script({ Ship: [spawn('mid', [spawn('leaf', [{ run: 'git commit --allow-empty -m mine' }])])] });
  await kanban.add('Ship');
  const leaf = await titled(kanban, 'leaf');
  await kanban.sessionWhere(leaf, ({ lastTurn }) => lastTurn);
  expect(await kanban.items(leaf)).toContainEqual(
    expect.objectContaining({ status: 'denied', output: expect.stringContaining('uncommitted') }),
  );
});
