import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startRunner, startTemporal } from '../tests/support/fleet.ts';
import { type World, writeFiles } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { cpuMs, now, percentile, pss, type Row } from './measure.ts';

const SLOTS = 2;
const ROUNDS = 3;
const WAIT_MS = 15_000;
const MOST_RUNNERS = 4;
const STREAMS = 100;
const EVERY_MS = 20;
const WINDOW_MS = 10_000;

/** A hub, Temporal and every runner share this machine. Each card's agent waits for 15 s, and then writes a file. */
export async function fleet(world: World): Promise<Row[]> {
  const temporal = await startTemporal(world);
  Object.assign(world.env, temporal.env);
  const hub = await openHub(world);
  const { call } = hub;
  const runners: ReturnType<typeof startRunner>[] = [];
  try {
    for (const args of [['init'], ['commit', '--allow-empty', '-m', 'First']]) world.git(...args);
    const complete = { call: 'complete_step', input: { summary: 'Done.' } };
    const jobs = Array.from({ length: (1 + 2 + MOST_RUNNERS) * SLOTS * ROUNDS }, (_, n) => ({
      when: `Job ${n}.`,
      steps: [{ waitMs: WAIT_MS }, { write: `${n}.txt`, text: `${n}\n` }, complete],
    }));
    const talk = { when: 'Talk', steps: [{ say: '{now} '.repeat(10_000), everyMs: EVERY_MS }] };
    writeFiles(world.base, { 'scenes.json': JSON.stringify([...jobs, talk]) });
    await call('provider.update', { id: 'scripted', command: join(world.base, 'scenes.json') });
    await call('project.create', { name: 'P', folder: 'shop', provider: 'scripted', pool: 'farm' });
    const { token } = await call('token.create', { name: 'farm', runner: true });
    async function addRunner(pool: string, slots: number) {
      runners.push(startRunner(world, { name: `runner-${runners.length + 1}`, hub: hub.url, token, pool, slots }));
      await runners.at(-1).says('has joined');
    }

    const [done, streaming] = [new Set<string>(), new Set<string>()];
    const began = new Map<string, number>();
    const landings: number[] = [];
    let landedAt = 0;
    let look = () => {};
    await hub.onBoard((event) => {
      if (event.type === 'session.changed' && event.session.state === 'streaming') streaming.add(event.session.id);
      if (event.type === 'card.changed') {
        const { id, phase, column } = event.card;
        if (phase === 'landing' && !began.has(id)) began.set(id, now());
        if (column === 'done' && !done.has(id)) {
          landings.push(now() - Math.max(began.get(id), landedAt));
          landedAt = now();
          done.add(id);
        }
      }
      look();
    });
    const until = (reached: () => boolean) =>
      new Promise<void>((resolve) => {
        look = () => reached() && resolve();
      });

    /** From resuming the project until its last card is Done. */
    async function cardsPerMinute(count: number) {
      while (runners.length < count) await addRunner('farm', SLOTS);
      const cards = count * SLOTS * ROUNDS;
      // A card counts as a worker's until it has landed, so the limit is above the slots.
      await call('project.update', { project: 'P', paused: true, workers: 2 * count * SLOTS });
      for (const { when } of jobs.splice(0, cards)) await call('card.add', { project: 'P', title: when });
      const [start, before] = [now(), done.size];
      await Promise.all([
        until(() => done.size === before + cards),
        call('project.update', { project: 'P', paused: false }),
      ]);
      return (cards * 60_000) / (now() - start);
    }
    const one = await cardsPerMinute(1);
    const two = await cardsPerMinute(2);
    const [cpuBefore, cardsBefore] = [cpuMs(hub.pid), done.size];
    const four = await cardsPerMinute(MOST_RUNNERS);
    const cpuPerCard = (cpuMs(hub.pid) - cpuBefore) / (done.size - cardsBefore);
    const runnerSize = await pss(runners[0].pid);

    await addRunner('wide', STREAMS);
    await call('project.update', { project: 'P', pool: 'wide', workers: STREAMS });
    const sizeBefore = await pss(hub.pid);
    const allStreaming = until(() => streaming.size === STREAMS);
    for (let card = 0; card < STREAMS; card++) await call('card.add', { project: 'P', title: `Talk ${card}` });
    await allStreaming;
    let tokens = 0;
    const count = (frame) => {
      if (frame.type === 'delta') tokens += frame.text.split(' ').length - 1;
    };
    // Each stream has one viewer, who also counts what has really come through.
    for (const id of streaming) hub.live.subscribe(`session:${id}`, count);
    await sleep(1000);
    const [cpuStart, tokensStart] = [cpuMs(hub.pid), tokens];
    await sleep(WINDOW_MS);
    const perToken = (1000 * (cpuMs(hub.pid) - cpuStart)) / (tokens - tokensStart);
    const size = await pss(hub.pid);

    const baseline = { name: '1 runner', value: one };
    return [
      { measure: 'cards a minute on 1 runner', value: one },
      { measure: 'cards a minute on 2 runners', value: two, baseline },
      { measure: 'cards a minute on 4 runners', value: four, baseline, target: 3.6, atLeast: true },
      { measure: 'the hub for each such card, git aside, CPU ms', value: cpuPerCard },
      { measure: 'landing one without a verify command, median ms', value: percentile(landings, 0.5) },
      { measure: 'the hub with 100 remote streams and a viewer for each, CPU µs a token', value: perToken },
      { measure: 'the hub with a pool, PSS MiB', value: sizeBefore },
      { measure: 'the same with those streams, PSS MiB', value: size },
      { measure: 'an idle runner, PSS MiB', value: runnerSize },
    ];
  } finally {
    await Promise.all(runners.map(({ dispose }) => dispose()));
    await hub.close();
    await temporal.stop();
  }
}
