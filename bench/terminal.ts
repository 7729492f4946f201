import { setTimeout as sleep } from 'node:timers/promises';
import { openViewer } from '../tests/support/terminal.ts';
import type { World } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { percentile, pss, type Row, timed } from './measure.ts';

const KEYS = 300;
const FLOOD_MB = 50;
const LINE = 'GET /products/tea 200 in 12 ms, and a few more words to fill a line of a log';

export async function terminal(world: World): Promise<Row[]> {
  const hub = await openHub(world);
  const { id } = await hub.call('terminal.open', { folder: 'shop' });
  const viewer = await openViewer(hub, id);
  viewer.type('echo ready$((1+1))\r');
  await viewer.sees(/ready2.*[$#] $/s);
  const memory = await pss(hub.pid);
  const second = await openViewer(hub, (await hub.call('terminal.open', { folder: 'shop' })).id);
  await second.sees(/[$#] /);
  const more = (await pss(hub.pid)) - memory;

  async function sample(goOn: (count: number) => boolean, work: () => unknown) {
    const times = [];
    while (goOn(times.length)) {
      times.push(await timed(work));
      await sleep(5);
    }
    return times;
  }
  const echoes = await sample(
    (count) => count < KEYS,
    () => {
      const { position } = viewer;
      viewer.type(' ');
      return viewer.until(() => viewer.position > position);
    },
  );
  const ask = () => hub.call('settings.get', {});
  const idle = await sample((count) => count < KEYS, ask);
  let floodMs = 0;
  viewer.type(`yes '${LINE}' | head -c ${FLOOD_MB}000000; echo end$((1+1))\r`);
  void timed(() => viewer.sees(/end2/)).then((ms) => {
    floodMs = ms;
  });
  const busy = await sample(() => floodMs === 0, ask);
  const reopening = await timed(() => openViewer(hub, id));
  await hub.close();

  return [
    { measure: "a key's echo in a terminal, median ms", value: percentile(echoes, 0.5) },
    { measure: "a key's echo in a terminal, p99 ms", value: percentile(echoes, 0.99) },
    { measure: `a flood of ${FLOOD_MB} MB to a viewer, MB/s`, value: (FLOOD_MB * 1000) / floodMs },
    {
      measure: 'an API call during that flood, p99 ms',
      value: percentile(busy, 0.99),
      baseline: { name: 'the idle hub', value: percentile(idle, 0.99) },
    },
    { measure: 'reopening a terminal with a full scrollback, ms', value: reopening },
    { measure: 'one more terminal with its shell, PSS MiB', value: more },
  ];
}
