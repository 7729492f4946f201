import { writeFileSync } from 'node:fs';
import type { Browser, Page } from '@playwright/test';
import { type App, faultsOf, startApp, violationsOf } from '../browser/fixtures.ts';
import { walkWithTab } from './tab-walk.ts';

export interface Shot {
  /** Tells a further shot (a dialog, a menu, a tab) from the first one of its scene. */
  name?: string;
  /** Runs on the freshly loaded page, once at each width. */
  act?(page: Page, phone: boolean): Promise<unknown>;
  /** For a control that keeps Tab to itself, such as a terminal: the key that leaves it. */
  leaveWith?: string;
}

export interface Stage {
  app: App;
  /** Loads `path` at both widths, and shoots and checks each in light and dark. */
  shoot(path: string, shot?: Shot): Promise<void>;
}

/** Fills a hub of its own, and shoots at least once. */
export type Scene = (stage: Stage) => Promise<unknown>;
export type Entry = Record<'empty' | 'busy' | 'failing', Scene>;

const HEIGHT = 800;
/** The longest that a scene may take from one shot to the next. */
const PATIENCE_MS = 120_000;
const SCHEMES = ['light', 'dark'] as const;

async function openScreen(browser: Browser, width: number) {
  const phone = width < 640;
  const context = await browser.newContext({ viewport: { width, height: HEIGHT }, hasTouch: phone, isMobile: phone });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  let stirred = 0;
  const open = new Set();
  page.on('request', (request) => open.add(request));
  for (const event of ['requestfinished', 'requestfailed'] as const) {
    page.on(event, (request) => {
      open.delete(request);
      stirred = Date.now();
    });
  }
  /** Waits for a quiet network, but not for a call that waits itself. */
  async function settle() {
    stirred = Date.now();
    const limit = stirred + 5000;
    while ((open.size || Date.now() - stirred < 500) && Date.now() < limit) await page.waitForTimeout(50);
    open.clear();
  }
  return { page, width, phone, settle, faults: faultsOf(page) };
}

/** The four pictures of a shot in one: light above dark, desktop beside phone. */
async function compose(browser: Browser, pictures: Buffer[], path: string) {
  const page = await browser.newPage({ viewport: { width: 1360 + 390 + 8, height: 2 * HEIGHT + 8 } });
  const images = pictures.map((picture) => `<img src="data:image/png;base64,${picture.toString('base64')}">`);
  await page.setContent(
    `<body style="margin:0;background:#888;display:grid;grid:auto auto/auto-flow auto;gap:8px">${images.join('')}`,
  );
  await page.screenshot({ path });
  await page.close();
}

/** Plays a scene. Its sheets go to `screens/LABEL[-SHOT].png`, and their pictures to `screens/single/`. */
export async function play(
  browser: Browser,
  label: string,
  scene: (stage: Stage & { pages: Page[] }) => Promise<unknown>,
  report: (sheet: string, problems: string[]) => void,
) {
  const screens = [await openScreen(browser, 1360), await openScreen(browser, 390)];
  const app = await startApp(screens[0].page);

  let watchdog: NodeJS.Timeout;
  const stuck = new Promise((_, reject) => {
    watchdog = setTimeout(() => reject(new Error('The scene is stuck')), PATIENCE_MS);
  });

  async function shoot(path: string, { name, act, leaveWith }: Shot = {}) {
    watchdog.refresh();
    const sheet = name ? `${label}-${name}` : label;
    const problems: string[] = [];
    const pictures: Buffer[] = [];
    await Promise.all(
      screens.map(async ({ page, settle }) => {
        await page.goto('about:blank');
        await app.open(path, page);
        await page.locator('main').waitFor();
        await settle();
      }),
    );
    for (const { page, width, phone, settle, faults } of screens) {
      if (act) await act(page, phone).then(settle, (error) => problems.push(`${width}: ${error.message}`));
      for (const colorScheme of SCHEMES) {
        await page.emulateMedia({ colorScheme });
        const picture = await page.screenshot({ animations: 'disabled' });
        writeFileSync(`screens/single/${sheet}-${width}-${colorScheme}.png`, picture);
        pictures.push(picture);
        // A menu floats above the page, and belongs to none of its landmarks.
        const menus = await page.getByRole('menu').count();
        const violations = (await violationsOf(page)).filter((text) => !(menus && text.startsWith('region:')));
        const found = [...faults.splice(0), ...violations];
        const wide = await page.evaluate(() => document.documentElement.scrollWidth);
        if (wide > width) found.push(`the page is ${wide} px wide`);
        problems.push(...found.map((problem) => `${width} ${colorScheme}: ${problem}`));
      }
      if (!phone) problems.push(...(await walkWithTab(page, leaveWith)));
    }
    await compose(browser, pictures, `screens/${sheet}.png`);
    report(sheet, problems);
  }

  try {
    await Promise.race([scene({ app, shoot, pages: screens.map(({ page }) => page) }), stuck]);
  } catch (error) {
    report(label, [String(error.stack)]);
  } finally {
    clearTimeout(watchdog);
    for (const { page } of screens) await page.context().close();
    await app.close();
  }
}
