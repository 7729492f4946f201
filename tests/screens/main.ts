// Usage: npm run screens [-- VIEW[:STATE[:SHOT]]…], such as `board`, `chat:busy` or `settings:busy:rule`.
import { mkdirSync, readFileSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { findProgram } from '../../scripts/prepare.js';
import { agentViews } from './agent-views.ts';
import { type Entry, play, type Scene, type Shot } from './stage.ts';
import { workViews } from './work-views.ts';

const entries: Record<string, Entry> = { ...agentViews, ...workViews };
// The table imports the whole web app, which Node cannot load.
const paths = Object.fromEntries(
  [...readFileSync('src/web/shell/views.tsx', 'utf8').matchAll(/(\w+): \{\s+path: '(.+?)'/g)].map((row) =>
    row.slice(1),
  ),
);
const missing = Object.keys(paths).filter((view) => !entries[view]);
if (missing.length) throw new Error(`These views have no entry in tests/screens: ${missing.join(', ')}`);

const TROUBLE = { status: 500, json: { error: { code: 'internal', message: 'The database is locked.' } } };

/** What can go wrong with any view, tried on the first path that its busy scene shows. */
const broken =
  (view: string) =>
  async ({ app, shoot, pages }) => {
    let path: string | undefined;
    await entries[view].busy({
      app,
      async shoot(shown) {
        path ??= shown;
      },
    });
    if (paths[view].endsWith(':id')) await shoot(paths[view].replace(':id', 'nothing'), { name: 'no-such-id' });
    for (const page of pages) await page.route(/\/api\/(?!auth\.redeem)/, (route) => route.fulfill(TROUBLE));
    await shoot(path, { name: 'calls' });
    for (const page of pages) await page.unrouteAll();
    await shoot(path, { name: 'hub-gone', act: () => app.stop() });
  };

mkdirSync('screens/single', { recursive: true });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? findProgram('chromium') });

function report(sheet: string, problems: string[]) {
  console.log(`${problems.length ? 'FAIL' : 'ok  '} screens/${sheet}.png`);
  for (const problem of problems) console.log(`       ${problem.slice(0, 600)}`);
  if (problems.length) process.exitCode = 1;
}

for (const wanted of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(entries)) {
  const [view, onlyState, onlyShot] = wanted.split(':');
  if (!entries[view] || !paths[view]) throw new Error(`No view ${view}. There are: ${Object.keys(entries).join(', ')}`);
  const scenes: Record<string, Scene> = { ...entries[view], broken: broken(view) };
  if (onlyState && !scenes[onlyState])
    throw new Error(`No state ${onlyState}. There are: ${Object.keys(scenes).join(', ')}`);
  for (const state of onlyState ? [onlyState] : Object.keys(scenes)) {
    const chosen = (shot?: Shot) => onlyShot === undefined || onlyShot.split(',').includes(shot?.name ?? '');
    await play(
      browser,
      `${view}-${state}`,
      (stage) =>
        scenes[state]({
          ...stage,
          shoot: async (path, shot) => void (chosen(shot) && (await stage.shoot(path, shot))),
        }),
      report,
    );
  }
}
await browser.close();
