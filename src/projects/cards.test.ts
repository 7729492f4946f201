import { expect, test } from 'vitest';
import { cliOf } from '../../tests/support/cli.ts';
import { fakeClock } from '../../tests/support/clock.ts';
import { done, openKanban } from '../../tests/support/kanban.ts';
import { forever } from '../../tests/support/steps.ts';
import { postTo } from '../cli/connection.ts';
import { createClient } from '../contract/index.ts';

const write = (name) => ({ write: name, text: `${name}\n` });

test('ready cards start by priority, then age, up to the limit, and a waiting card says why', async () => {
  const kanban = await openKanban({ workers: 2 });
  kanban.script({ Card: [forever] });
  await kanban.setProject({ paused: true });
  const low = await kanban.add('low', { priority: 'low' });
  const [older] = [await kanban.add('older'), await kanban.add('newer')];
  const critical = await kanban.add('critical', { priority: 'Critical' });
  await kanban.add('dependent', { priority: 'critical', dependsOn: ['#1'] });
  await kanban.add('blocked', { priority: 'critical', blocked: 'No design yet.' });
  await kanban.setProject({ paused: false });
  await Promise.all([kanban.isWorking(critical), kanban.isWorking(older)]);
  const listed = await cliOf(kanban.world).json('card', 'list', '--project', 'P');
  expect(listed.map(({ title, column, waiting }) => [title, column, waiting])).toEqual([
    ['low', 'backlog', 'Waiting for a worker (limit 2)'],
    ['older', 'in_progress', null],
    ['newer', 'backlog', 'Waiting for a worker (limit 2)'],
    ['critical', 'in_progress', null],
    ['dependent', 'backlog', 'Waiting for #1 low'],
    ['blocked', 'backlog', 'Blocked: No design yet.'],
  ]);
  expect([await kanban.call('session.list', {}), (await kanban.card(low)).runs]).toEqual([[], []]);
});

test('the tools list some of many cards, count the rest, and know a dependency that is not listed', async () => {
  const kanban = await openKanban();
  await kanban.setProject({ paused: true });
  const ids = [];
  for (let at = 1; at <= 202; at++) ids.push(await kanban.add(`Card ${at}`));
  await kanban.call('card.update', { id: ids[0], dependsOn: [ids[201]] });
  await kanban.call('card.move', { id: ids[1], column: 'done' });
  const id = await kanban.agent('Planner');
  await kanban.turn(id, [{ call: 'list_cards' }]);
  const { cards, notListed } = JSON.parse((await kanban.items(id))[1].output);
  expect([cards.length, notListed, cards[0].waiting]).toEqual([200, 1, 'Waiting for #202 Card 202']);

  const outside = createClient(postTo(kanban.hub.url), () => kanban.hub.outsideToken);
  expect(await outside('outside.list_cards', { project: 'P', limit: 2 })).toMatchObject([
    { number: 202 },
    { number: 201 },
  ]);
});

test("only Done satisfies a dependency, and a cycle or another project's card is refused by name", async () => {
  const kanban = await openKanban();
  kanban.script({ 'Card #1': [{ call: 'wont_do_card', input: { reason: 'It exists.' } }] });
  const a = await kanban.add('a');
  const b = await kanban.add('b', { dependsOn: [a] });
  const c = await kanban.add('c', { dependsOn: [b] });
  expect(await kanban.cardWhere(a, ({ note }) => note)).toMatchObject({ column: 'wont_do', note: 'It exists.' });
  expect((await cliOf(kanban.world).json('card', 'show', b)).waiting).toBe("Depends on #1 a, which won't be done");

  const depend = (id, dependsOn) => kanban.call('card.update', { id, dependsOn });
  await expect(depend(a, [c])).rejects.toThrow('a cycle: #1 a → #3 c → #2 b → #1 a');
  await expect(depend(b, [b])).rejects.toThrow('a cycle: #2 b → #2 b');
  await kanban.call('project.create', { name: 'Q', folder: 'shop', provider: 'scripted' });
  await expect(kanban.add('x', { project: 'Q', dependsOn: [a] })).rejects.toThrow('"a" is a card of another project');
  expect(await kanban.call('card.list', { project: 'Q' })).toEqual([]);

  await depend(b, []);
  await kanban.isDone(c);
});

