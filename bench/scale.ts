import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { sessionTopic } from '../src/contract/index.ts';
import { watchSources } from '../src/search/watch.ts';
import { checkout, type World } from '../tests/support/world.ts';
import { crewdeck, firstPage, startAndIdle } from './footprint.ts';
import { openHub } from './hub.ts';
import { median, percentile, type Row, timed } from './measure.ts';

const SESSIONS = 1000;
const ITEMS = 1000;
/** Enough to fill the window, so that both boards have the same to show. */
const FEW_SESSIONS = 30;
const QUERIES = 300;

/** Real prose and code in several languages: the lines of the installed packages' documents, types and messages. */
function corpus(): string[] {
  const modules = join(checkout, 'node_modules');
  return readdirSync(modules, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\w\.md$|^@types\/node\/.*\.d\.ts$|(ja|zh-cn)\/diagnosticMessages.*\.json$/.test(path))
    .sort()
    .flatMap((path) => readFileSync(join(modules, path), 'utf8').split('\n'))
    .filter((line) => /\p{L}{3}/u.test(line) && line.length < 400);
}

/** Written past the hub, which commits each item on its own. */
function fill(world: World, ids: string[], lines: string[], count: number) {
  const sqlite = new Database(join(world.dataDir, 'crewdeck.db'));
  watchSources(sqlite);
  const add = sqlite.prepare("insert into items (session_id, n, turn_id, at, body) values (?, ?, 't', ?, ?)");
  let next = 0;
  sqlite.transaction(() => {
    for (const id of ids) {
      for (let n = 1; n <= count; n++) {
        const text = Array.from({ length: 1 + (n % 7) }, () => lines[next++ % lines.length]).join('\n');
        add.run(id, n, Date.now(), JSON.stringify({ type: 'text', text, streaming: false }));
      }
    }
  })();
  sqlite.close();
}

/** Makes the sessions, and measures a hub that starts on them. */
async function grow(world: World, lines: string[], sessions: number, items: number) {
  let hub = await openHub(world);
  const ids = [];
  for (let session = 0; session < sessions; session++)
    ids.push(
      (await hub.call('session.create', { folder: 'shop', provider: 'scripted', title: `agent ${session}` })).id,
    );
  await hub.close();
  fill(world, ids, lines, items);
  hub = await openHub(world);
  const indexing = await timed(() => hub.call('search.query', { query: 'the' }));
  const board = await firstPage(async () => (await hub.call('auth.link', {})).url, 'article');
  const open = (id: string) => new Promise((resolve) => hub.live.subscribe(sessionTopic(id), resolve));
  const transcript = await median((run) => timed(() => open(ids[run])), FEW_SESSIONS);
  await hub.close();
  return { ...(await startAndIdle(crewdeck(world), world)), board: board.usableMs, transcript, indexing };
}

/** One to three words of a line, drawn by how common they are: whole, cut short as while typing, or as a phrase. */
function queryFrom(lines: string[], run: number): string {
  const words = lines[(run * 7919) % lines.length].trim().split(/\s+/);
  const start = run % words.length;
  const text = words
    .slice(start, start + 1 + (run % 3))
    .join(' ')
    .slice(0, 60);
  return [text, text.slice(0, -2), `"${text}"`, text][run % 4];
}

export async function scale(world: World): Promise<Row[]> {
  const lines = corpus();
  const small = await grow({ ...world, dataDir: join(world.base, 'small') }, lines, FEW_SESSIONS, 100);
  const large = await grow(world, lines, SESSIONS, ITEMS);
  const hub = await openHub(world);
  const times = [];
  for (let run = 0; run < QUERIES; run++)
    times.push(await timed(() => hub.call('search.query', { query: queryFrom(lines, run) })));
  await hub.close();
  const against = (measure: string, key: keyof typeof large) => ({
    measure: `1,000 parked sessions, 1,000,000 items: ${measure}, ms`,
    value: large[key],
    baseline: { name: `${FEW_SESSIONS} short sessions`, value: small[key] },
    target: 1.5,
  });
  return [
    against('start', 'start'),
    against('first usable board', 'board'),
    against('opening a transcript', 'transcript'),
    { measure: 'that hub at rest, PSS MiB more', value: large.memory - small.memory, target: 20 },
    { measure: 'that hub at rest, CPU ms in 5 s', value: large.cpu, target: 0 },
    { measure: 'search over 1,000,000 items, median ms', value: percentile(times, 0.5) },
    { measure: 'search over 1,000,000 items, p95 ms', value: percentile(times, 0.95), target: 50 },
    { measure: 'search over 1,000,000 items, slowest ms', value: Math.max(...times) },
    { measure: 'indexing, µs an item', value: (large.indexing * 1000) / (SESSIONS * ITEMS) },
  ];
}
