import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout, type World } from '../tests/support/world.ts';
import type { openHub } from './hub.ts';

export const SMALL = { packages: ['commander'], items: 100, diffLines: 200, files: 10, cards: 50, others: 3 };
export const LARGE = {
  packages: ['commander', 'drizzle-orm', 'lucide-react', 'typescript', 'zod'],
  items: 10_000,
  diffLines: 20_000,
  files: 1000,
  cards: 5000,
  others: 200,
};

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const linesOf = (path: string) => readFileSync(join(checkout, 'node_modules', path), 'utf8').split('\n');

/** A repository of real packages, with a long chat, a long diff, a wide diff, a project, reports and schedules. */
export async function buildScene(world: World, hub: Awaited<ReturnType<typeof openHub>>, size: typeof SMALL) {
  const { call } = hub;
  for (const name of size.packages) cpSync(join(checkout, 'node_modules', name), world.path(name), { recursive: true });
  const code = linesOf('typescript/lib/lib.dom.d.ts').slice(0, size.diffLines);
  world.write({
    'dom.d.ts': code.join('\n'),
    'dom.next': code.map((line, at) => (at % 2 ? line : `${line} // seen`)).join('\n'),
  });
  for (const args of [['init'], ['add', '-A'], ['commit', '-qm', 'Start']]) world.git(...args);
  await call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await call('settings.update', { relaysOneWay: 1000, relaysPerPair: 1000, relaysPerSender: 1000 });
  const agent = async (title: string) =>
    (await call('session.create', { folder: 'shop', provider: 'scripted', approval: 'instant', title })).id;
  const play = (id: string, steps: object[]) => hub.turn(id, JSON.stringify(steps));
  const change = async (title: string, run: string) => {
    const sessionId = await agent(title);
    await play(sessionId, [{ run }]);
    return (await call('changes.list', { sessionId }))[0];
  };

  const chat = await agent('chat');
  const prose = linesOf('commander/Readme.md').filter((line) => /^[A-Z].{40}/.test(line));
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
  return { chat, long, wide, project: project.id, tools, play };
}
