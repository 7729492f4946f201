import { join } from 'node:path';
import type { Card, Input, Project } from '../../src/contract/index.ts';
import { openWorkshop } from './workshop.ts';

export const done = (summary = 'Done.') => ({ call: 'complete_step', input: { summary } });

/**
 * A workshop with the project `P`, whose scripted workers play the scenes given to `script`: by words in the message,
 * first match first. Without a match they complete their step.
 */
export async function openKanban(settings: Partial<Input<'project.create'>> = {}, files = {}, options = {}) {
  const shop = await openWorkshop(files, options);
  const { call, world } = shop;
  const script = (scenes: Record<string, object[]>) => {
    const listed = Object.entries(scenes).map(([when, steps]) => ({ when, steps }));
    world.write({ '../scenes.json': JSON.stringify([...listed, { steps: [done()] }]) });
  };
  if ((await call('project.list', {})).length === 0) {
    script({});
    await call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
    await call('project.create', { name: 'P', folder: 'shop', provider: 'scripted', ...settings });
  }
  const cards = new Map<string, Card>();
  let project: Project;
  shop.onEvent((event) => {
    if (event.type === 'card.changed') cards.set(event.card.id, event.card);
    if (event.type === 'project.changed') project = event.project;
  });
  for (const card of await call('card.list', { project: 'P' })) if (!cards.has(card.id)) cards.set(card.id, card);
  project ??= await call('project.get', { project: 'P' });

  /** Waits for a state that the card is in now, or comes to. */
  async function cardWhere(id: string, test: (card: Card) => unknown) {
    await shop.caughtUp();
    return shop.until(() => cards.has(id) && test(cards.get(id)) && cards.get(id));
  }
  return {
    ...shop,
    script,
    cardWhere,
    add: async (title: string, more: Partial<Input<'card.add'>> = {}) =>
      (await call('card.add', { project: 'P', title, ...more })).id,
    card: (id: string) => call('card.get', { id }),
    isDone: (id: string) => cardWhere(id, ({ column }) => column === 'done'),
    isBlocked: (id: string) => cardWhere(id, ({ blocked, phase }) => blocked && phase === 'idle'),
    isWorking: async (id: string) => (await cardWhere(id, ({ phase }) => phase === 'working')).workerId,
    paused: () => shop.caughtUp().then(() => shop.until(() => project.paused && project)),
    setProject: (changes: Partial<Input<'project.update'>>) => call('project.update', { project: 'P', ...changes }),
    log: () => world.git('log', '--reverse', '--format=%s').trim().split('\n').slice(1),
    /** The texts of the messages that a session was sent. */
    messagesTo: async (id: string) =>
      (await shop.items(id)).flatMap((item) => (item.type === 'message' ? item.text : [])),
  };
}
