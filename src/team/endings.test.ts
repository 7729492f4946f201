import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';
import { allowCommands, relay, spawn, tool } from '../../tests/support/team.ts';

test('whatever the user does at whatever moment, no subagent is answered for twice and nobody waits for ever', async () => {
  const faults = vi.spyOn(console, 'error');
  onTestFinished(() => faults.mockRestore());
  let deck = await openDeck();
  await allowCommands(deck);
  await deck.call('settings.update', { relaysOneWay: 1 });
  const ids = [await deck.agent(), await deck.agent(), await deck.agent()];
  const jobs = [
    [{ say: 'a b c', everyMs: 5 }],
    [relay('$from', 'done')],
    [{ fail: 'No.' }],
    [{ crash: 'It died.' }],
    [spawn('leaf', 'hi')],
    [tool('task_spawn', { command: 'true', outsideSandbox: true })],
    [relay(ids[0], 'a'), relay(ids[1], 'b'), relay(ids[1], 'c')],
  ];
  const pick = (list, n) => list[n % list.length]?.id ?? 'none';
  const anyone = (n) => pick(deck.board().sessions, n);
  const delegate = (id, n) => deck.send(id, [relay(ids[n % 3], jobs[n % jobs.length])]);
  const moves = [
    delegate,
    delegate,
    (id, n) => deck.send(id, [spawn('child', jobs[n % jobs.length])]),
    (_, n) => deck.call('session.stop', { id: anyone(n) }),
    (_, n) => deck.call('session.continue', { id: anyone(n) }),
    (_, n) => deck.call(n % 2 ? 'approval.allow' : 'approval.deny', { id: pick(deck.board().approvals, n) }),
    (_, n) =>
      deck.call('session.delete', {
        id: pick(
          deck.board().sessions.filter(({ parentId }) => parentId),
          n,
        ),
      }),
    async (id, n) => deck.call('message.withdraw', { id: pick(await deck.call('message.list', { sessionId: id }), n) }),
  ];
  const expected = (error) => expect(error.code, error.message).toMatch(/conflict|not_found/);
  const move = fc.tuple(fc.constantFrom(...moves), fc.constantFrom(...ids), fc.nat(1000));
  const bursts = fc.sample(fc.array(move, { minLength: 1, maxLength: 3 }), { seed: 1, numRuns: 60 });
  for (const [index, burst] of bursts.entries()) {
    await Promise.all(burst.map(([act, id, n]) => act(id, n).catch(expected)));
    if (index % 25 < 24) continue;
    await deck.close();
    deck = await openDeck({ world: deck.world });
  }

  // The user lets everything go on, until nothing is left that waits for them.
  for (;;) {
    const seen = deck.board();
    const { approvals, sessions, tasks } = await deck.call('board.get', {});
    const [approval, paused] = [approvals[0], sessions.find(({ mailboxPaused }) => mailboxPaused)];
    const busy =
      sessions.some(({ turn, state }) => turn || state === 'queued') ||
      tasks.some(({ status }) => status === 'running');
    if (approval) await deck.call('approval.deny', { id: approval.id }).catch(expected);
    else if (paused) await deck.send(paused.id, 'go on');
    else if (busy) await deck.until(() => deck.board() !== seen);
    else break;
  }
  const { edges, sessions } = await deck.call('board.get', {});
  expect(edges.filter(({ waiting }) => waiting)).toEqual([]);
  for (const { id, parentId } of sessions.filter(({ kind }) => kind === 'subagent')) {
    const kinds = (await deck.call('relay.list', { sessionId: id, peer: parentId })).map(({ kind }) => kind);
    expect(kinds.filter((kind) => kind === 'result' || kind === 'notice').length).toBeLessThanOrEqual(1);
  }
  expect(faults.mock.calls).toEqual([]);
});
