import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { forever, untilFile } from '../../tests/support/steps.ts';

const messagesOf = async (deck, id) =>
  (await deck.items(id)).flatMap((item) => (item.type === 'message' ? item.text : []));

test('an archived session cannot be continued, and keeps its mailbox for when it is restored', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.send(id, [forever]);
  const waiting = await deck.send(id, 'later');
  await deck.call('session.update', { id, archived: true });
  await expect(deck.call('session.continue', { id })).rejects.toThrow('archived');
  await expect(deck.call('session.commands', { id })).rejects.toThrow('archived');
  await deck.call('session.update', { id, archived: false });
  await deck.call('session.continue', { id });
  expect((await deck.result(waiting)).reply).toBe('later');

  const unnamed = await deck.agent();
  await deck.call('session.update', { id: unnamed, archived: true });
  await expect(deck.send(unnamed, 'hi')).rejects.toThrow('"New agent" is archived');
});

test('continuing after a failure takes up the failed message before those that waited behind it', async () => {
  const deck = await openDeck();
  await deck.call('provider.update', { id: 'scripted', concurrency: 1 });
  const [blocker, id] = [await deck.agent({ prompt: JSON.stringify([forever]) }), await deck.agent()];
  const [first] = [await deck.send(id, 'write it'), await deck.send(id, 'test it')];
  const last = await deck.send(id, 'commit it');
  rmSync(deck.world.folder, { recursive: true });
  await deck.call('session.stop', { id: blocker });
  expect((await deck.result(first)).status).toBe('failed');

  mkdirSync(deck.world.folder);
  await deck.call('session.continue', { id });
  await deck.result(last);
  expect(await messagesOf(deck, id)).toEqual(['write it', 'write it', 'test it', 'commit it']);
});

test('an agent is told that it has left chat mode, although the first turn after that never reached it', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ provider: 'claude', mode: 'chat' });
  await deck.turn(id, 'Look.');
  await deck.call('session.update', { id, mode: 'act' });
  await deck.call('provider.update', { id: 'claude', command: deck.world.path('missing') });
  expect((await deck.turn(id, 'Act.')).status).toBe('failed');
  await deck.call('provider.update', { id: 'claude', command: null });
  await deck.turn(id, 'Act now.');
  expect(deck.world.model.saw('has left chat mode')).toBe(true);
});

test('a write that waited for a file is refused if the session has left act mode meanwhile', async () => {
  const deck = await openDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const [holder, id] = [await deck.agent({ approval: 'instant' }), await deck.agent({ approval: 'instant' })];
  await deck.send(holder, [{ write: 'a', text: 'one' }, untilFile('go')]);
  await deck.sessionWhere(holder, ({ turn }) => turn?.step === 2);
  const message = await deck.send(id, [{ edit: 'a', from: 'one', to: 'two' }]);
  await deck.sessionWhere(id, ({ hold }) => hold?.gate === 'file');
  await deck.call('session.update', { id, mode: 'chat' });
  deck.world.write({ go: '' });
  expect((await deck.result(message)).reply).toContain('chat mode');
  expect(deck.world.read('a')).toBe('one');
});

test.each(['npm run *', 'npm test:*', 'git*', '*'])(
  'the rule "%s", which would match nothing, is refused',
  async (prefix) => {
    const deck = await openDeck();
    await expect(deck.call('rule.add', { folder: 'shop', grant: { kind: 'command', prefix } })).rejects.toThrow(
      'grant.prefix: leave out the *',
    );
  },
);

test('deleting a session removes the copies of its attachments', async () => {
  const deck = await openDeck();
  const temp = deck.world.env.TMPDIR;
  vi.stubEnv('TMPDIR', temp);
  onTestFinished(() => void vi.unstubAllEnvs());
  const id = await deck.agent();
  const file = await deck.call('attachment.add', { sessionId: id, name: 'a.txt', mediaType: '', base64: 'YQ==' });
  await deck.result(await deck.send(id, 'look', { attachmentIds: [file.id] }));
  const copies = join(
    temp,
    readdirSync(temp).find((name) => name.startsWith('crewdeck-files-')),
    id,
  );
  expect(existsSync(copies)).toBe(true);
  await deck.call('session.delete', { id });
  expect(existsSync(copies)).toBe(false);
});

