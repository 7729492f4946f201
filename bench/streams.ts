import { chromium } from '@playwright/test';
import WebSocket from 'ws';
import config from '../playwright.config.js';
import { LiveClient, sessionTopic } from '../src/contract/index.ts';
import type { World } from '../tests/support/world.ts';
import { FRAME_MS, frameTimes } from './frames.ts';
import { openHub } from './hub.ts';
import { cpuMs, now, percentile, type Row, timed } from './measure.ts';

const SESSIONS = 100;
const CLIENTS = 5;
const TOKENS = 500;
const EVERY_MS = 20;

/** 100 sessions stream 50 tokens a second each: once to five clients that follow them all, once to the board. */
export async function streams(world: World): Promise<Row[]> {
  const hub = await openHub(world);
  const clients = Array.from({ length: CLIENTS }, () => new LiveClient({ ...hub.address, WebSocket }));
  try {
    await hub.call('provider.update', { id: 'scripted', concurrency: SESSIONS });
    await hub.call('settings.update', { streamWarning: 1000 });
    const ids: string[] = [];
    for (let agent = 0; agent < SESSIONS; agent++)
      ids.push(
        (await hub.call('session.create', { folder: 'shop', provider: 'scripted', title: `agent ${agent}` })).id,
      );
    const script = JSON.stringify([{ say: '{now} '.repeat(TOKENS), everyMs: EVERY_MS }]);
    const stream = () => Promise.all(ids.map((id) => hub.turn(id, script)));

    const delays: number[] = [];
    const count = (text: string) => {
      for (const sent of text.split(' ')) if (sent) delays.push(now() - Number(sent));
    };
    const follow = (client: LiveClient, id: string) =>
      new Promise((resolve) =>
        client.subscribe(sessionTopic(id), (frame) => {
          if (frame.type === 'delta') count(frame.text);
          // A text's first words come with its item.
          else if (frame.type === 'event' && frame.event.item?.streaming) count(frame.event.item.text);
          else resolve(undefined);
        }),
      );
    await Promise.all(clients.flatMap((client) => ids.map((id) => follow(client, id))));
    const cpuBefore = cpuMs(hub.pid);
    const duration = await timed(stream);
    const cpu = cpuMs(hub.pid) - cpuBefore;
    await Promise.all(clients.map((client) => follow(client, 'none')));
    for (const client of clients) client.close();

    const browser = await chromium.launch(config.use.launchOptions);
    const page = await browser.newPage({ viewport: config.use.viewport });
    await page.goto((await hub.call('auth.link', {})).url);
    const alone = cpuMs(hub.pid);
    const streaming = stream();
    await page.getByText(`${SESSIONS} streaming`).waitFor();
    const frames = await frameTimes(page);
    await streaming;
    const boardCpu = cpuMs(hub.pid) - alone;
    await browser.close();
    return [
      {
        measure: '100 streams to 5 clients, tokens lost',
        value: SESSIONS * CLIENTS * TOKENS - delays.length,
        target: 0,
      },
      { measure: 'their delay, p99 ms', value: percentile(delays, 0.99), target: 25 },
      { measure: 'the hub meanwhile, % of a core', value: (100 * cpu) / duration },
      { measure: 'the board with 100 streams, median frame ms', value: percentile(frames, 0.5), target: FRAME_MS },
      { measure: 'the board with 100 streams, p95 frame ms', value: percentile(frames, 0.95) },
      { measure: 'the hub with only the board open, CPU µs a token', value: (1000 * boardCpu) / (SESSIONS * TOKENS) },
    ];
  } finally {
    for (const client of clients) client.close();
    await hub.close();
  }
}
