import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fakeClock } from './support/clock.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { isAlive } from './support/processes.ts';
import { entry, serve } from './support/serve.ts';
import { untilFile } from './support/steps.ts';
import { connectUser } from './support/user.ts';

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

// The small disk is a mount that only the hub's namespace has, which takes Linux.
test.runIf(process.platform === 'linux')(
  'on a disk that is really full, calls say so, and nothing stored is lost',
  async () => {
    const world = await worldForTest();
    const onSmallDisk = ['--dev-bind', '/', '/', '--size', String(8 * 2 ** 20), '--tmpfs', world.dataDir];
    const holder = spawn('bwrap', [...onSmallDisk, 'sh', '-c', 'echo $$; read line']);
    onTestFinished(() => void holder.stdin.end());
    const [pid] = await once(createInterface(holder.stdout), 'line');
    const disk = `/proc/${pid}/root${world.dataDir}`;
    const inside = ['nsenter', '-t', pid, '-m', ...(process.getuid() ? ['-U', '--preserve-credentials'] : [])];
    const start = async () => {
      const hub = await serve(world, 0, [...inside, process.execPath, entry], [], disk);
      onTestFinished(() => hub.stop());
      const user = await connectUser(hub);
      onTestFinished(user.close);
      return { ...user, hub };
    };
    const fill = () => expect(() => writeFileSync(`${disk}/filler`, Buffer.alloc(9 * 2 ** 20))).toThrow('ENOSPC');
    const full = { code: 'storage', message: expect.stringContaining('The disk is full') };

    const user = await start();
    await user.call('folder.add', { path: world.folder });
    await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
    await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
    const { id } = await user.call('session.create', { folder: 'shop', provider: 'scripted' });
    const first = await user.send(id, [{ run: `echo ready; ${untilFile('go').run}` }]);
    const second = await user.send(id, 'Next.');
    await user.until(() => user.transcript(id).items[1]?.output);
    fill();
    await expect(user.send(id, 'x'.repeat(4e6))).rejects.toMatchObject(full);
    world.write({ go: '' });
    expect(await user.call('message.list', { sessionId: id })).toMatchObject([{ text: 'Next.' }]);
    rmSync(`${disk}/filler`);
    expect([(await user.result(first)).status, (await user.result(second)).reply]).toEqual(['completed', 'Next.']);

    const items = await user.items(id);
    await user.hub.stop();
    fill();
    const refused = spawnSync(inside[0], [...inside.slice(1), process.execPath, entry, '--port', '0', '--no-open'], {
      env: world.env,
      encoding: 'utf8',
    });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/disk is full/) });
    rmSync(`${disk}/filler`);
    expect(await (await start()).items(id)).toEqual(items);
  },
);
