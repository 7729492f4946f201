import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fakeClock } from '../../tests/support/clock.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { done, openKanban } from '../../tests/support/kanban.ts';
import { DEFAULT_LIMIT } from '../contract/index.ts';

const HOUR = 3_600_000;
const cost = (costUsd, input = 1000) => ({ usage: { input, output: 0, costUsd } });
const write = (name) => ({ write: name, text: 'x' });
const has = (deck, name) => existsSync(join(deck.world.folder, name));
const heldBy = (deck, id, gate) => deck.sessionWhere(id, ({ hold }) => hold?.gate === gate);
const usedBy = async (deck, scope, id = '') => (await deck.call('budget.get', { scope, id })).used.costUsd;

function alertsOf(deck) {
  const levels = [];
  deck.onEvent((event) => event.type === 'budget.alert' && levels.push(event.level));
  return () => deck.caughtUp().then(() => levels);
}

test('a turn warns once, waits at its next step, and goes on when the offer is taken', async () => {
  const deck = await openDeck();
  const alerts = alertsOf(deck);
  const id = await deck.agent({ title: 'api', approval: 'instant' });
  await deck.call('budget.set', { scope: 'session', id, usd: 1 });
  const message = await deck.send(id, [cost(0.8), cost(0.1), write('a'), cost(0.1), cost(0.1), write('b')]);
  const { hold, state } = await heldBy(deck, id, 'budget');
  expect([state, hold.text]).toEqual(['queued', 'Session "api" has reached its limit of $1 in all']);
  expect([has(deck, 'a'), has(deck, 'b')]).toEqual([true, false]);
  expect((await deck.turn(await deck.agent(), 'Others work.')).status).toBe('completed');

  const [offer, ...more] = deck.board().approvals;
  expect([offer.request.yes, more]).toEqual(['Raise to $2 in all', []]);
  await deck.call('approval.allow', { id: offer.id });
  expect((await deck.result(message)).status).toBe('completed');
  expect(has(deck, 'b')).toBe(true);
  expect(await alerts()).toEqual(['warning', 'reached']);
});

test("the day's limit outlasts a deleted session, a declined offer and a restart, and ends at midnight", async () => {
  const clock = fakeClock();
  const first = await openDeck({ clock });
  await first.call('budget.set', { scope: 'day', tokens: 1000 });
  const [spender, id] = [await first.agent(), await first.agent()];
  await first.turn(spender, [cost(0.01)]);
  await first.call('session.delete', { id: spender });
  const message = await first.send(id, 'Tomorrow.');
  await heldBy(first, id, 'budget');
  await first.call('approval.deny', { id: (await first.nextApproval(id)).id });
  await first.close();

  const deck = await openDeck({ clock, world: first.world });
  const alerts = alertsOf(deck);
  expect((await heldBy(deck, id, 'budget')).hold.until).toBe(clock.now() + 12 * HOUR);
  expect(await deck.call('approval.list', {})).toEqual([]);
  clock.advance(12 * HOUR);
  expect((await deck.result(message)).reply).toBe('Tomorrow.');
  await deck.turn(id, [cost(0.01)]);
  expect(await alerts()).toEqual(['reached']);
  await deck.nextApproval(id);
  clock.advance(24 * HOUR);
  expect(await deck.call('approval.list', {})).toEqual([]);
});

test("a lead's limit counts and holds its teammates' subagents, and leaving takes nothing off", async () => {
  const deck = await openDeck();
  const [lead, mate] = [await deck.agent(), await deck.agent({ approval: 'instant' })];
  await deck.call('team.add', { id: mate, teamOf: lead });
  await deck.call('budget.set', { scope: 'session', id: lead, usd: 3 });
  const prompt = JSON.stringify([cost(2), write('a'), { say: 'Written.' }]);
  await deck.turn(mate, [cost(1), { call: 'spawn_subagent', input: { name: 'sub', prompt } }]);
  const sub = await deck.until(() =>
    deck.board().sessions.find(({ parentId, hold }) => parentId && hold?.gate === 'budget'),
  );
  expect(await deck.call('relay.list', { sessionId: mate })).not.toContainEqual(
    expect.objectContaining({ from: sub.id }),
  );

  await deck.call('team.leave', { id: mate });
  await deck.sessionWhere(mate, ({ recent }) => recent.includes('Written.'));
  await deck.call('session.delete', { id: mate });
  expect(await usedBy(deck, 'session', lead)).toBe(3);
  await deck.send(lead, 'More.');
  await heldBy(deck, lead, 'budget');
});