test('review: a fresh worker sees the hand-off and the diff, and may send the card back', async () => {
  const kanban = await openKanban({ workflow: 'review', context: 'We use tabs.' });
  kanban.script({
    '+second': [done('Looks right.')],
    'Your step: Review': [{ call: 'send_back', input: { reason: 'Add the second file.' } }],
    'Add the second file.': [write('second'), done('Added it.')],
    Card: [write('first'), { call: 'finish_card', input: { summary: 'Wrote the first.' } }],
  });
  const id = await kanban.add('Two files', { description: 'Write *two* files.' });
  await kanban.isDone(id);
  const { runs, changeSetIds, commit } = await kanban.card(id);
  expect(runs.map(({ step, verdict }) => `${step} ${verdict}`)).toEqual([
    'Implement finished',
    'Review sent_back',
    'Implement completed',
    'Review completed',
  ]);
  const [brief] = await kanban.messagesTo(runs[1].sessionId);
  for (const part of ['Write *two* files.', 'We use tabs.', 'Wrote the first.', '+first'])
    expect(brief).toContain(part);
  expect((await kanban.call('changes.get', { id: changeSetIds[0] })).prompt).toBe('Card #1 Two files');
  expect([changeSetIds.length, kanban.log(), kanban.world.git('show', '--name-only', '--format=%H')]).toEqual([
    2,
    ['Two files'],
    `${commit}\n\nfirst\nsecond\n`,
  ]);
});

test('send-backs are capped; the blocked card is shelved, and its changes come back when it resumes', async () => {
  const kanban = await openKanban({ workflow: 'review' });
  kanban.script({
    'Your step: Review': [{ call: 'send_back', input: { reason: 'No.' } }],
    Card: [{ run: 'echo more >> work' }, done()],
  });
  const id = await kanban.add('Never good enough');
  expect(await kanban.isBlocked(id)).toMatchObject({ blocked: 'It was sent back 4 times. Last: No.', shelved: true });
  expect(kanban.exists('work')).toBe(false);
  kanban.script({});
  await kanban.call('card.update', { id, blocked: null });
  await kanban.isDone(id);
  expect(kanban.world.git('show', 'HEAD:work')).toBe('more\n'.repeat(4));
});

test('finish_card skips what may be skipped, and a sign-off waits in the inbox, also across a restart', async () => {
  const first = await openKanban();
  const steps = [{ name: 'Build' }, { name: 'Polish' }, { name: 'Ship', signOff: true, model: 'big' }].map((step) => ({
    ...step,
    instructions: '',
  }));
  await first.call('workflow.save', { name: 'careful', steps });
  first.script({ 'Your step: Build': [write('a'), { call: 'finish_card', input: { summary: 'Built.' } }] });
  const id = await first.add('Ship it', { workflow: 'Careful' });
  const { workerId } = await first.cardWhere(id, ({ phase }) => phase === 'sign_off');
  await first.close();

  const kanban = await openKanban({}, {}, { world: first.world, git: false });
  expect(kanban.session(workerId)).toMatchObject({ state: 'awaiting_approval', model: 'big' });
  await kanban.call('approval.deny', { id: (await kanban.nextApproval(workerId)).id, reason: 'Add a changelog.' });
  const again = await kanban.nextApproval(workerId);
  expect([again.request.title, kanban.log()]).toEqual(['Sign off "Ship" of #1 Ship it', []]);
  expect((await kanban.messagesTo(workerId))[1]).toContain('Add a changelog.');
  await kanban.call('approval.allow', { id: again.id });
  await kanban.isDone(id);
  expect((await kanban.card(id)).runs.map(({ step }) => step)).toEqual(['Build', 'Ship']);
});

