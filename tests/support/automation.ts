import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Input } from '../../src/contract/index.ts';
import type { Scenes } from '../../src/providers/index.ts';
import type { Deck } from './deck.ts';

export const MINUTE = 60_000;

/** Adds the provider `cast`. Gives the way to replace its scenes. */
export async function withScenes(deck: Pick<Deck, 'call' | 'world'>, first: Scenes) {
  const file = join(deck.world.home, 'scenes.json');
  const stage = (scenes: Scenes) => writeFileSync(file, JSON.stringify([...scenes, { steps: [{ say: 'Noted.' }] }]));
  stage(first);
  await deck.call('provider.add', { id: 'cast', kind: 'scripted', command: file });
  return stage;
}

export const orchestrate = (deck: Pick<Deck, 'call'>, settings: Partial<Input<'orchestrator.create'>> = {}) =>
  deck.call('orchestrator.create', {
    name: 'Ship',
    goal: 'Ship the shop',
    folder: 'shop',
    provider: 'cast',
    ...settings,
  });

/** Waits until no turn runs or is about to, those that are held aside. */
export async function atRest(deck: Deck) {
  for (;;) {
    const seen = deck.board();
    const { sessions } = await deck.call('board.get', {});
    if (sessions.every(({ turn, state, hold }) => hold || (!turn && state !== 'queued'))) return;
    await deck.until(() => deck.board() !== seen);
  }
}

/** Oldest first, each as the types of its triggers. */
export async function firesOf(deck: Pick<Deck, 'call'>, id = 'Ship') {
  const entries = (await deck.call('orchestrator.timeline', { id, limit: 1000 })).reverse();
  return entries.flatMap((entry) => (entry.type === 'fire' ? entry.triggers.map(({ type }) => type).join('+') : []));
}
