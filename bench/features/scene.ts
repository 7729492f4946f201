import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkout, createWorld, type World } from '../../tests/support/world.ts';
import { type Hub, openHub } from '../hub.ts';

export const SIZES = {
  small: { packages: ['commander'], items: 100, diffLines: 200, files: 10, cards: 50, others: 3 },
  large: {
    packages: ['commander', 'drizzle-orm', 'lucide-react', 'typescript', 'zod'],
    items: 10_000,
    diffLines: 20_000,
    files: 1000,
    cards: 5000,
    others: 200,
  },
};
type Size = typeof SIZES.small;

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const linesOf = (path: string) => readFileSync(join(checkout, 'node_modules', path), 'utf8').split('\n');

export const prose = linesOf('commander/Readme.md').filter((line) => /^[A-Z].{40}/.test(line));

const actorsOf = (hub: Hub) => ({
  /** Makes a scripted session that asks for nothing, and gives its id. */
  agent: async (title: string, more = {}) =>
    (await hub.call('session.create', { folder: 'shop', provider: 'scripted', approval: 'instant', title, ...more }))
      .id,
  /** One turn of scripted steps. */
  play: (id: string, steps: object[]) => hub.turn(id, JSON.stringify(steps)),
});

/** A repository of real packages, with a long chat, a long diff, a wide diff, a project, reports and schedules. */
async function build(world: World, hub: Hub, size: Size) {
  const { call } = hub;
  const { agent, play } = actorsOf(hub);
  for (const name of size.packages) cpSync(join(checkout, 'node_modules', name), world.path(name), { recursive: true });
  const code = linesOf('typescript/lib/lib.dom.d.ts').slice(0, size.diffLines);
  world.write({
    'dom.d.ts': code.join('\n'),
    'dom.next': code.map((line, at) => (at % 2 ? line : `${line} // seen`)).join('\n'),
  });
  for (const args of [['init'], ['add', '-A'], ['commit', '-qm', 'Start']]) world.git(...args);
  await call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await call('settings.update', { relaysOneWay: 1000, relaysPerPair: 1000, relaysPerSender: 1000 });
  const change = async (title: string, run: string) => {
    const sessionId = await agent(title);
    await play(sessionId, [{ run }]);
    return (await call('changes.list', { sessionId }))[0];
  };

  const chat = await agent('chat');
  for (let turn = 0; turn < size.items / 50; turn++)
    await play(
      chat,
      times(48, (step) => ({ say: prose[(turn * 48 + step) % prose.length] })),
    );
  const long = await change('long', 'cp dom.next dom.d.ts');
  const wide = await change(
    'wide',
    `git ls-files '*/*' | head -${size.files} | while read f; do echo '// seen' >> "$f"; done`,
  );
  const project = await call('project.create', { name: 'P', folder: 'shop', provider: 'scripted' });
  await call('project.update', { project: 'P', paused: true });
  for (let card = 0; card < size.cards; card++)
    await call('card.add', { project: 'P', title: `Card ${card}`, description: prose[card % prose.length] });
  const tools = await agent('tools');
  await play(
    tools,
    times(size.others, (at) => ({
      call: 'write_report',
      input: { title: `Report ${at}`, markdown: prose.join('\n\n') },
    })),
  );
  for (let other = 0; other < size.others; other++) {
    await agent(`agent ${other}`);
    await call('note.append', { folder: 'shop', topic: `topic ${other}`, text: prose[other % prose.length] });
    await call('repeat.add', {
      prompt: `Task ${other}`,
      folder: 'shop',
      provider: 'scripted',
      schedule: { type: 'cron', value: '0 0 29 2 *', tz: 'UTC' },
    });
  }
  return { folder: project.folderId, chat, long: long.id, wide: wide.id, project: project.id, tools };
}

const copyHome = (from: string, to: string) => execFileSync('cp', ['-a', `${from}/shop`, `${from}/.crewdeck`, to]);

/** Where the built scene is kept between runs. It is built again when `build` changes. */
async function kept(size: Size) {
  const key = createHash('sha256').update(String(build)).update(JSON.stringify(size)).digest('hex').slice(0, 12);
  const directory = join(tmpdir(), `crewdeck-scene-${key}`);
  if (existsSync(directory)) return directory;
  const world = await createWorld();
  const draft = join(world.base, 'kept');
  try {
    const hub = await openHub(world);
    const ids = await build(world, hub, size).finally(hub.close);
    mkdirSync(draft);
    copyHome(world.home, draft);
    writeFileSync(join(draft, 'ids.json'), JSON.stringify(ids));
    if (!existsSync(directory)) renameSync(draft, directory);
    return directory;
  } finally {
    world.dispose();
  }
}

/** A hub on a copy of the scene, which its user may change at will. */
export async function openScene(size: Size) {
  const source = await kept(size);
  const ids: Awaited<ReturnType<typeof build>> = JSON.parse(readFileSync(join(source, 'ids.json'), 'utf8'));
  const world = await createWorld();
  rmSync(world.folder, { recursive: true });
  copyHome(source, world.home);
  // Every file has a new inode, so both git and the hub would read them all during the first timing.
  world.git('status');
  // A hub without one pairs no device. It only appears in links.
  world.env.CREWDECK_PUBLIC_URL = 'https://crewdeck.example.test';
  const hub = await openHub(world, ids.folder);
  const actors = actorsOf(hub);
  await actors.play(ids.tools, [{ run: 'true' }]);
  // A search first indexes what the scene's last moments have left.
  await hub.call('search.query', { query: 'option' });
  return {
    ...ids,
    ...actors,
    size,
    world,
    hub,
    long: await hub.call('changes.get', { id: ids.long }),
    wide: await hub.call('changes.get', { id: ids.wide }),
    close: () => hub.close().finally(world.dispose),
  };
}

export type Scene = Awaited<ReturnType<typeof openScene>>;