test('research ends in a report, which outlives its card and session; breakdown ends in cards', async () => {
  const kanban = await openKanban({ workflow: 'breakdown' });
  const create = (title, dependsOn) => ({ call: 'create_card', input: { title, dependsOn } });
  kanban.script({
    'Your step: Research': [done(), { call: 'write_report', input: { title: 'Findings', markdown: '# Yes' } }, done()],
    'Your step: Break down': [done(), create('part one'), create('part two', ['#3']), done()],
  });
  const research = await kanban.add('Is it fast?', { workflow: 'research' });
  await kanban.isDone(research);
  const [{ sessionId }] = (await kanban.card(research)).runs;
  expect((await kanban.items(sessionId))[1].output).toContain('Call write_report first');
  await kanban.isDone(await kanban.add('Big thing'));
  const parts = (await kanban.call('card.list', { project: 'P' })).slice(2);
  expect(parts).toMatchObject([
    { title: 'part one', workflow: 'task' },
    { title: 'part two', dependsOn: [parts[0].id] },
  ]);
  await kanban.isDone(parts[1].id);

  await kanban.call('card.delete', { id: research });
  await kanban.call('session.delete', { id: sessionId });
  const { json, run } = cliOf(kanban.world);
  const [report] = await json('report', 'list');
  expect(report).toMatchObject({ title: 'Findings', folderName: 'shop', card: { id: research } });
  expect((await run(['report', 'show', report.id])).stdout).toBe('# Yes\n');
});

test('a worker asks in the one inbox, reaches only its own project, and may not commit', async () => {
  const kanban = await openKanban();
  await kanban.call('project.create', { name: 'Q', folder: 'shop' });
  kanban.script({
    Card: [
      { call: 'ask_user', input: { question: 'Which colour?', options: ['Red'] } },
      { call: 'create_card', input: { title: 'x', project: 'Q' } },
      { usage: { input: 1, output: 1, costUsd: 0.5 } },
      { run: 'git commit --allow-empty -m mine' },
    ],
  });
  const id = await kanban.add('Paint');
  const worker = await kanban.isWorking(id);
  await kanban.call('approval.allow', { id: (await kanban.nextApproval(worker)).id, answers: [['Blue']] });
  expect((await kanban.cardWhere(id, ({ notBefore }) => notBefore)).spend.costUsd).toBe(0.5);
  const outputs = (await kanban.items(worker)).flatMap((item) => item.output ?? []);
  expect(outputs).toEqual([
    '{"answer":"Blue"}',
    expect.stringContaining('only its own project'),
    expect.stringContaining('Leave your changes uncommitted'),
  ]);
});

test('an interactive session makes projects and cards, and asks where their workers could do more than it', async () => {
  const kanban = await openKanban();
  const id = await kanban.agent('planner', { approval: 'review' });
  const own = [
    { call: 'create_project', input: { name: 'Mine' } },
    { call: 'create_card', input: { title: 'unasked', project: 'Mine' } },
  ];
  const message = await kanban.send(id, [
    ...own,
    { call: 'create_card', input: { title: 'asked', project: 'P' } },
    { call: 'list_cards' },
  ]);
  const { id: approval, request } = await kanban.nextApproval(id);
  expect(request).toMatchObject({ title: 'Add the card "asked" to P', detail: expect.stringContaining('instant') });
  await kanban.call('approval.deny', { id: approval });
  await kanban.result(message);
  expect(await kanban.call('project.list', {})).toMatchObject([
    { name: 'Mine', approval: 'review', verify: null },
    { name: 'P', counts: { backlog: 0, done: 0 } },
  ]);
  expect((await kanban.items(id)).findLast(({ type }) => type === 'tool').output).toContain('Name one of: Mine, P');
});

test('two crashes in a row pause the project with the reason, and resuming clears the count', async () => {
  const kanban = await openKanban();
  const crash = [{ say: 'Starting.' }, { crash: 'It ran out of memory.' }];
  kanban.script({ Card: crash, Continue: crash });
  const id = await kanban.add('Heavy');
  expect((await kanban.paused()).pauseReason).toBe('#1 Heavy crashed twice in a row: It ran out of memory.');
  await kanban.setProject({ paused: false });
  await kanban.paused();
  const { runs } = await kanban.card(id);
  expect([runs.length, (await kanban.messagesTo(runs[0].sessionId)).length]).toEqual([1, 4]);
  kanban.script({});
  await kanban.setProject({ paused: false });
  await kanban.isDone(id);
});