test('a reply that ends in a million empty lines does not hold the hub up', async () => {
  const deck = await openDeck();
  const id = await deck.agent();
  await deck.turn(id, `Done.${'\n'.repeat(1_000_000)}`);
  expect((await deck.call('session.get', { id })).recent).toBe('Done.');
});

test('whatever the user does at whatever moment, no message is lost or doubled and nothing stays open', async () => {
  const faults = vi.spyOn(console, 'error');
  onTestFinished(() => faults.mockRestore());
  let deck = await openDeck();
  await deck.call('provider.update', { id: 'scripted', concurrency: 1 });
  const ids = [await deck.agent(), await deck.agent({ stepBudget: 1 }), await deck.agent({ approval: 'instant' })];
  const sent = [];
  const scripts = [
    [{ say: 'a b c', everyMs: 1 }],
    [{ write: 'a', text: 'a' }, { read: 'a' }],
    [{ ask: 'Well?' }],
    [{ run: 'sleep 0.01' }],
    [{ rateLimitMs: 3_600_000 }],
    [{ crash: 'It died.' }],
    [{ fail: 'No.' }],
    [forever],
  ];
  const send = (steer) => async (id, n) => sent.push([id, await deck.send(id, scripts[n], { steer })]);
  const onMessage = (name) => () => deck.call(name, { id: sent.at(-1)?.[1] ?? 'none' });
  const onApproval = (name) => () => deck.call(name, { id: deck.board().approvals[0]?.id ?? 'none' });
  const moves = [
    send(false),
    send(false),
    send(true),
    onMessage('message.steer'),
    onMessage('message.withdraw'),
    onApproval('approval.allow'),
    onApproval('approval.deny'),
    (id) => deck.call('session.stop', { id }),
    (id) => deck.call('session.continue', { id }),
    (id, n) => deck.call('session.update', { id, archived: n < 2 }),
    (id, n) => deck.call('session.update', { id, mode: n < 2 ? 'chat' : 'act' }),
    async (_, n) => {
      const id = await deck.agent({ prompt: JSON.stringify(scripts[n]) });
      await Promise.all([deck.call('session.delete', { id }), deck.send(id, 'more', { steer: true })]);
    },
  ];
  const expected = (error) => expect(error.code, error.message).toMatch(/conflict|not_found|invalid/);
  const move = fc.tuple(fc.constantFrom(...moves), fc.constantFrom(...ids), fc.nat(scripts.length - 1));
  const bursts = fc.sample(fc.array(move, { minLength: 1, maxLength: 4 }), {
    seed: 1,
    numRuns: 150,
  });
  for (const [index, burst] of bursts.entries()) {
    await Promise.all(burst.map(([act, id, n]) => act(id, n).catch(expected)));
    if (index % 60 < 59) continue;
    await deck.close();
    deck = await openDeck({ world: deck.world });
  }

  for (const id of ids) await deck.call('session.stop', { id });
  expect(await deck.call('approval.list', {})).toEqual([]);
  for (const id of ids) {
    const [items, waiting] = [await deck.items(id), await deck.call('message.list', { sessionId: id })];
    const session = await deck.call('session.get', { id });
    expect(session).toMatchObject({ turn: null, parked: true, waitingMessages: waiting.length });
    expect(items.filter((item) => item.streaming || item.status === 'running')).toEqual([]);
    const lastOfTurn = new Map(items.map((item) => [item.turnId, item.type]));
    expect([...lastOfTurn.values()]).toEqual(items.flatMap(({ type }) => (type === 'turn_end' ? type : [])));
    const placed = [...items.map(({ messageId }) => messageId), ...waiting.map((message) => message.id)];
    for (const [, message] of sent.filter(([to]) => to === id)) {
      const { status } = await deck.result(message);
      expect(placed.filter((other) => other === message)).toHaveLength(status === 'withdrawn' ? 0 : 1);
    }
  }
  expect(faults.mock.calls).toEqual([]);
});