test('a subagent whose last words reach the limit still gives its result', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.call('budget.set', { scope: 'day', usd: 1 });
  const prompt = JSON.stringify([cost(1), { say: 'Found it.' }]);
  await deck.send(id, [{ call: 'spawn_subagent', input: { name: 'sub', prompt } }]);
  await deck.sessionWhere(id, ({ hold, waitingMessages }) => waitingMessages && hold?.gate === 'budget');
  await deck.call('approval.allow', { id: deck.board().approvals[0].id });
  expect((await deck.sessionWhere(id, ({ recent }) => recent.includes('Found it.'))).failure).toBeNull();
});

test('a project has a daily limit by default, at which its worker waits without a crash or a nudge', async () => {
  const clock = fakeClock();
  const deck = await openKanban({}, {}, { clock });
  deck.script({ Costly: [cost(DEFAULT_LIMIT.usd), done()] });
  const costly = await deck.add('Costly');
  const worker = await deck.isWorking(costly);
  await heldBy(deck, worker, 'budget');
  await deck.setProject({ workers: 2 });
  const next = await deck.add('Next');
  for (let hour = 0; hour < 11; hour++) clock.advance(HOUR);
  expect(await deck.call('project.get', { project: 'P' })).toMatchObject({ paused: false, hold: { gate: 'budget' } });
  expect(await deck.card(next)).toMatchObject({ column: 'backlog', runs: [] });

  clock.advance(HOUR);
  await Promise.all([deck.isDone(costly), deck.isDone(next)]);
  expect(await deck.messagesTo(worker)).toHaveLength(1);
  expect(await deck.call('budget.get', { scope: 'project', id: 'P' })).toMatchObject({
    used: { costUsd: 0 },
    total: { costUsd: DEFAULT_LIMIT.usd },
  });
  await deck.call('project.delete', { project: 'P' });
  expect((await deck.call('usage.report', {})).projects).toMatchObject([{ name: 'P', costUsd: DEFAULT_LIMIT.usd }]);
});

test('held turns leave their slots and processes to other work, and can be stopped', async () => {
  const deck = await openDeck();
  await deck.call('provider.update', { id: 'scripted', concurrency: 1 });
  const held = [await deck.agent(), await deck.agent()];
  for (const id of held) {
    await deck.call('budget.set', { scope: 'session', id, usd: 1 });
    await deck.send(id, [cost(1), write('a')]);
    await heldBy(deck, id, 'budget');
  }
  expect((await deck.turn(await deck.agent(), 'Free.')).reply).toBe('Free.');
  await deck.call('session.stop', { id: held[0] });
  await deck.sessionWhere(held[0], ({ lastTurn }) => lastTurn === 'stopped');
});

test('a hold ends soon after the machine has slept through midnight', async () => {
  const timers = fakeClock();
  let slept = 0;
  const deck = await openDeck({ clock: { ...timers, now: () => timers.now() + slept } });
  await deck.call('budget.set', { scope: 'day', usd: 1 });
  const id = await deck.agent({ approval: 'instant' });
  const message = await deck.send(id, [cost(1), write('a')]);
  await heldBy(deck, id, 'budget');
  slept = 20 * HOUR;
  timers.advance(60_000);
  expect((await deck.result(message)).status).toBe('completed');
});