test('a stop, a hub restart and a rate limit are not crashes, and the same worker goes on', async () => {
  const clock = fakeClock();
  let kanban = await openKanban({}, {}, { clock });
  const busy = [{ say: 'Working.' }, forever];
  kanban.script({ Card: busy, Continue: busy });
  const id = await kanban.add('Long');
  const worker = await kanban.isWorking(id);
  const atWork = () => kanban.caughtUp().then(() => kanban.sessionWhere(worker, ({ turn, recent }) => turn && recent));
  for (let round = 0; round < 2; round++) {
    await atWork();
    await kanban.call('session.stop', { id: worker });
    expect((await kanban.isBlocked(id)).blocked).toContain('Its worker was stopped');
    await kanban.call('card.update', { id, blocked: null });
    await atWork();
    await kanban.close();
    if (round === 1) kanban.script({ '': [{ rateLimitMs: 5000 }, { rateLimitMs: 5000 }, done()] });
    kanban = await openKanban({}, {}, { world: kanban.world, git: false, clock });
  }
  for (let round = 0; round < 2; round++) {
    await kanban.sessionWhere(worker, ({ hold }) => hold?.until > clock.now());
    clock.advance(5000);
  }
  await kanban.isDone(id);
  expect((await kanban.card(id)).runs).toHaveLength(1);
});

test('a turn without a verdict is nudged with back-off while the card keeps its slot, and the fourth blocks it', async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock });
  kanban.script({ 'Card #1': [write('half')], 'without a verdict': [{ say: 'Hm.' }] });
  const [id, next] = [await kanban.add('Vague'), await kanban.add('Next')];
  const waits = [];
  for (let nudge = 0; nudge < 3; nudge++) {
    const { notBefore } = await kanban.cardWhere(id, (card) => card.notBefore > clock.now());
    expect((await kanban.card(next)).column).toBe('backlog');
    waits.push(notBefore - clock.now());
    clock.advance(waits.at(-1));
  }
  expect(waits).toEqual([2000, 15_000, 60_000]);
  expect(await kanban.isBlocked(id)).toMatchObject({
    blocked: 'Its worker ended 4 turns without a verdict.',
    shelved: true,
  });
  await kanban.isDone(next);
  expect((await kanban.call('card.unshelve', { id })).files).toEqual(['half']);
});

test('a silent worker is stopped, but not one that waits on a person', async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock });
  kanban.script({ 'Card #1': [{ ask: 'Ready?' }, forever] });
  const id = await kanban.add('Quiet');
  const worker = await kanban.isWorking(id);
  const question = await kanban.nextApproval(worker);
  clock.advance(60 * 60_000);
  await kanban.call('approval.allow', { id: question.id, answers: [['Yes']] });
  await kanban.sessionWhere(worker, ({ recent }) => recent === 'Going with: Yes');
  clock.advance(15 * 60_000);
  await kanban.isDone(id);
  expect((await kanban.items(worker)).flatMap((item) => (item.type === 'turn_end' ? item.status : []))).toEqual([
    'stopped',
    'completed',
  ]);
});

test('moving or deleting a running card stops its worker first, and keeps its ChangeSets', async () => {
  const kanban = await openKanban({ workers: 3 });
  const work = (name) => [write(name), { say: 'Wrote it.' }, forever];
  kanban.script({ 'Card #1': work('moved'), 'Card #2': work('deleted'), 'Card #3': work('dropped') });
  const [moved, deleted, dropped] = [await kanban.add('a'), await kanban.add('b'), await kanban.add('c')];
  const workers = await Promise.all([moved, deleted, dropped].map(kanban.isWorking));
  for (const worker of workers) await kanban.sessionWhere(worker, ({ recent }) => recent === 'Wrote it.');
  expect(await kanban.call('card.move', { id: moved, column: 'backlog' })).toMatchObject({
    phase: 'idle',
    workerId: null,
    blocked: expect.stringContaining('You moved it'),
  });
  await kanban.call('card.delete', { id: deleted });
  await kanban.call('card.move', { id: dropped, column: 'wont_do' });
  for (const id of workers)
    expect(await kanban.call('session.get', { id })).toMatchObject({ lastTurn: 'stopped', turn: null });
  await kanban.cardWhere(dropped, ({ shelved }) => shelved);
  expect([kanban.status(), kanban.log(), (await kanban.call('changes.list', {})).length]).toEqual([
    ['?? deleted', '?? moved'],
    [],
    3,
  ]);
});

