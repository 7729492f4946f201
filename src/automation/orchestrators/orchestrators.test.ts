import { expect, test } from 'vitest';
import { atRest, firesOf, MINUTE, orchestrate, withScenes } from '../../../tests/support/automation.ts';
import { fakeClock } from '../../../tests/support/clock.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { forever } from '../../../tests/support/steps.ts';
import { allowCommands, answers, received, relay, titled, tool } from '../../../tests/support/team.ts';

const START = 'has just set this goal';
const create = (title: string) => tool('agent_create', { title });
const report = (status: string, summary: string) => tool('report_progress', { status, summary });
const watch = (title: string) => tool('watch_session', { chatId: `$chat:${title}` });

async function open(scenes, settings = {}) {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const stage = await withScenes(deck, scenes);
  await orchestrate(deck, settings);
  const state = () => deck.call('orchestrator.get', { id: 'Ship' });
  async function pass(ms: number) {
    clock.advance(ms);
    await atRest(deck);
  }
  return { deck, clock, stage, state, pass, fires: () => firesOf(deck) };
}

test('sessions inherit the approval setting, wear their hats and count against its cap', async () => {
  const { deck, state } = await open([], { approval: 'instant' });
  await atRest(deck);
  const { brainId } = await state();
  expect(deck.session(brainId).kind).toBe('brain');
  const titles = Array.from({ length: 11 }, (_, n) => `w${n}`);
  const made = await answers(deck, brainId, titles.map(create));
  expect(made[10]).toContain('may have 10 sessions');
  const ids = made.slice(0, 10).map(({ chatId }) => chatId);
  const sent = await answers(deck, brainId, [
    tool('assign_hat', { chatId: ids[0], hat: 'Backend', scope: 'Only the API' }),
    tool('watch_session', { chatId: brainId }),
    ...ids.map((id) => relay(id, [{ sayNotes: true }])),
  ]);
  expect(sent[1]).toContain('cannot watch itself');
  expect(sent.slice(2).map(({ status }) => status)).toEqual(ids.map(() => 'sent'));
  await atRest(deck);
  expect(await deck.call('session.get', { id: ids[0] })).toMatchObject({
    approval: 'instant',
    hat: { name: 'Backend' },
  });
  expect((await deck.items(ids[0])).find(({ type }) => type === 'text').text).toMatch(/hat "Backend".*Only the API/s);
  await deck.call('orchestrator.update', { id: 'Ship', approval: 'review' });
  for (const id of [brainId, ids[9]]) expect((await deck.call('session.get', { id })).approval).toBe('review');
});

test('what its sessions create counts against the cap also once their brain is gone', async () => {
  const { deck, state } = await open([], { maxSessions: 2 });
  await atRest(deck);
  const { brainId } = await state();
  const [{ chatId }] = await answers(deck, brainId, [create('api')]);
  await deck.call('session.delete', { id: brainId });
  const [helper, refused] = await answers(deck, chatId, [create('helper'), create('another')]);
  expect(refused).toContain('may have 2 sessions');
  expect((await state()).sessionIds).toContain(helper.chatId);
});

test('a brain directs one session for hours within its caps, a report and its idling being one fire', async () => {
  const work = relay('$chat:api', [relay('$from', 'Did a part.'), { waitMs: 5 }]);
  const { deck, pass, fires, state } = await open([
    { when: START, steps: [create('api'), watch('api'), work] },
    { when: 'went idle', steps: [work] },
  ]);
  await atRest(deck);
  expect(await fires()).toEqual(['start']);
  expect((await state()).waiting).toContain('60 s between fires');
  for (let minute = 1; minute < 120; minute++) await pass(MINUTE);
  expect(await fires()).toEqual(
    ['start', ...Array(23).fill('message+idle')].map((one, n) => (n === 12 ? `${one}+watchdog` : one)),
  );
  expect((await state()).waiting).toContain('12 fires in an hour');
  expect(await deck.call('approval.list', {})).toEqual([]);
  const prompts = await received(deck, (await state()).brainId);
  expect(prompts).toHaveLength(24);
  expect(prompts[1][1]).toMatch(/Ship the shop.*went idle: "api".*Did a part.*"api".*idle/s);
});

test('triggers that come while the brain is busy merge, and its own turns wake nothing', async () => {
  const { deck, clock, pass, fires, state } = await open([{ when: 'pressed Run now', steps: [{ ask: 'Wait?' }] }], {
    schedule: { type: 'every', value: '10m' },
    watchdogMinutes: null,
  });
  const other = await deck.agent();
  await deck.call('orchestrator.update', { id: 'Ship', watched: [other] });
  await deck.call('orchestrator.run', { id: 'Ship' });
  const question = await deck.nextApproval((await state()).brainId);
  for (const _ of [1, 2]) await deck.turn(other, 'Hello');
  clock.advance(25 * MINUTE);
  expect((await state()).waiting).toBe('The brain is busy.');
  await deck.call('approval.allow', { id: question.id, answers: [['Go']] });
  await atRest(deck);
  await deck.turn((await state()).brainId, 'How is it going?');
  await pass(4 * MINUTE);
  expect(await fires()).toEqual(['manual', 'idle+schedule']);
});

test('a dry run changes nothing, and shows the prompt that is then sent', async () => {
  const { deck, pass, state } = await open([], { paused: true });
  const before = await state();
  const first = await deck.call('orchestrator.dryRun', { id: 'Ship' });
  expect([await state(), await deck.call('session.list', {})]).toEqual([before, []]);
  await deck.call('orchestrator.update', { id: 'Ship', paused: false });
  await atRest(deck);
  const second = await deck.call('orchestrator.dryRun', { id: 'Ship' });
  expect(second.triggers).toEqual([{ type: 'watchdog' }]);
  await pass(15 * MINUTE);
  expect((await received(deck, (await state()).brainId)).map(([, text]) => text)).toEqual([
    first.prompt,
    second.prompt,
  ]);
});

