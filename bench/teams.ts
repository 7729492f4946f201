import { chromium } from '@playwright/test';
import config from '../playwright.config.js';
import type { World } from '../tests/support/world.ts';
import { FRAME_MS, frameTimes } from './frames.ts';
import { openHub } from './hub.ts';
import { percentile, type Row, timed } from './measure.ts';

const AGENTS = 200;
const FAN_OUT = 5;
const STREAMING = 20;

/** A tree of delegations, each with its report, drawn while some of its agents stream. */
export async function teams(world: World): Promise<Row[]> {
  const hub = await openHub(world);
  const browser = await chromium.launch(config.use.launchOptions);
  try {
    await hub.call('provider.update', { id: 'scripted', concurrency: STREAMING });
    const ids: string[] = [];
    for (let agent = 0; agent < AGENTS; agent++)
      ids.push(
        (await hub.call('session.create', { folder: 'shop', provider: 'scripted', title: `agent ${agent}` })).id,
      );
    const send = (targetChatId: string, message: string) => ({ call: 'agent_send', input: { targetChatId, message } });
    const report = JSON.stringify([send('$from', 'Done')]);
    for (const [index, id] of ids.slice(0, AGENTS / FAN_OUT).entries()) {
      const delegates = ids.slice(index * FAN_OUT + 1, (index + 1) * FAN_OUT + 1);
      await hub.turn(id, JSON.stringify(delegates.map((delegate) => send(delegate, report))));
    }
    const text = JSON.stringify([{ say: 'word '.repeat(10_000), everyMs: 20 }]);
    for (const id of ids.slice(0, STREAMING)) await hub.call('session.send', { id, text });

    const page = await browser.newPage({ viewport: config.use.viewport });
    await page.goto((await hub.call('auth.link', {})).url);
    await page.locator('[data-link]').first().waitFor({ state: 'attached' });
    const list = await frameTimes(page);
    const opening = await timed(async () => {
      await page.getByRole('radio', { name: 'Graph' }).check();
      await page
        .locator('[data-node]')
        .nth(AGENTS - 1)
        .waitFor();
    });
    await page
      .locator('[data-link]')
      .nth(2 * (AGENTS - 1) - 1)
      .waitFor({ state: 'attached' });
    const graph = await frameTimes(page);
    const rows = (doing: string, times: number[]) => [
      { measure: `${doing}, median frame ms`, value: percentile(times, 0.5), target: FRAME_MS },
      { measure: `${doing}, p95 frame ms`, value: percentile(times, 0.95) },
    ];
    return [
      ...rows(`scrolling ${AGENTS} linked agents`, list),
      { measure: 'opening their graph, ms', value: opening },
      ...rows('panning that graph', graph),
    ];
  } finally {
    await browser.close();
    await hub.close();
  }
}