test('the project and card commands work', async () => {
  const kanban = await openKanban();
  const { json, run } = cliOf(kanban.world);
  const { id: project } = await json(
    'project',
    'new',
    '--name',
    'Night',
    '--provider',
    'scripted',
    '--workers',
    '2',
    '--verify',
    'true',
    '--mode',
    'act',
  );
  expect(await json('project', 'pause', project)).toMatchObject({
    paused: true,
    pauseReason: null,
    approval: 'instant',
    branch: 'main',
  });
  const a = await json('card', 'add', '--project', project, '--title', 'A', '--priority', 'High');
  const b = await json(
    'card',
    'add',
    '--project',
    project,
    '--title',
    'B',
    '--description',
    'After A.',
    '--model',
    'big',
    '--depends-on',
    a.id,
  );
  expect(await json('card', 'move', a.id, "Won't Do")).toMatchObject({ column: 'wont_do' });
  expect((await json('card', 'set', b.id, '--model', '', '--depends-on', '')).model).toBeNull();
  await json('project', 'resume', 'Night');
  await kanban.isDone(b.id);
  expect((await run(['card', 'show', b.id])).stdout).toMatch(
    /column +Done[\s\S]*After A\.[\s\S]*Implement .*: completed/,
  );
  expect((await run(['card', 'add', '--project', project, '--title', 'C', '--priority', 'asap'])).code).toBe(2);

  const [task] = await json('workflow', 'list');
  kanban.world.write({ '../mine.json': `\ufeff${JSON.stringify({ ...task, description: 'Mine.' })}` });
  expect(await json('workflow', 'save', '../mine.json')).toMatchObject({ name: 'task', origin: 'edited' });
  await json('workflow', 'remove', 'task');
  await json('project', 'delete', 'Night', '--yes');
  expect([(await json('workflow', 'list'))[0], (await json('project', 'list')).length]).toEqual([task, 1]);
});

test("a worker that waits for its subagent is not nudged, and the subagent's changes and cost are the card's", async () => {
  const kanban = await openKanban({}, {}, { clock: fakeClock() });
  kanban.script({
    'The part is written.': [done()],
    'Card #1': [{ call: 'spawn_subagent', input: { name: 'helper', prompt: 'Write your part.' } }],
    'Write your part.': [
      { ask: 'Now?' },
      write('part'),
      { usage: { input: 1, output: 1, costUsd: 2 } },
      { say: 'The part is written.' },
    ],
  });
  const id = await kanban.add('Shared');
  await kanban.sessionWhere(await kanban.isWorking(id), ({ lastTurn }) => lastTurn === 'completed');
  const question = await kanban.until(() => kanban.board().approvals[0]);
  expect(await kanban.card(id)).toMatchObject({ phase: 'working', notBefore: null });
  await kanban.call('approval.allow', { id: question.id, answers: [['Yes']] });
  expect((await kanban.isDone(id)).spend.costUsd).toBe(2);
  expect([kanban.log(), kanban.status()]).toEqual([['Shared'], []]);
});

test('a worker that only waits for a task that never ends is nudged in the end', async () => {
  const clock = fakeClock();
  const kanban = await openKanban({}, {}, { clock });
  kanban.script({ 'Card #1': [{ call: 'task_spawn', input: { command: 'sleep 600' } }] });
  const id = await kanban.add('Serve');
  await kanban.sessionWhere(await kanban.isWorking(id), ({ lastTurn }) => lastTurn === 'completed');
  clock.advance(15 * 60_000);
  await kanban.cardWhere(id, ({ notBefore }) => notBefore);
  clock.advance(2000);
  await kanban.isDone(id);
  await kanban.until(() => kanban.board().tasks.every(({ status }) => status !== 'running'));
  expect((await kanban.card(id)).runs).toHaveLength(1);
});
