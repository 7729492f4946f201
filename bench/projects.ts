import { join } from 'node:path';
import type { World } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { median, now, percentile, type Row, timed } from './measure.ts';

const CARDS = 5000;
const PICKUPS = 200;

/** From the call that makes a card ready to the client hearing that its worker's turn has begun, among 5,000 that wait. */
export async function projects(world: World): Promise<Row[]> {
  const hub = await openHub(world);
  const { call } = hub;
  try {
    world.write({
      '../scenes.json': JSON.stringify([{ steps: [{ call: 'complete_step', input: { summary: 'Done.' } }] }]),
    });
    await call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
    await call('project.create', { name: 'P', folder: 'shop', provider: 'scripted' });
    // The worst case: every other card is more urgent, and waits on a dependency.
    const gate = await call('card.add', { project: 'P', title: 'Gate', blocked: 'Not yet.' });
    for (let card = 0; card < CARDS; card++)
      await call('card.add', { project: 'P', title: `Card ${card}`, priority: 'critical', dependsOn: [gate.id] });

    let started = 0;
    let finish: () => void;
    await hub.onBoard((event) => {
      if (event.type === 'session.changed' && event.session.turn) started ||= now();
      if (event.type === 'card.changed' && event.card.column === 'done') finish();
    });
    const delays = [];
    for (let pickup = 0; pickup < PICKUPS; pickup++) {
      const finished = new Promise<void>((resolve) => {
        finish = resolve;
      });
      started = 0;
      const asked = now();
      await call('card.add', { project: 'P', title: `Ready ${pickup}`, priority: 'low' });
      await finished;
      delays.push(started - asked);
    }
    return [
      { measure: "ready card to its worker's turn, 5,000 cards, p99 ms", value: percentile(delays, 0.99), target: 50 },
      {
        measure: 'listing those cards, ms',
        value: await median(() => timed(() => call('card.list', { project: 'P' }))),
      },
    ];
  } finally {
    await hub.close();
  }
}
