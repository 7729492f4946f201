import { existsSync } from 'node:fs';
import { openDeck } from './deck.ts';

/** A command that does its work, says so, and goes on running until the file `release` appears in the home. */
export const held = (work: string, release: string) => ({
  run: `${work}; echo started; until [ -e ~/${release} ]; do sleep 0.02; done`,
});

/** A deck whose agents work unasked in a folder that holds `files`, committed unless `git` is false. */
export async function openWorkshop(files: Record<string, string | Buffer> = {}, { git = true, ...options } = {}) {
  const deck = await openDeck(options);
  const { world } = deck;
  world.write(files);
  if (git) for (const args of [['init'], ['add', '.'], ['commit', '--allow-empty', '-m', 'First']]) world.git(...args);
  await deck.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const changesOf = async (sessionId: string) => (await deck.call('changes.list', { sessionId }))[0];
  return {
    ...deck,
    changesOf,
    agent: (title: string, settings = {}) => deck.agent({ title, approval: 'instant', ...settings }),
    /** Runs a turn and gives the session's latest ChangeSet. */
    async work(id: string, ...steps: object[]) {
      await deck.turn(id, steps);
      return changesOf(id);
    },
    /** Waits until the session's `held` command has done its work. */
    started: (id: string) =>
      deck.until(() =>
        deck.transcript(id).items.some((item) => item.status === 'running' && item.output.includes('started')),
      ),
    release: (name: string) => world.write({ [`../${name}`]: '' }),
    revert: (id: string, more = {}) => deck.call('changes.revert', { id, confirmed: true, ...more }),
    commit: (id: string, more = {}) => deck.call('changes.commit', { id, ...more }),
    status: () => world.git('status', '--porcelain', '-z').split('\0').filter(Boolean),
    exists: (name: string) => existsSync(world.path(name)),
  };
}

/** `path op attribution` for each file. */
export const filesOf = (set) => set?.files.map(({ path, op, attribution }) => `${path} ${op} ${attribution}`).sort();

export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
