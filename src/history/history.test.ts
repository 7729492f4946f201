import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cliOf } from '../../tests/support/cli.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { forever } from '../../tests/support/steps.ts';

const told = async (deck, id: string) => (await deck.turn(id, [{ sayNotes: true }])).reply;

test('a rewind reverts the later turns as one, or changes nothing, and loses nothing', async () => {
  const deck = await openDeck();
  const { world } = deck;
  const id = await deck.agent({ approval: 'instant', title: 'Jam' });
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await deck.turn(id, [{ write: 'a.txt', text: 'one\n' }, { say: 'Wrote apricot.' }]);
  const messageId = await deck.send(id, [{ write: 'a.txt', text: 'two\n' }, { say: 'Wrote bramble.' }]);
  await deck.turn(id, [{ run: 'echo made > b.txt' }, { usage: { input: 1, output: 1, costUsd: 2 } }]);
  const before = await deck.items(id);
  await deck.until(() => deck.transcript(id).items.length === before.length);
  const rewind = (more = {}) => deck.call('session.rewind', { id, messageId, revert: true, ...more });

  world.write({ 'a.txt': 'mine\n' });
  expect(await rewind()).toMatchObject({ status: 'conflict', conflicts: [{ path: 'a.txt' }] });
  world.write({ 'a.txt': 'two\n' });
  expect(await rewind()).toMatchObject({ status: 'unconfirmed', inferred: ['b.txt'] });
  expect(await deck.items(id)).toEqual(before);

  const done = await rewind({ confirmed: true });
  expect(done.message.text).toContain('Wrote bramble.');
  expect([world.read('a.txt'), existsSync(world.path('b.txt'))]).toEqual(['one\n', false]);
  expect(await deck.result(messageId)).toMatchObject({ status: 'withdrawn' });
  await expect(rewind()).rejects.toThrow('has no message');
  const notes = await told(deck, id);
  expect(notes).toContain('Assistant: Wrote apricot.');
  expect(notes).not.toMatch(/bramble|b\.txt/);
  expect(await told(deck, id)).toBe('');
  await deck.caughtUp();
  expect(deck.transcript(id).items).toEqual(await deck.items(id));
  expect(deck.board().totals.all.costUsd).toBe(2);

  expect(await deck.call('session.get', { id: done.keptAs })).toMatchObject({
    title: 'Jam (before rewind)',
    archived: true,
    costUsd: 0,
  });
  expect((await deck.items(done.keptAs)).slice(0, -1)).toEqual(
    before.map((item) => ({ ...item, turnId: expect.any(String) })),
  );
  await deck.call('changes.undo', { revertId: done.revert.revertId });
  expect([world.read('a.txt'), world.read('b.txt')]).toEqual(['two\n', 'made\n']);
});

test("a rewind takes in what the session's subagents changed, and keeps files unless asked", async () => {
  const deck = await openDeck();
  const id = await deck.agent({ approval: 'instant' });
  const prompt = JSON.stringify([{ write: 'sub.txt', text: 'sub\n' }]);
  const first = await deck.send(id, [{ call: 'spawn_subagent', input: { name: 'helper', prompt } }]);
  await deck.until(() => deck.transcript(id).items.filter(({ type }) => type === 'turn_end').length === 2);
  const second = await deck.send(id, [{ write: 'own.txt', text: 'own\n' }]);
  await deck.result(second);
  expect(await deck.call('session.rewind', { id, messageId: second })).toMatchObject({ status: 'done', revert: null });
  expect(deck.world.read('own.txt')).toBe('own\n');
  expect(await deck.call('session.rewind', { id, messageId: first, revert: true })).toMatchObject({
    revert: { files: ['own.txt', 'sub.txt'] },
  });
});

test('a session at work is forked up to its running turn, and the fork outlives it and a restart', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ mode: 'chat' });
  const file = await deck.call('attachment.add', {
    sessionId: id,
    name: 'a.txt',
    mediaType: 'text/plain',
    base64: 'amFt',
  });
  const messageId = await deck.send(id, 'apricot', { attachmentIds: [file.id] });
  await deck.send(id, [{ say: 'bramble' }, forever]);
  await deck.sessionWhere(id, ({ recent }) => recent === 'bramble');
  await expect(deck.call('session.rewind', { id, messageId })).rejects.toThrow('is at work');
  await expect(deck.call('session.handOver', { id, provider: 'codex' })).rejects.toThrow('is at work');
  const fork = await deck.call('session.fork', { id });
  expect(fork).toMatchObject({ title: 'apricot (fork)', mode: 'chat', state: 'idle' });
  await deck.call('session.delete', { id });
  await deck.close();

  const again = await openDeck({ world: deck.world });
  const [{ attachments }] = await again.items(fork.id);
  expect(await again.call('attachment.read', { id: attachments[0].id })).toMatchObject({ base64: 'amFt' });
  const notes = await told(again, fork.id);
  expect(notes).toContain('User: apricot');
  expect(notes).not.toContain('bramble');
});

test("a long session's summary keeps its first and latest turns", async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  for (let turn = 1; turn <= 9; turn++) await deck.turn(id, `Step ${turn}. ${'x'.repeat(9000)}`);
  const { text } = await deck.call('session.summary', { id });
  expect(text.match(/User: Step \d|\d turns left out/g)).toEqual([
    'User: Step 1',
    '6 turns left out',
    'User: Step 8',
    'User: Step 9',
  ]);
});

test('the CLI exports, forks, hands over and rewinds', async () => {
  const deck = await openDeck();
  const cli = cliOf(deck.world);
  const id = await deck.agent({ title: '../Jam *now*', approval: 'instant' });
  await deck.turn(id, 'apricot');
  await deck.turn(id, [{ write: 'a.md', text: '```\n' }, { say: 'Written.' }]);
  const [markdown, json, messages, terminal] = await Promise.all([
    cli.run(['session', 'export', id]),
    cli.json('session', 'export', id),
    cli.json('session', 'messages', id),
    cli.run(['session', 'terminal', id]),
  ]);
  expect(markdown.stdout).toMatch(
    /^# \.\.\/Jam \\\*now\\\*\n.*## User, .*> apricot\n.*````diff\n.*\+```\n````\n\nWritten\.\n$/s,
  );
  expect(json).toMatchObject({ version: 1, session: { id }, items: await deck.items(id) });
  expect((await deck.call('session.export', { id })).fileName).toBe('jam-now.md');
  expect(terminal).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot be resumed in a terminal') });

  await deck.call('provider.add', { id: 'other', kind: 'scripted' });
  const [fork, next] = await Promise.all([
    cli.json('session', 'fork', id, '--before', messages[1].messageId),
    cli.json('session', 'handover', id, '--provider', 'other', '--summary', 'Only the lids are left.'),
  ]);
  expect(await told(deck, fork.id)).not.toContain('Written.');
  expect(next).toMatchObject({ providerId: 'other', approval: 'instant' });
  expect(await told(deck, next.id)).toContain('Only the lids are left.');

  expect((await cli.run(['session', 'rewind', id, messages[0].messageId, '--revert'])).stdout).toMatch(
    /Rewound.*a\.md/s,
  );
  expect(existsSync(deck.world.path('a.md'))).toBe(false);
  expect(await told(deck, id)).toBe('');
});
