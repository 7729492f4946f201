import { once } from 'node:events';
import { readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { processesOf } from '../support/processes.ts';
import { entry, serve } from '../support/serve.ts';
import { connectUser } from '../support/user.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { createLoad } from './load.ts';

const JOB_MS = 500;
const SAMPLES = 30;
/** From the middle third of the samples to the last, by their medians. The first third is the warm-up. */
const ALLOWED_GROWTH = { heapMiB: 2, residentMiB: 15, handles: 4, processes: 2 };

/** Loaded into the hub, as only a collected heap tells a leak from garbage. */
const PROBE = `import { readdirSync, renameSync, writeFileSync } from 'node:fs';
process.on('SIGUSR2', () => {
  gc();
  const handles = readdirSync('/dev/fd').length;
  writeFileSync(process.env.HOME + '/memory', JSON.stringify({ ...process.memoryUsage(), handles }));
  renameSync(process.env.HOME + '/memory', process.env.HOME + '/probe/memory');
});`;

const { values } = parseArgs({ options: { minutes: { type: 'string', default: '30' } } });
const durationMs = Number(values.minutes) * 60_000;
const world = await createWorld();
writeFiles(world.home, { 'probe/probe.mjs': PROBE });
const probe = join(world.home, 'probe');
const hub = await serve(world, 0, [process.execPath, '--expose-gc', '--import', join(probe, 'probe.mjs'), entry]);
const user = await connectUser(hub);

async function sample() {
  const watcher = watch(probe);
  process.kill(hub.pid, 'SIGUSR2');
  await once(watcher, 'change');
  watcher.close();
  const { heapUsed, external, rss, handles } = JSON.parse(readFileSync(join(probe, 'memory'), 'utf8'));
  const mebibytes = (bytes: number) => +(bytes / 2 ** 20).toFixed(1);
  return {
    heapMiB: mebibytes(heapUsed + external),
    residentMiB: mebibytes(rss),
    handles,
    processes: (await processesOf(world)).length,
  };
}

/** What comes and goes beside the agents' work: a browser tab, a session, a terminal and a search. */
async function visit() {
  const tab = await connectUser(hub);
  const { id } = await tab.call('session.create', { folder: 'shop', provider: 'scripted' });
  tab.transcript(id);
  await tab.turn(id, 'Hello.');
  await tab.call('session.delete', { id });
  await tab.call('terminal.close', { id: (await tab.call('terminal.open', { folder: 'shop' })).id });
  await tab.call('search.query', { query: 'working' });
  tab.close();
}

try {
  const load = await createLoad(world, user.call);
  user.onEvent((event) => event.type === 'approval.opened' && load.answer(event.approval, true));
  const samples = [];
  const started = Date.now();
  let jobs = 0;
  while (samples.length < SAMPLES) {
    const kind = load.kinds[jobs++ % load.kinds.length];
    // A real program's conversation grows with each turn, so it gets fewer.
    const rests = ['claude', 'codex'].includes(kind) && Math.floor(jobs / load.kinds.length) % 6 > 1;
    await Promise.all([rests || load.run(kind), sleep(JOB_MS)]);
    if (jobs % load.kinds.length > 0) continue;
    await visit();
    world.model.requests.length = 0;
    if (Date.now() - started < ((samples.length + 1) * durationMs) / SAMPLES) continue;
    samples.push(await sample());
    console.log(`${((Date.now() - started) / 60_000).toFixed(1)} min`, JSON.stringify(samples.at(-1)));
  }

  const { messages, answers, cards, commits } = load.ledger;
  const { done } = (await user.call('project.get', { project: 'P' })).counts;
  console.log({
    messages: messages.length,
    answers: answers.length,
    cards: cards.length,
    done,
    commits: commits.length,
  });
  const third = SAMPLES / 3;
  for (const [measure, allowed] of Object.entries(ALLOWED_GROWTH)) {
    const [first, middle, last] = [0, 1, 2].map((part) => {
      const figures = samples.slice(part * third, (part + 1) * third).map((taken) => taken[measure]);
      return figures.sort((a, b) => a - b)[third / 2];
    });
    const grows = last - middle > allowed;
    console.log(`${measure}: ${first}, ${middle}, ${last}: ${grows ? 'GROWS' : 'flat'}`);
    if (grows) process.exitCode = 1;
  }
} finally {
  user.close();
  await hub.stop();
  world.dispose();
}
