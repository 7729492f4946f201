import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { type FSWatcher, readdirSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import WebSocket from 'ws';
import { type Board, LiveClient, reduceBoard } from '../../src/contract/index.ts';
import { processTable } from '../../src/providers/process-table.ts';
import { processesOf } from '../support/processes.ts';
import { seeded } from '../support/random.ts';
import { entry, serve } from '../support/serve.ts';
import type { World } from '../support/world.ts';
import { checkStored, unfinished } from './invariants.ts';
import { openLine } from './line.ts';
import { createLoad, isDraft } from './load.ts';

const PROGRAMS = ['claude', 'codex'];
/** What has not come to rest by then is stuck. */
const STUCK_MS = 90_000;
const LOGGING_FAULTS = ['sh', '-c', 'exec "$@" 2>> ~/faults', 'sh', process.execPath, entry];

/** Waits until `look` finds nothing. */
async function untilNone(what: string, look: () => Promise<unknown[]>) {
  const deadline = Date.now() + STUCK_MS;
  for (let found = await look(); found.length > 0; found = await look()) {
    assert(Date.now() < deadline, `${what}: ${JSON.stringify(found, null, 2)}`);
    await sleep(100);
  }
}

async function withDescendants(pids: number[]) {
  const [table, family] = [await processTable(), new Set(pids)];
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return [...family];
}

const untilGone = (pids: number[]) =>
  untilNone('Processes are left over', async () =>
    (await processTable()).flatMap(({ pid }) => (pids.includes(pid) ? describe(pid) : [])),
  );

const describe = (pid: number) => spawnSync('ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;

/**
 * Keeps the built hub busy, kills it or an agent program `kills` times, and checks every promise after each. The seed
 * fixes the work and the faults; where the hub has got to at that moment is up to the machine.
 */
export async function runChaos(
  world: World,
  { kills, seed }: { kills: number; seed: number },
  tell = (_: string) => {},
) {
  const random = seeded(seed);
  const line = await openLine();
  let hub = await serve(world, 0, LOGGING_FAULTS);
  let live: LiveClient | undefined;
  line.leadTo(hub.port);
  try {
    const { token } = await line.client(hub.token)('token.create', { name: 'chaos' });
    const call = line.client(token);
    const load = await createLoad(world, call);
    const underWay = new Set<Promise<unknown>>();
    const failures: unknown[] = [];
    const begin = (work: Promise<unknown>) => {
      const settled = work.catch((error) => failures.push(error)).finally(() => underWay.delete(settled));
      underWay.add(settled);
    };

    // The user answers from what the socket shows, so an approval that it fails to bring stays open.
    let board: Board;
    const [answered, whim] = [new Set<string>(), seeded(seed + 1)];
    live = new LiveClient({ url: line.url, token, WebSocket });
    live.subscribe('board', (frame) => {
      if (frame.type === 'snapshot') board = frame.board;
      if (frame.type === 'event') board = reduceBoard(board, frame.event);
      for (const approval of board.approvals.filter(({ id }) => !answered.has(id))) {
        answered.add(approval.id);
        const allow = !whim.oneIn(5);
        begin(sleep(whim.below(150)).then(() => load.answer(approval, allow)));
      }
    });

    async function work(program: string | undefined) {
      if (program) begin(load.run(program));
      for (let jobs = 4 + random.below(10); jobs > 0; jobs--) {
        if (random.oneIn(5)) line.loseReply();
        begin(load.run(random.pick(load.kinds.filter((kind) => !PROGRAMS.includes(kind)))));
        await sleep(random.below(120));
        if (random.oneIn(10)) line.cut();
      }
    }

    /** A revert is over too soon for chance to hit it, so the hub is frozen at its first draft, to be killed there. */
    let interruptedReverts = 0;
    async function workIntoRevert() {
      const others = work(undefined);
      let watcher: FSWatcher | undefined;
      await new Promise<void>((resolve) => {
        const cue = async (directory: string) => {
          await others;
          watcher = watch(directory, (_, name) => {
            if (!name || !isDraft(name)) return;
            process.kill(hub.pid, 'SIGSTOP');
            watcher?.close();
            if (readdirSync(directory).some(isDraft)) interruptedReverts++;
            resolve();
          });
        };
        begin(load.run('revert', cue).finally(resolve));
      });
      watcher?.close();
      await others;
    }

    async function killHub() {
      const family = await withDescendants([hub.pid]);
      line.leadTo(undefined);
      await hub.stop('SIGKILL');
      const orphans = [...family, ...(await processesOf(world))];
      hub = await serve(world, 0, LOGGING_FAULTS);
      line.leadTo(hub.port);
      await untilGone(orphans);
    }

    async function killProgram(program: string) {
      let victim: number | undefined;
      await untilNone('No process came to kill', async () => {
        const children = (await processTable()).filter(({ parent }) => parent === hub.pid);
        const own = children.filter(({ pid }) => new RegExp(`node_modules/\\S*${program}`).test(describe(pid)));
        victim = own[0]?.pid;
        return victim ? [] : [program];
      });
      const family = await withDescendants([victim]);
      spawnSync('kill', ['-9', String(victim)]);
      await untilGone(family);
    }

    async function comeToRest() {
      await untilNone('Stuck', async () => {
        // A failed turn pauses its mailbox until the user speaks.
        for (const { id, mailboxPaused, lastTurn } of board.sessions)
          if (mailboxPaused && lastTurn === 'failed') await call('session.send', { id, text: 'Go on.' });
        return underWay.size > 0 ? ['a call', ...(await unfinished(call, world))] : unfinished(call, world);
      });
      const shown = ({ sessions, approvals, edges, tasks }: Board) =>
        [sessions, approvals, edges, tasks].map((list) => list.map((entry) => JSON.stringify(entry)).sort());
      await untilNone("The socket's board differs from the hub's", async () => {
        const [stored, heard] = [shown(await call('board.get', {})).flat(), shown(board).flat()];
        return isDeepStrictEqual(stored, heard)
          ? []
          : [stored, heard].map((one, side) => one.filter((entry) => ![heard, stored][side].includes(entry)));
      });
    }

    const killed = { hub: 0, claude: 0, codex: 0 };
    let interruptedTurns = 0;
    for (let kill = 0; kill < kills; kill++) {
      // Of every ten: each program once, the hub with each program at work once, and the hub alone, twice in a revert.
      const program = { 1: 'claude', 3: 'codex', 5: 'claude', 7: 'codex' }[kill % 10];
      const victim = kill % 10 < 5 && program ? program : 'hub';
      if ([4, 8].includes(kill % 10)) await workIntoRevert();
      else await work(program).then(() => sleep(random.below(program ? 1500 : 500)));
      await (victim === 'hub' ? killHub() : killProgram(victim));
      killed[victim]++;
      await comeToRest();
      assert.deepEqual(failures, []);
      assert.equal(world.read('../faults'), '');
      interruptedTurns = checkStored(world, load.ledger);
      world.model.requests.length = 0;
      tell(`${kill + 1}: killed ${victim}; all checks hold`);
    }

    const family = await withDescendants([hub.pid]);
    await hub.stop();
    await untilGone([...family, ...(await processesOf(world))]);
    const reverts = load.ledger.reverts.filter(({ acknowledged }) => acknowledged);
    const acknowledged = Object.fromEntries(
      Object.entries({ ...load.ledger, reverts }).map(([kind, { length }]) => [kind, length]),
    );
    return { seed, killed, interruptedTurns, interruptedReverts, acknowledged };
  } finally {
    live?.close();
    line.close();
    await hub.stop();
  }
}
