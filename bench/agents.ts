import { setTimeout as sleep } from 'node:timers/promises';
import { sessionTopic } from '../src/contract/index.ts';
import type { World } from '../tests/support/world.ts';
import { bareClaude } from './bare.ts';
import { crewdeck, startAndIdle } from './footprint.ts';
import { openHub } from './hub.ts';
import { median, now, percentile, pss, type Row } from './measure.ts';

const SESSIONS = 15;
/** What Paseo 0.1.65 took for ten idle sessions on a machine on which bare Claude Code took 350. It is not run here. */
const PASEO_MIB = 555;
const TOKENS = 1200;
const TOKEN_MS = 20;
/** A person does not start the next thing at once, and a start must not be timed against the tail of the last. */
const SETTLE_MS = 1500;

interface Conversation {
  turn(text: string, onText: (text: string) => void): Promise<unknown>;
}

async function firstToken(start: () => Promise<Conversation> | Conversation) {
  await sleep(SETTLE_MS);
  const began = now();
  let first: number | undefined;
  await (await start()).turn('hello', () => {
    first ??= now();
  });
  return first - began;
}

async function* stamped() {
  for (let token = 0; token < TOKENS; token++) {
    await sleep(TOKEN_MS);
    yield `${now().toFixed(3)} `;
  }
}

async function tokenDelay(world: World, conversation: Conversation) {
  const trigger = `stream ${now()}`;
  world.model.on(trigger, { say: stamped() });
  const delays: number[] = [];
  await conversation.turn(trigger, (text) =>
    delays.push(
      ...text
        .trim()
        .split(' ')
        .map((sent) => now() - Number(sent)),
    ),
  );
  if (delays.length !== TOKENS) throw new Error(`${delays.length} of ${TOKENS} tokens came`);
  return percentile(delays, 0.99);
}

async function latencies<Open extends Conversation>(world: World, open: () => Promise<Open> | Open) {
  const opened: Open[] = [];
  const start = async () => opened[opened.push(await open()) - 1];
  // The first start of a program fills the disk cache, for both sides.
  await firstToken(start);
  const fresh = await median(() => firstToken(start), SESSIONS);
  const followUp = await median(() => firstToken(() => opened.at(-1)), SESSIONS);
  return { opened, fresh, followUp, delay: await tokenDelay(world, opened.at(-1)) };
}

async function measureBare(world: World) {
  const { opened, ...times } = await latencies(world, () => bareClaude(world));
  await Promise.all(opened.splice(10).map((one) => one.close()));
  const memory = await pss(...opened.map(({ pid }) => pid));
  await Promise.all(opened.map((one) => one.close()));
  return { ...times, memory };
}

/** Real Claude Code against an instant model, through the hub's API and by itself. */
export async function agents(world: World): Promise<Row[]> {
  const bare = await measureBare(world);
  const idle = await startAndIdle(crewdeck(world), world);
  const hub = await openHub(world);
  const { call, live } = hub;

  async function open(): Promise<Conversation> {
    const { id } = await call('session.create', { folder: 'shop' });
    let listener: (text: string) => void;
    live.subscribe(sessionTopic(id), (frame) => {
      const item = frame.type === 'event' && frame.event.type === 'item.changed' && frame.event.item;
      if (frame.type === 'delta') listener(frame.text);
      if (item && item.type === 'text' && item.streaming) listener(item.text);
    });
    return {
      async turn(text, onText) {
        listener = onText;
        const { failure } = await hub.turn(id, text);
        if (failure) throw new Error(failure.message);
      },
    };
  }

  try {
    const ours = await latencies(world, open);
    for (const { id } of (await call('session.list', {})).slice(10)) await call('session.delete', { id });
    await sleep(SETTLE_MS);
    const memory = await pss(hub.pid);
    live.close();
    await call('settings.update', { idleMinutes: 0 });
    // V8 gives memory back some seconds after its last work.
    await sleep(30_000);
    return [
      {
        measure: 'new session to first token, ms',
        value: ours.fresh,
        baseline: { name: 'bare', value: bare.fresh },
        target: 1,
      },
      {
        measure: 'follow-up to first token, ms',
        value: ours.followUp,
        baseline: { name: 'bare', value: bare.followUp },
        target: 2,
      },
      { measure: `token delay, p99 ms (bare: ${bare.delay.toFixed(1)})`, value: ours.delay, target: 5 },
      {
        measure: `10 idle Claude sessions, PSS MiB (bare: ${bare.memory.toFixed(0)})`,
        value: memory,
        target: PASEO_MIB / 2,
      },
      {
        measure: 'the same once parked, with no client, PSS MiB',
        value: await pss(hub.pid),
        baseline: { name: 'the idle hub', value: idle.memory },
        target: 1,
      },
    ];
  } finally {
    await hub.close();
  }
}