test('blocked asks and waits, also across a restart, and done ends all triggers', async () => {
  const { deck: first, clock } = await open(
    [
      { when: START, steps: [create('api'), report('blocked', 'Which currency?')] },
      { when: 'Use euros', steps: [relay('$chat:api', [forever]), report('done', 'Shipped.')] },
    ],
    {},
  );
  await atRest(first);
  await first.call('orchestrator.update', { id: 'Ship', schedule: { type: 'every', value: '1h' } });
  await first.close();
  const deck = await openDeck({ clock, world: first.world });
  const told: string[] = [];
  deck.onEvent((event) => event.type === 'orchestrator.changed' && told.push(event.orchestrator.status));
  clock.advance(180 * MINUTE);
  const [question] = await deck.call('approval.list', {});
  expect([question.request.questions[0].text, await firesOf(deck)]).toEqual(['Which currency?', ['start']]);
  await deck.call('approval.allow', { id: question.id, answers: [['Use euros']] });
  await deck.until(() => told.includes('done'));
  await atRest(deck);
  clock.advance(600 * MINUTE);
  await expect(deck.call('orchestrator.run', { id: 'Ship' })).rejects.toThrow('It is done');
  expect(await firesOf(deck)).toEqual(['start', 'answer+schedule']);
});

test('a pause stops its sessions and fires nothing, and resuming sets them going', async () => {
  const { deck, pass, fires } = await open([
    { when: START, steps: [create('api'), watch('api'), relay('$chat:api', [forever])] },
  ]);
  const api = await titled(deck, 'api');
  await deck.sessionWhere(api, ({ turn }) => turn);
  await deck.call('orchestrator.update', { id: 'Ship', paused: true });
  await atRest(deck);
  await pass(120 * MINUTE);
  expect([(await deck.call('session.get', { id: api })).lastTurn, await fires()]).toEqual(['stopped', ['start']]);
  await deck.call('orchestrator.update', { id: 'Ship', paused: false });
  await atRest(deck);
  expect([(await deck.call('session.get', { id: api })).lastTurn, await fires()]).toEqual([
    'completed',
    ['start', 'resumed'],
  ]);
});

test('done stops what could still spend: a service, and work handed out after the report', async () => {
  const { deck, state, fires, pass } = await open([]);
  await allowCommands(deck);
  await atRest(deck);
  const { brainId } = await state();
  const [{ chatId: server }, { chatId: late }] = await answers(deck, brainId, [create('server'), create('late')]);
  await answers(deck, server, [tool('task_spawn', { command: 'sleep 600', service: true })]);
  await answers(deck, brainId, [report('done', 'Shipped.'), relay(late, [forever])]);
  await deck.until(() => deck.board().tasks[0]?.status === 'stopped');
  await pass(60 * MINUTE);
  expect(await fires()).toEqual(['start']);
  expect((await deck.call('session.list', {})).map((one) => one.state)).toEqual(['idle', 'idle', 'idle']);
});

test('work handed out after done is stopped also if a restart lies between', async () => {
  const { deck: first, clock, stage } = await open([], { paused: true });
  stage([{ when: START, steps: [create('api'), report('done', 'Shipped.'), forever] }]);
  const told: string[] = [];
  first.onEvent((event) => event.type === 'orchestrator.changed' && told.push(event.orchestrator.status));
  await first.call('orchestrator.update', { id: 'Ship', paused: false });
  await first.until(() => told.includes('done'));
  const api = await titled(first, 'api');
  await first.call('pause.set', { paused: true });
  await first.close();
  stage([{ steps: [relay(api, [forever])] }]);
  const deck = await openDeck({ clock, world: first.world });
  await deck.call('pause.set', { paused: false });
  await deck.sessionWhere(api, ({ lastTurn, mailboxPaused }) => lastTurn === 'stopped' || mailboxPaused);
  expect((await deck.call('session.get', { id: api })).turn).toBeNull();
});

test('three failed fires in a row pause it with the reason, and lose no report', async () => {
  const { deck, stage, pass, state } = await open([
    { when: START, steps: [create('api'), relay('$chat:api', [relay('$from', 'The key fact')])] },
    { steps: [{ fail: 'No credit' }] },
  ]);
  await atRest(deck);
  for (const _ of [1, 2]) await pass(15 * MINUTE);
  expect((await state()).status).toBe('active');
  await pass(15 * MINUTE);
  expect(await state()).toMatchObject({ status: 'paused', pauseReason: '3 fires failed in a row: No credit' });
  stage([]);
  await deck.call('orchestrator.update', { id: 'Ship', paused: false });
  await pass(MINUTE);
  expect((await received(deck, (await state()).brainId)).at(-1)[1]).toContain('The key fact');
});

test('a fire that a restart cuts short is taken up, and a deleted brain is replaced', async () => {
  const { deck: first, clock, state } = await open([{ when: START, steps: [forever] }]);
  const { brainId } = await state();
  await first.sessionWhere(brainId, ({ turn }) => turn);
  await first.close();
  clock.advance(MINUTE);
  const deck = await openDeck({ clock, world: first.world });
  await atRest(deck);
  await deck.call('session.delete', { id: brainId });
  await deck.call('orchestrator.run', { id: 'Ship' });
  await atRest(deck);
  expect(await firesOf(deck)).toEqual(['start', 'resumed', 'manual']);
  await deck.call('orchestrator.delete', { id: 'Ship' });
  expect([await deck.call('orchestrator.list', {}), await deck.call('session.list', {})]).toEqual([[], []]);
});
