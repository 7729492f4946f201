import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fakeClock } from './support/clock.ts';
import { openDeck } from './support/deck.ts';
import { isAlive } from './support/processes.ts';
import { untilFile } from './support/steps.ts';

const FULL = 'database or disk is full';

/** A deck whose transactions can be made to fail at their last write, as on a disk that an agent has filled. */
async function openFragileDeck() {
  const clock = fakeClock();
  const deck = await openDeck({ clock });
  const db = new Database(join(deck.world.dataDir, 'crewdeck.db'));
  const faults = vi.spyOn(console, 'error').mockImplementation(() => {});
  const free = () => db.exec('drop trigger if exists full');
  onTestFinished(() => {
    free().close();
    faults.mockRestore();
  });
  return {
    ...deck,
    clock,
    faults,
    fill: () => db.exec(`create trigger full before insert on events begin select raise(abort, '${FULL}'); end`),
    /** Makes room, and lets time pass until `isDone` holds. */
    async recover(isDone) {
      free();
      await vi.waitUntil(() => clock.advance(1000) || isDone(), 30_000);
    },
  };
}

test.each([
  ['session.stop', {}],
  ['session.update', { archived: true }],
])('%s ends the processes of a turn although nothing can be stored', async (name, input) => {
  const deck = await openFragileDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent({ prompt: JSON.stringify([{ run: 'echo $$; exec sleep 600' }]) });
  const pid = Number(await deck.until(() => deck.transcript(id).items[1]?.output));
  deck.fill();
  await expect(deck.call(name, { id, ...input })).rejects.toThrow(FULL);
  await vi.waitUntil(() => !isAlive(pid), 30_000);
  await deck.recover(() => deck.session(id).lastTurn === 'stopped');
  expect((await deck.turn(id, 'Again.')).reply).toBe('Again.');
});

test('the approval of a turn that was stopped meanwhile is withdrawn once there is room', async () => {
  const deck = await openFragileDeck();
  const id = await deck.agent({ prompt: JSON.stringify([{ run: 'touch a' }]) });
  const approval = await deck.nextApproval(id);
  deck.fill();
  await expect(deck.call('approval.allow', { id: approval.id })).rejects.toThrow(FULL);
  await expect(deck.call('session.stop', { id })).rejects.toThrow(FULL);
  await deck.recover(() => deck.session(id).lastTurn === 'stopped');
  expect(await deck.call('approval.list', {})).toEqual([]);
});

test('a turn that ends meanwhile is stored later, and the next message follows', async () => {
  const deck = await openFragileDeck();
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await deck.agent();
  const first = await deck.send(id, [{ run: `echo ready; ${untilFile('go').run}` }]);
  const second = await deck.send(id, 'Next.');
  await deck.until(() => deck.transcript(id).items[1]?.output);
  deck.fill();
  deck.world.write({ go: '' });
  await vi.waitUntil(() => deck.faults.mock.calls.some((call) => /Runner\.finish/.test(String(call))), 30_000);
  await deck.recover(() => deck.session(id).recent === 'Next.');
  expect([(await deck.result(first)).status, (await deck.result(second)).status]).toEqual(['completed', 'completed']);
});

test('a turn that could not be started is started later, and an idle process is still closed', async () => {
  const deck = await openFragileDeck();
  const id = await deck.agent();
  const message = await deck.send(id, [{ rateLimitMs: 3_600_000 }, { say: 'Back.' }]);
  await deck.sessionWhere(id, ({ hold }) => hold);
  deck.fill();
  deck.clock.advance(3_600_000);
  expect((await deck.call('session.get', { id })).parked).toBe(true);
  await deck.recover(() => deck.session(id).lastTurn);
  expect((await deck.result(message)).status).toBe('completed');
});