test('Pause-all holds a step, a message and a card across a restart, and loses none', async () => {
  const first = await openKanban();
  first.script({ 'Later.': [{ say: 'Now.' }], 'where you left off': [write('b')] });
  const [busy, idle] = [await first.agent(), await first.agent()];
  const running = await first.send(busy, [{ ask: 'Ready?' }, write('a')]);
  const question = await first.nextApproval(busy);
  await first.call('pause.set', { paused: true });
  await first.call('approval.allow', { id: question.id, answers: [['Yes']] });
  await heldBy(first, busy, 'paused');
  const waiting = await first.send(idle, 'Later.');
  const card = await first.add('Card');
  await first.close();

  const deck = await openKanban({}, {}, { world: first.world });
  expect(deck.board().paused).toBe(true);
  for (const id of [busy, idle]) expect((await heldBy(deck, id, 'paused')).failure).toBeNull();
  expect((await deck.card(card)).column).toBe('backlog');
  await deck.call('pause.set', { paused: false });
  for (const message of [running, waiting]) expect((await deck.result(message)).status).toBe('completed');
  expect(has(deck, 'b')).toBe(true);
  await deck.isDone(card);
});

test('Pause-all ends a verify run, and the card lands afterwards', async () => {
  const deck = await openKanban({ verify: 'sleep 600' });
  deck.script({ Card: [write('a'), done()] });
  const card = await deck.add('Card');
  await deck.cardWhere(card, ({ phase, note }) => phase === 'landing' && note);
  await deck.call('pause.set', { paused: true });
  await deck.cardWhere(card, ({ note }) => !note);
  await deck.setProject({ verify: 'true' });
  expect(await deck.card(card)).toMatchObject({ phase: 'landing', commit: null, verifyRuns: [] });
  await deck.call('pause.set', { paused: false });
  await deck.isDone(card);
});

test('while usage cannot be read nothing starts, and what was spent meanwhile is counted', async () => {
  const faults = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => faults.mockRestore());
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const id = await deck.agent();
  const sqlite = new Database(join(deck.world.dataDir, 'crewdeck.db'));
  onTestFinished(() => void sqlite.close());
  sqlite.exec('alter table budget_spend rename to away');
  await deck.turn(id, [cost(1)]);
  const message = await deck.send(id, [cost(1)]);
  clock.advance(5000);
  expect((await heldBy(deck, id, 'budget')).hold.text).toContain('Usage cannot be read');
  sqlite.exec('alter table away rename to budget_spend');
  clock.advance(5000);
  await deck.result(message);
  expect(await usedBy(deck, 'day')).toBe(2);
});

test('usage is reported by day, model and folder, and exported with titles as text', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const id = await deck.agent({ title: '=SUM(1,"2")', model: 'priced' });
  await deck.turn(id, [cost(1.5)]);
  await deck.call('session.delete', { id });
  clock.advance(48 * HOUR);
  await deck.turn(await deck.agent({ title: 'Plain; too;=1+1', model: 'homemade' }), [cost(undefined, 70)]);

  expect(await deck.call('usage.report', { days: 3 })).toMatchObject({
    days: [{ name: '2030-03-04', costUsd: 1.5 }, { tokens: 0 }, { name: '2030-03-06', costUsd: null, tokens: 70 }],
    models: [{ name: 'priced' }, { name: 'homemade', costUsd: null }],
    folders: [{ name: 'shop', costUsd: 1.5, tokens: 1070, unpricedTokens: 70 }],
  });
  expect((await deck.call('usage.report', { from: '2030-03-05' })).total.tokens).toBe(70);
  const [, deleted, unpriced] = (await deck.call('usage.export', {})).csv.split('\r\n');
  expect(deleted).toBe(`2030-03-04,${id},"'=SUM(1,""2"")","shop","","priced",1000,0,0,0,1000,0,1.500000`);
  expect(unpriced).toMatch(/,"Plain; too;'=1\+1",.*,70,70,$/);

  for (const [name, input, problem] of [
    ['usage.report', { from: '2030-02-30' }, 'from: must be a date'],
    ['usage.report', { from: '2030-04-01' }, 'from: must not be after 2030-03-06'],
    ['budget.set', { scope: 'day', usd: 0 }, 'usd: must be at least 0.01'],
    ['budget.set', { scope: 'day', usd: 1, per: 'total' }, 'always by the day'],
    ['budget.set', { scope: 'project', id: 'none', usd: 1 }, 'there is no project "none"'],
  ])
    await expect(deck.call(name, input)).rejects.toThrow(problem);
});
