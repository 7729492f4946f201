import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import config from '../playwright.config.js';
import { connect } from '../src/cli/connection.ts';
import { entry } from '../tests/support/serve.ts';
import type { World } from '../tests/support/world.ts';
import { cpuMs, median, pss, type Row } from './measure.ts';
import { cloudCli, opencode } from './peers.ts';
import { launch, type Server } from './server.ts';

const PAGE_LOADS = 11;
const WINDOW_MS = 1000;
const IDLE_MS = 15_000;
const QUIET_MS = 5000;

export const crewdeck = ({ dataDir, env }: World): Server => ({
  command: (port) => ({
    program: process.execPath,
    args: [entry, '--port', String(port), '--data-dir', dataDir, '--no-open'],
    env,
  }),
  readyPath: '/health',
});

export async function startAndIdle(server: Server, world: World) {
  // The first start makes the database.
  await (await launch(server, world.folder)).stop();
  const start = await median(async () => {
    const running = await launch(server, world.folder);
    await running.stop();
    return running.startMs;
  });
  const running = await launch(server, world.folder);
  await sleep(IDLE_MS);
  const memory = await pss(running.pid);
  const before = cpuMs(running.pid);
  await sleep(QUIET_MS);
  const cpu = cpuMs(running.pid) - before;
  await running.stop();
  return { start, memory, cpu };
}

/** From navigation, with an empty cache, until `usable` is on the page; and the scripts fetched until the network is quiet. */
export async function firstPage(address: () => Promise<string>, usable: string) {
  const browser = await chromium.launch(config.use.launchOptions);
  let scriptKb = 0;
  try {
    const usableMs = await median(async () => {
      const page = await browser.newPage({ viewport: config.use.viewport });
      const scripts = [];
      page.on('response', (response) => response.request().resourceType() === 'script' && scripts.push(response));
      await page.addInitScript((selector) => {
        globalThis.usableAt = new Promise((resolve) => {
          new MutationObserver(() => document.querySelector(selector) && resolve(performance.now())).observe(document, {
            childList: true,
            subtree: true,
          });
        });
      }, usable);
      // Opening a window keeps both cores busy for a moment, which is no part of either page's time.
      await sleep(WINDOW_MS);
      await page.goto(await address());
      const at = await page.evaluate(() => globalThis.usableAt);
      await sleep(1000);
      const bodies = await Promise.all(scripts.map((response) => response.body()));
      scriptKb = bodies.reduce((sum, body) => sum + gzipSync(body).length / 1000, 0);
      await page.close();
      return at;
    }, PAGE_LOADS);
    return { usableMs, scriptKb };
  } finally {
    await browser.close();
  }
}

async function ownPage(world: World) {
  const hub = await launch(crewdeck(world), world.folder);
  try {
    const { call } = connect(world.dataDir);
    await call('folder.add', { path: world.folder });
    await call('provider.add', { id: 'scripted', kind: 'scripted' });
    for (let agent = 0; agent < 30; agent++)
      await call('session.create', { folder: 'shop', provider: 'scripted', prompt: `Task ${agent}` });
    return await firstPage(async () => (await call('auth.link', {})).url, 'article');
  } finally {
    await hub.stop();
  }
}

async function opencodePage(world: World) {
  const running = await launch(opencode(world), world.folder);
  return firstPage(async () => running.url, 'button').finally(running.stop);
}

/** Start time, idle memory and the first page. With `peers`, the best comparable tool of each is measured too. */
export async function footprint(world: World, peers: boolean): Promise<Row[]> {
  const ours = await startAndIdle(crewdeck(world), world);
  const theirs = peers ? await startAndIdle(cloudCli(world), world) : undefined;
  const page = await ownPage(world);
  const theirPage = peers ? await opencodePage(world) : undefined;
  return [
    {
      measure: 'start to first HTTP 200, ms',
      value: ours.start,
      baseline: { name: 'CloudCLI', value: theirs?.start },
      target: 0.5,
    },
    {
      measure: 'idle hub, PSS MiB',
      value: ours.memory,
      baseline: { name: 'CloudCLI', value: theirs?.memory },
      target: 0.6,
    },
    { measure: "first page's JavaScript, gzip kB", value: page.scriptKb, target: 250 },
    {
      measure: 'first usable page, ms',
      value: page.usableMs,
      baseline: { name: 'opencode', value: theirPage?.usableMs },
      target: 0.5,
    },
  ];
}
