import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { BoardEvent } from '../../src/contract/index.ts';
import { DATABASE_FILE } from '../../src/store/schema-version.ts';
import { now, timed } from '../measure.ts';
import { assertWorked } from './checks.ts';
import type { Scene } from './scene.ts';
import { startReceiver } from './steps/access.ts';
import { touching, writing } from './steps/changes.ts';
import { makeBox } from './steps/connections.ts';
import { DONE, script } from './steps/projects.ts';
import { type Timer, until } from './timer.ts';

const DUE_IN_MS = 300;
/** For this long the hub gathers notices, so as to send them as one. */
const GATHER_MS = 3000;

/** What the hub does by itself, from its cause until a client hears of its effect. */
export async function flows(scene: Scene, { record, time }: Timer) {
  const { hub, world, size, chat, project, agent, play } = scene;
  const { call } = hub;
  const waiting = new Set<(event: BoardEvent) => void>();
  await hub.onBoard((event) => {
    for (const look of waiting) look(event);
  });
  /** The time of the next event that passes `test`. */
  const heard = (test: (event: BoardEvent) => unknown) =>
    new Promise<number>((resolve) =>
      waiting.add(function look(event) {
        if (test(event) && waiting.delete(look)) resolve(now());
      }),
    );
  const turnOf = (test: (session) => unknown) =>
    heard((event) => event.type === 'session.changed' && event.session.turn && test(event.session));
  const idle = () => until(async () => (await call('session.list', {})).every(({ state }) => state === 'idle'));
  async function from(cause: () => Promise<unknown>, effect: Promise<number>) {
    const start = now();
    await cause();
    const end = await effect;
    await idle();
    return end - start;
  }
  /** Changes the hub's database behind its back. */
  function rewrite(statement: string, ...values: unknown[]) {
    const database = new Database(join(world.dataDir, DATABASE_FILE));
    database.prepare(statement).run(...values);
    database.close();
  }
  /** A turn whose tool calls all succeed. */
  async function work(id: string, steps: object[]) {
    assertWorked('The turn', await play(id, steps));
    const failed = (await call('session.transcript', { id, limit: 5 })).items.find(({ status }) => status === 'failed');
    if (failed) throw new Error(failed.output);
  }
  /** The longest that another client waits for an answer during `busy`. */
  async function stallDuring(busy: Promise<unknown>) {
    let [longest, ended] = [0, false];
    const ending = busy.finally(() => {
      ended = true;
    });
    for (; !ended; await sleep(5)) longest = Math.max(longest, await timed(() => call('settings.get', {})));
    await ending;
    return longest;
  }

  await call('provider.update', { id: 'scripted', concurrency: 50 });
  await time('sessions', 'a turn in the long chat', () => work(chat, [{ say: 'Hello' }]));
  const everyone = async () => {
    const sent = await call('session.broadcast', { text: 'Hello' });
    for (const { messageId } of sent) await call('message.wait', { id: messageId });
  };
  await time('sessions', 'a broadcast, until all have answered', everyone);

  const [lead, mate] = [await agent('lead'), await agent('mate')];
  const relay = { call: 'agent_send', input: { targetChatId: mate, message: 'Hello', expectReport: false } };
  const spawn = { call: 'spawn_subagent', input: { name: 'Helper', prompt: 'Hello' } };
  await record('teams', "a message, to the turn that its agent's relay starts", () =>
    from(
      () => work(lead, [relay]),
      turnOf(({ id }) => id === mate),
    ),
  );
  await record('teams', "a message, through a subagent, to the turn on that one's result", () =>
    from(
      () => work(lead, [spawn]),
      turnOf(({ kind }) => kind === 'subagent').then(() => {
        const since = Date.now();
        return turnOf(({ id, turn }) => id === lead && turn.startedAt >= since);
      }),
    ),
  );

  // A schedule's slots are whole minutes, so this moves them in the database. Any change makes the hub look again.
  const repeats = await call('repeat.list', {});
  async function lateness(due: typeof repeats) {
    const [at, left] = [Date.now() + DUE_IN_MS, new Set(due.map(({ title }) => title))];
    const ids = JSON.stringify(due.map(({ id }) => id));
    rewrite('update repeats set slot = ? where id in (select value from json_each(?))', at, ids);
    const started = turnOf(({ title }) => left.delete(title) && left.size === 0);
    await call('repeat.update', { id: due[0].id, title: due[0].title });
    await started;
    const late = Date.now() - at;
    await idle();
    return late;
  }
  await record('automation', "a schedule's due time, to its turn", (run) => lateness([repeats[run]]));
  await record('automation', 'all schedules due at once, to the last turn', () => lateness(repeats), 1);

  const watched = (await call('session.list', {})).flatMap(({ id, title }) => (title.startsWith('agent ') ? id : []));
  const brain = { name: 'O', goal: 'Hello', folder: 'shop', provider: 'scripted', gapSeconds: 0, watched };
  const fired = () => turnOf(({ kind }) => kind === 'brain');
  await from(() => call('orchestrator.create', brain), fired());
  await record('automation', "a message to a watched session, to the orchestrator's turn", (run) =>
    from(() => hub.turn(watched[run], 'Hello'), fired()),
  );
  await call('orchestrator.delete', { id: 'O' });

  const { server, url } = await startReceiver();
  const channel = await call('channel.addWebhook', { url, kinds: ['turn'] });
  const posted = once(server, 'request').then(now);
  const late = async () => (await from(everyone, posted)) - GATHER_MS;
  await record('notifications', 'a broadcast, to its webhook, beyond the time for gathering', late, 1);
  await call('channel.remove', { id: channel.id });

  await script(scene, {
    Narrow: [{ run: 'date +%N >> narrow' }, DONE],
    Wide: [{ run: writing(size.files, 'wide') }, DONE],
  });
  rewrite("update cards set blocked = 'Not yet.'");
  await call('project.update', { project, verify: 'test -s dom.d.ts', paused: false });
  const landing = (title: string) => () =>
    from(
      () => call('card.add', { project, title }),
      heard((event) => event.type === 'card.changed' && event.card.column === 'done' && event.card.commit),
    );
  await record('projects', "a project's first card, to its checked commit", landing('Narrow'), 1);
  await record('projects', 'a card of one file, to its checked commit', landing('Narrow'));
  await record('projects', 'a card as wide as the diff, to its checked commit', landing('Wide'), 1);

  await time('changes', 'a turn with a write', () => work(lead, [{ write: 'own', text: `${now()}` }]));
  await time('changes', 'a turn with a command', () => work(lead, [{ run: 'date +%N > own' }]));
  await time('changes', 'a turn with the wide diff', () => work(lead, [{ run: touching(size.files) }]), 1);
  const flood = () => stallDuring(work(lead, [{ run: writing(size.files * 9, 'flood') }]));
  await record('changes', "another call's longest wait, while nine times those files are recorded", flood, 1);

  const box = await makeBox(scene);
  try {
    await box.register(call, world);
    await call('rule.add', { folder: 'app', grant: { kind: 'all_commands' } });
    const id = await agent('remote', { folder: 'app' });
    await time('remote', "a turn with the folder's first checkpoint", () => work(id, [{ run: 'date +%N > own' }]), 1);
    await time('remote', 'a turn with a write', () => work(id, [{ write: 'own', text: `${now()}` }]));
    await time('remote', 'a turn with a command', () => work(id, [{ run: 'date +%N > own' }]));
    await time('remote', 'a turn with the wide diff', () => work(id, [{ run: touching(size.files) }]), 1);
  } finally {
    box.close();
  }
}
