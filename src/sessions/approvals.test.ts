import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';

test('a denial and its reason reach the agent, and nothing is written', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [{ write: 'a.txt', text: 'a' }]);
  await deck.call('approval.deny', { id: (await deck.nextApproval(id)).id, reason: 'use b.txt' });
  expect((await deck.result(message)).reply).toContain('The user denied this call: use b.txt');
  expect(existsSync(deck.world.path('a.txt'))).toBe(false);
  expect((await deck.items(id))[1]).toMatchObject({ type: 'tool', status: 'denied' });
});

test('an approval answered from two tabs takes effect once', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [{ run: 'echo ran >> count' }]);
  const approval = await deck.nextApproval(id);
  const answers = await Promise.allSettled([
    deck.call('approval.allow', { id: approval.id }),
    deck.call('approval.allow', { id: approval.id }),
  ]);
  expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await expect(deck.call('approval.deny', { id: approval.id })).rejects.toThrow('already allowed');
  await deck.result(message);
  expect(deck.world.read('count')).toBe('ran\n');
});

test('an approval whose turn has gone is withdrawn', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.send(id, [{ write: 'a.txt', text: 'a' }]);
  const approval = await deck.nextApproval(id);
  await deck.call('session.stop', { id });
  await deck.until(() => deck.board().approvals.length === 0);
  await expect(deck.call('approval.allow', { id: approval.id })).rejects.toThrow('withdrawn');
  expect(existsSync(deck.world.path('a.txt'))).toBe(false);
});

test('"always allow" saves the rule that it showed, for its scope, until it is removed', async () => {
  const deck = await openDeck();
  const [first, second, third] = [await deck.agent(), await deck.agent(), await deck.agent()];
  const script = [{ run: 'touch a' }];
  const messages = [await deck.send(first, script), await deck.send(second, script), await deck.send(third, script)];
  const [one, two] = [await deck.nextApproval(first), await deck.nextApproval(second), await deck.nextApproval(third)];
  const grant = { kind: 'command', prefix: 'touch a', sandboxedOnly: false };
  expect(one.request.grants).toEqual([grant]);

  await deck.call('approval.allow', { id: one.id, always: 'session' });
  await deck.result(messages[0]);
  expect((await deck.turn(first, script)).status).toBe('completed');
  expect(await deck.call('approval.list', {})).toHaveLength(2);

  await deck.call('approval.allow', { id: two.id, always: 'folder' });
  expect((await deck.result(messages[2])).status).toBe('completed');
  const rules = await deck.call('rule.list', {});
  expect(rules).toMatchObject([
    { sessionId: first, grant },
    { sessionId: null, grant },
  ]);

  await deck.call('rule.remove', { id: rules[1].id });
  await deck.send(third, script);
  expect((await deck.nextApproval(third)).request.title).toBe('touch a');
});

test('what no rule can cover cannot be always allowed', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ approval: 'instant' });
  await deck.send(id, [{ write: '../outside.txt', text: 'a' }]);
  const approval = await deck.nextApproval(id);
  await expect(deck.call('approval.allow', { id: approval.id, always: 'folder' })).rejects.toMatchObject({
    field: 'always',
  });
  expect(await deck.call('approval.list', {})).toHaveLength(1);
});

test('changing the mode decides a request that is open', async () => {
  const deck = await openDeck();
  const [allowed, denied] = [await deck.agent(), await deck.agent()];
  const messages = [
    await deck.send(allowed, [{ write: 'a', text: 'a' }]),
    await deck.send(denied, [{ write: 'b', text: 'b' }]),
  ];
  await Promise.all([deck.nextApproval(allowed), deck.nextApproval(denied)]);
  await deck.call('session.update', { id: allowed, approval: 'instant' });
  await deck.call('session.update', { id: denied, mode: 'chat' });
  await Promise.all(messages.map(deck.result));
  expect([existsSync(deck.world.path('a')), existsSync(deck.world.path('b'))]).toEqual([true, false]);
});

test('a question takes an answer', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [{ ask: 'Which?', options: ['Tea', 'Coffee'] }]);
  const approval = await deck.nextApproval(id);
  await expect(deck.call('approval.allow', { id: approval.id })).rejects.toMatchObject({ field: 'answers' });
  await deck.call('approval.allow', { id: approval.id, answers: [['Water']] });
  expect((await deck.result(message)).reply).toBe('Going with: Water');
  expect((await deck.items(id))[1]).toMatchObject({ type: 'decision', outcome: { answers: [['Water']] } });
});

test('accepting a plan switches to act; in instant it is accepted unasked; in chat it never is', async () => {
  const deck = await openDeck();
  const script = [{ plan: 'Write a.' }, { write: 'a', text: 'a' }];
  const careful = await deck.agent({ mode: 'plan' });
  await deck.send(careful, script);
  await deck.call('approval.allow', { id: (await deck.nextApproval(careful)).id });
  expect((await deck.nextApproval(careful)).request.type).toBe('tool');
  expect(await deck.call('session.get', { id: careful })).toMatchObject({ mode: 'act', approval: 'review' });

  await deck.turn(await deck.agent({ mode: 'plan', approval: 'instant' }), script);
  expect(deck.world.read('a')).toBe('a');

  const chat = await deck.agent({ mode: 'chat', approval: 'instant' });
  await deck.send(chat, script);
  expect((await deck.nextApproval(chat)).request.type).toBe('plan');
});

test('reaching the step budget pauses the turn and asks', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ approval: 'instant', stepBudget: 2 });
  const message = await deck.send(
    id,
    ['a', 'b', 'c', 'd', 'e'].map((write) => ({ write, text: '' })),
  );
  const first = await deck.nextApproval(id);
  expect(first.request).toEqual({ type: 'steps', used: 2, more: 2 });
  expect(existsSync(deck.world.path('c'))).toBe(false);
  await deck.call('approval.allow', { id: first.id });
  const second = await deck.nextApproval(id);
  expect((await deck.call('session.get', { id })).turn).toMatchObject({ step: 4, stepLimit: 4 });
  await deck.call('approval.deny', { id: second.id });
  expect((await deck.result(message)).status).toBe('stopped');
  expect([existsSync(deck.world.path('d')), existsSync(deck.world.path('e'))]).toEqual([true, false]);
});

test('a git command that rewrites the tree asks, whatever the rules, while others have uncommitted work', async () => {
  const deck = await openDeck();
  deck.world.write({ a: 'a' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) deck.world.git(...args);
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const [cleaner, writer] = [await deck.agent({ approval: 'instant' }), await deck.agent({ approval: 'instant' })];
  expect((await deck.turn(cleaner, [{ run: 'git reset --hard' }])).status).toBe('completed');
  await deck.turn(writer, [{ write: 'a', text: 'mine' }]);
  await deck.send(cleaner, [{ run: 'git reset --hard' }]);
  expect((await deck.nextApproval(cleaner)).request).toMatchObject({
    why: expect.stringContaining('uncommitted work'),
    grants: [],
  });
});
