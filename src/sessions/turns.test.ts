import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { fakeClock } from '../../tests/support/clock.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { forever, untilFile } from '../../tests/support/steps.ts';
import { connectUser } from '../../tests/support/user.ts';

test('a turn streams, asks, writes and ends', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [
    { say: 'I will write it.', everyMs: 1 },
    { write: 'a.txt', text: 'hello\n' },
    { say: 'Done.' },
  ]);
  const approval = await deck.nextApproval(id);
  expect(approval.request).toMatchObject({
    tool: 'Write',
    action: { edits: [{ op: 'add', patch: '@@ -0,0 +1,1 @@\n+hello\n' }] },
  });
  await deck.call('approval.allow', { id: approval.id });
  expect(await deck.result(message)).toEqual({ status: 'completed', reply: 'Done.', failure: null });
  expect(deck.world.read('a.txt')).toBe('hello\n');
  expect((await deck.items(id)).map((item) => item.type)).toEqual(['message', 'text', 'tool', 'text', 'turn_end']);
});

test('a client that joins in mid-stream gets the whole text', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const words = Array.from({ length: 200 }, (_, index) => `w${index}`).join(' ');
  await deck.send(id, [{ say: words, everyMs: 2 }]);
  const textOf = (user) => user.transcript(id).items[1]?.text ?? '';
  await deck.until(() => textOf(deck).includes('w20 '));
  const late = await connectUser(deck.hub);
  onTestFinished(late.close);
  const seen = [];
  await late.until(() => seen.push(textOf(late)) && textOf(late) === words);
  expect(seen.filter((text) => !words.startsWith(text))).toEqual([]);
});

test('the card shows the tool, the last utterance and an unseen turn', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent();
  const say = 'First.\n\nAll **three** [pass](test.log).\n\n| test | ms |\n|-|-|\n| cart | 3 |';
  const message = await deck.send(id, [untilFile('go'), { say }]);
  const running = await deck.sessionWhere(id, (session) => session.turn?.step === 1);
  expect(running).toMatchObject({
    state: 'tool',
    parked: false,
    turn: { tool: expect.stringContaining('Bash until') },
  });
  deck.world.write({ go: '' });
  await deck.result(message);
  const ended = await deck.call('session.get', { id });
  expect(ended).toMatchObject({ state: 'idle', recent: 'All three pass.', unseen: true, turn: null });
  expect(ended.activityAt).toBeGreaterThanOrEqual(running.activityAt);
});

test('a message sent mid-turn waits, and can be edited, withdrawn or used to steer', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent();
  await deck.send(id, [untilFile('go')]);
  await deck.sessionWhere(id, ({ state }) => state === 'tool');
  const [edited, withdrawn, steered] = [
    await deck.send(id, 'one'),
    await deck.send(id, 'two'),
    await deck.send(id, 'three'),
  ];
  await deck.call('message.edit', { id: edited, text: 'one, reworded' });
  await deck.call('message.withdraw', { id: withdrawn });
  await deck.call('message.steer', { id: steered });
  await deck.until(() => deck.transcript(id).items.some((item) => item.steered));
  expect(deck.transcript(id).mailbox.map(({ text }) => text)).toEqual(['one, reworded']);
  await expect(deck.call('message.edit', { id: steered, text: 'late' })).rejects.toThrow('already reached the agent');

  deck.world.write({ go: '' });
  expect(await deck.result(steered)).toMatchObject({ status: 'completed', reply: 'three' });
  expect(await deck.result(edited)).toMatchObject({ status: 'completed', reply: 'one, reworded' });
  expect(await deck.result(withdrawn)).toMatchObject({ status: 'withdrawn' });
  expect((await deck.items(id)).filter(({ type }) => type === 'turn_end')).toHaveLength(2);
});

test('a broadcast goes through the queue and the approval setting of each recipient', async () => {
  const deck = await openDeck();
  const [careful, quick, stowed] = [await deck.agent(), await deck.agent({ approval: 'instant' }), await deck.agent()];
  await deck.call('session.update', { id: stowed, onBoard: false });
  const sent = await deck.call('session.broadcast', { text: JSON.stringify([{ write: 'a.txt', text: 'a' }]) });
  expect(sent.map(({ sessionId }) => sessionId).sort()).toEqual([careful, quick].sort());
  await deck.nextApproval(careful);
  await deck.sessionWhere(quick, ({ lastTurn }) => lastTurn === 'completed');
  expect(deck.board().approvals).toHaveLength(1);

  const [one] = await deck.call('session.broadcast', {
    sessionIds: [quick],
    preamble: 'We ship today.',
    text: 'Status?',
  });
  expect((await deck.result(one.messageId)).reply).toBe('We ship today.\n\nStatus?');
});

test('a broadcast with one bad recipient reaches nobody', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await expect(deck.call('session.broadcast', { sessionIds: [id, 's_none'], text: 'hi' })).rejects.toThrow('s_none');
  expect(await deck.call('session.get', { id })).toMatchObject({ waitingMessages: 0, title: 'New agent' });
  expect(await deck.items(id)).toEqual([]);
});

test('stop and failure pause the mailbox until the user goes on', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const first = await deck.send(id, [{ say: 'Working.' }, forever]);
  const failing = await deck.send(id, [{ fail: 'The key was refused.' }]);
  const last = await deck.send(id, 'last');
  await deck.sessionWhere(id, ({ recent }) => recent === 'Working.');
  expect(await deck.call('session.stop', { id })).toMatchObject({
    state: 'idle',
    mailboxPaused: true,
    waitingMessages: 2,
    parked: true,
  });
  expect((await deck.result(first)).status).toBe('stopped');
  expect((await deck.result(failing)).status).toBe('paused');

  await deck.call('session.continue', { id });
  expect(await deck.result(failing)).toMatchObject({ status: 'failed', failure: { message: 'The key was refused.' } });
  expect(await deck.call('session.get', { id })).toMatchObject({ state: 'error', mailboxPaused: true });
  await deck.result(await deck.send(id, 'Never mind.'));
  expect((await deck.result(last)).reply).toBe('last');
  await expect(deck.call('session.continue', { id })).rejects.toThrow('nothing to continue');
});

