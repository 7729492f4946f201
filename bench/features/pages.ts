import { chromium, type Page } from '@playwright/test';
import config from '../../playwright.config.js';
import type { Scene } from './scene.ts';
import type { Timer } from './timer.ts';

const PATIENCE_MS = 60_000;

/**
 * What ends a timing: an element that matches `selector` (by default `main`) and whose text matches the pattern `text`,
 * or with `gone` there being none. A function is run in the page, so it can use nothing from around it.
 */
type Shown = { selector?: string; text?: string; gone?: boolean } | (() => unknown);

function isShown({ selector = 'main', text = '', gone = false }) {
  const pattern = new RegExp(text);
  return [...document.querySelectorAll(selector)].some((node) => pattern.test(node.textContent)) !== gone;
}

/** In the page: the time at which the first frame that passes `test` has been painted. */
async function painted(test: () => unknown, patienceMs: number) {
  const deadline = performance.now() + patienceMs;
  do {
    if ((await new Promise<number>(requestAnimationFrame)) > deadline) throw new Error('It was never shown');
  } while (!test());
  // A message that is posted while a frame is prepared arrives after its paint.
  await new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
  return performance.now();
}

/** In the page: starts to wait for the next input event, and from then on for `test`. */
function arm(test: () => unknown, untilPainted: () => Promise<number>, events: string[]) {
  if (test()) throw new Error('It is shown before the action');
  const input = new Promise<Event>((resolve) => {
    for (const type of events) addEventListener(type, resolve, { capture: true, once: true });
  });
  Object.assign(window, { timing: input.then(async ({ timeStamp }) => (await untilPainted()) - timeStamp) });
}

const testOf = (shown: Shown) => (typeof shown === 'function' ? shown : `() => (${isShown})(${JSON.stringify(shown)})`);
const paintedOf = (shown: Shown) => `() => (${painted})(${testOf(shown)}, ${PATIENCE_MS})`;

function pageTools(page: Page, scene: Scene, { record }: Timer) {
  /** Opens a path, and gives the time from navigation until `shown` is painted. */
  async function open(path: string, shown: Shown): Promise<number> {
    await page.goto(scene.hub.url + path, { waitUntil: 'commit' });
    return page.evaluate(`(${paintedOf(shown)})()`);
  }
  /** Gives the time from the first of `events` that `input` causes until `shown` is painted. */
  async function respond(
    input: () => Promise<unknown>,
    shown: Shown,
    events = ['pointerdown', 'keydown', 'input', 'wheel'],
  ): Promise<number> {
    await page.evaluate(`(${arm})(${testOf(shown)}, ${paintedOf(shown)}, ${JSON.stringify(events)})`);
    await input();
    return page.evaluate('timing');
  }
  return {
    page,
    scene,
    open,
    respond,
    /** Keeps the median of several samples, each of which may prepare, call `open` or `respond`, and tidy up. */
    record,
    load: (feature: string, what: string, path: string, shown: Shown) =>
      record(feature, `load ${what}`, () => open(path, shown)),
    /** Times an action once. */
    act: (feature: string, what: string, input: () => Promise<unknown>, shown: Shown) =>
      record(feature, what, () => respond(input, shown), 1),
  };
}

export type Pages = ReturnType<typeof pageTools>;

/** Makes a part of the benchmark from a function that drives a signed-in page. */
export const inBrowser = (drive: (pages: Pages) => Promise<void>) => async (scene: Scene, timer: Timer) => {
  const browser = await chromium.launch(config.use.launchOptions);
  try {
    const page = await browser.newPage({ viewport: config.use.viewport });
    await page.goto((await scene.hub.call('auth.link', {})).url);
    await page.getByRole('tab').waitFor();
    await drive(pageTools(page, scene, timer));
  } finally {
    await browser.close();
  }
};