test('continuing repeats a message that the agent never answered, and otherwise says to go on', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  const lastMessage = async () => (await deck.items(id)).findLast(({ type }) => type === 'message');
  const goOn = async () => {
    await deck.call('session.continue', { id });
    await deck.until(() => deck.transcript(id).items.filter(({ type }) => type === 'turn_end').length === turns);
  };
  let turns = 2;
  await deck.turn(id, [{ fail: 'no' }]);
  await goOn();
  expect(await lastMessage()).toMatchObject({ from: { type: 'user' }, text: '[{"fail":"no"}]' });
  await deck.turn(id, [{ say: 'Half.' }, { crash: 'It died.' }]);
  turns = 4;
  await goOn();
  expect(await lastMessage()).toMatchObject({ from: { type: 'hub' }, text: 'Continue from where you left off.' });
});

test('a rate limit that resets in 63 s parks the turn for that long and resumes it', async () => {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const id = await deck.agent();
  const message = await deck.send(id, [{ rateLimitMs: 63_000 }, { say: 'Back.' }]);
  const later = await deck.send(id, 'later');
  const parked = await deck.sessionWhere(id, ({ hold }) => hold);
  expect(parked).toMatchObject({ state: 'queued', hold: { gate: 'rate_limit', until: clock.now() + 63_000 } });
  clock.advance(62_999);
  expect((await deck.call('session.get', { id })).state).toBe('queued');
  clock.advance(1);
  expect(await deck.result(message)).toMatchObject({ status: 'completed', reply: 'Back.' });
  expect((await deck.result(later)).reply).toBe('later');
});

test('a turn that waits out a rate limit can be stopped', async () => {
  const deck = await openDeck({ clock: fakeClock() });
  const id = await deck.agent();
  const message = await deck.send(id, [{ rateLimitMs: 63_000 }]);
  await deck.sessionWhere(id, ({ hold }) => hold);
  expect(await deck.call('session.stop', { id })).toMatchObject({ state: 'idle', waitingMessages: 0 });
  expect((await deck.result(message)).status).toBe('stopped');
});

test('a 1 MB prompt works, and a 100 MB tool output is capped to its start and end', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent();
  const prompt = 'é'.repeat(2 ** 20);
  expect((await deck.turn(id, prompt)).reply === prompt).toBe(true);
  await deck.turn(id, [{ run: 'echo start; head -c 100000000 /dev/zero | tr "\\0" x; echo end' }]);
  const { output } = (await deck.items(id)).findLast(({ type }) => type === 'tool');
  expect(output.length).toBeLessThan(70_000);
  expect(output).toMatch(/^start\nx+\n\[… 99934474 characters left out …\]\nx+end\n$/);
});

test('a long transcript opens with its latest page, and pages back without gaps', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.turn(
    id,
    Array.from({ length: 250 }, (_, index) => ({ say: `line ${index}` })),
  );
  await deck.until(() => deck.transcript(id).items.length > 0);
  expect(deck.transcript(id).items.map(({ n }) => n)).toEqual(Array.from({ length: 100 }, (_, index) => 153 + index));
  const { items } = await deck.call('session.transcript', { id, before: 153, limit: 2 });
  expect(items.map(({ n, text }) => [n, text])).toEqual([
    [151, 'line 149'],
    [152, 'line 150'],
  ]);
});

test('archiving stops a session, and deleting removes it but keeps its cost in the totals', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.send(id, [{ usage: { input: 1, output: 1, costUsd: 2 } }, { write: 'a', text: '' }]);
  await deck.nextApproval(id);
  expect(await deck.call('session.update', { id, archived: true })).toMatchObject({
    state: 'idle',
    lastTurn: 'stopped',
  });
  expect(await deck.call('approval.list', {})).toEqual([]);
  expect(await deck.call('session.list', {})).toEqual([]);
  await expect(deck.send(id, 'hello')).rejects.toThrow('archived');
  await deck.call('session.delete', { id });
  expect(await deck.call('session.list', { archived: true })).toEqual([]);
  expect((await deck.call('board.get', {})).totals.all.costUsd).toBe(2);
});

test('a folder that has gone fails the turn with its path', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  rmSync(deck.world.folder, { recursive: true });
  expect((await deck.turn(id, 'hi')).failure).toEqual({
    cause: 'folder',
    message: expect.stringContaining(deck.world.folder),
  });
});

test('an attachment is typed by its content and belongs to its session', async () => {
  const deck = await openDeck();
  const [id, other] = [await deck.agent(), await deck.agent()];
  const base64 = Buffer.from('\xff\xd8\xff\xe0', 'latin1').toString('base64');
  const file = await deck.call('attachment.add', {
    sessionId: id,
    name: '../shot.png',
    mediaType: 'image/png',
    base64,
  });
  expect(file).toMatchObject({ mediaType: 'image/jpeg', bytes: 4 });
  await expect(deck.send(other, 'look', { attachmentIds: [file.id] })).rejects.toThrow('attachmentIds');
  expect((await deck.result(await deck.send(id, '', { attachmentIds: [file.id] }))).status).toBe('completed');
  expect((await deck.call('attachment.read', { id: file.id })).base64).toBe(base64);
});
