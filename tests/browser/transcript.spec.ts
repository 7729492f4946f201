import { join } from 'node:path';
import type { Route } from '@playwright/test';
import Database from 'better-sqlite3';
import { openChat, UNTIL_GO } from './chat-support.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const fromEnd = (log) => log.evaluate((element) => element.scrollHeight - element.clientHeight - element.scrollTop);

test('Markdown is rendered and highlighted, and can neither run nor fetch anything', async ({ app, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const { id, log, button } = await openChat(app, page);
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));
  const say = [
    '## Result',
    '| name | ms |\n| --- | --: |\n| start | 12 |',
    '```ts\nconst total = 1;\n```',
    '- in a list:\n\n  ```py\n  import os\n  ```',
    `<b>bold</b> <img src="${app.url}/raw.png">`,
    `![chart](${app.url}/chart.png) [docs](${app.url}/docs) [script](javascript:void(0)) [path](/settings)`,
  ].join('\n\n');
  await app.user.turn(id, [{ think: 'First line.\n\n- a hidden point' }, { say, everyMs: 1 }]);
  const reply = log.locator('.markdown').last();
  await expect(reply.getByRole('link')).toHaveText(['chart', 'docs']);
  await expect(reply.getByRole('link', { name: 'docs' })).toHaveAttribute('rel', 'noopener noreferrer');
  await expect(reply.getByRole('heading', { name: 'Result' })).toBeVisible();
  await expect(reply.getByRole('cell', { name: '12' })).toHaveCSS('text-align', 'right');
  await expect(reply).toContainText('<b>bold</b>');
  await expect(reply.locator('img, b')).toHaveCount(0);
  expect(requested.filter((url) => url.endsWith('.png'))).toEqual([]);

  await expect(reply.getByText('import', { exact: true })).toHaveCSS('color', 'rgb(163, 38, 140)');
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(reply.getByText('const', { exact: true })).toHaveCSS('color', 'rgb(231, 155, 216)');
  await button('Copy code').first().click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('const total = 1;');

  const point = log.getByRole('listitem').filter({ hasText: 'a hidden point' });
  await expect(point).toHaveCount(0);
  await button(/^Thought/).click();
  await expect(point).toBeVisible();
});

test('Markdown that is nested too deeply to parse shows as text', async ({ app, page }) => {
  const { id, log } = await openChat(app, page);
  const say = `${'>'.repeat(10_000)} deep`;
  await app.user.turn(id, [{ say }]);
  await expect(log.locator('.markdown')).toHaveText(say);
});

test('a tool call shows its output as it comes, and an edit its diff', async ({ app, page }) => {
  const { id, log, button } = await openChat(app, page);
  app.world.write({ 'a.ts': 'let a = 1;\nlet b = 2;\n', 'out.txt': '\x1b[32m12 passed\x1b[0m\n' });
  await app.user.send(id, [{ run: `cat out.txt; ${UNTIL_GO.run}; exit 3` }]);
  await expect(log.getByRole('img', { name: 'Running' })).toBeVisible();
  await expect(log.getByText('12 passed', { exact: true })).toBeVisible();
  app.world.write({ go: '' });
  await button(/^Bash .* Failed$/).click();
  await expect(log.locator('pre').last()).toHaveText('12 passed\nExit code 3');

  await app.user.turn(id, [{ edit: 'a.ts', from: '2', to: '3' }]);
  const diff = log.getByRole('figure').last();
  await expect(diff.locator('figcaption')).toHaveText('a.ts+1−1');
  await expect(diff.getByRole('deletion').locator('..')).toHaveText('2−let b = 2;');
  await expect(diff.getByRole('insertion').getByText('let', { exact: true })).toBeVisible();
  await expectAccessible(page);

  await app.user.turn(id, [{ write: 'big.txt', text: `${'x'.repeat(999)}\n`.repeat(300) }]);
  await expect(diff).toContainText('too long to show in full');
  await expect(diff.getByRole('insertion')).toHaveCount(24);
  await button('Show 237 more lines').click();
  await expect(diff.getByRole('insertion')).toHaveCount(261);
});

test('a transcript of 20,000 items opens at its end and loads older ones in place', async ({ app, page }) => {
  const { id, log, button } = await openChat(app, page);
  const database = new Database(join(app.world.dataDir, 'crewdeck.db'));
  const insert = database.prepare("insert into items (session_id, n, turn_id, at, body) values (?, ?, 't', 0, ?)");
  database.transaction(() => {
    for (let n = 1; n <= 20_000; n++)
      insert.run(
        id,
        n,
        JSON.stringify({ type: 'text', text: `Item ${n}${'\n\nmore'.repeat(n % 3)}`, streaming: false }),
      );
  })();
  database.close();
  let held: Route;
  await page.route(
    '**/api/session.transcript',
    (route) => {
      held = route;
    },
    { times: 1 },
  );
  await page.reload();
  await expect(log.getByText('Item 20000')).toBeInViewport();

  await log.evaluate((element) => element.scrollTo(0, 0));
  await expect.poll(() => !!held).toBe(true);
  const { before } = held.request().postDataJSON();
  const anchor = log.getByText(`Item ${before}`);
  await expect(anchor).toBeInViewport();
  const { y } = await anchor.boundingBox();
  await held.continue();
  await expect(log.getByText(`Item ${before - 1}`)).toBeAttached();
  await expect.poll(async () => Math.abs((await anchor.boundingBox()).y - y)).toBeLessThan(2);
  expect(await log.locator('[data-index]').count()).toBeLessThan(50);

  await page.getByRole('link', { name: 'Settings' }).click();
  await expect(log).toBeHidden();
  await page.goBack();
  await expect(anchor).toBeInViewport();
  await button('Jump to latest').click();
  await expect(log.getByText('Item 20000')).toBeInViewport();
});

test('the view follows a stream until the user scrolls away', async ({ app, page }) => {
  const { id, log, button } = await openChat(app, page);
  const lines = (name) => ({ say: Array.from({ length: 50 }, (_, n) => `${name}-${n}`).join('\n\n'), everyMs: 2 });
  await app.user.send(id, [lines('early'), UNTIL_GO, lines('late')]);
  await expect(button(/^Bash/)).toBeInViewport();
  await log.hover();
  await page.mouse.wheel(0, -300);
  await expect.poll(() => fromEnd(log)).toBe(300);
  const top = await log.evaluate((element) => element.scrollTop);
  app.world.write({ go: '' });
  await expect(log.getByText('late-49', { exact: true })).toBeAttached();
  expect(await log.evaluate((element) => element.scrollTop)).toBe(top);
  await button('Jump to latest').click();
  await app.user.turn(id, [lines('last')]);
  await expect(log.getByText('last-49', { exact: true })).toBeInViewport();
  await expect(button('Jump to latest')).toBeHidden();
});

test('a message and a reply of 1 MB are folded, and open in full', async ({ app, page }) => {
  const { id, log, button } = await openChat(app, page);
  await app.user.turn(id, `${'A **long** paragraph of some fifty characters, or so.\n\n'.repeat(19_000)}The end.`);
  const more = button('Show all 1M characters');
  await expect(more).toHaveCount(2);
  expect((await log.textContent()).length).toBeLessThan(10_000);
  await more.last().click();
  await button('Jump to latest').click();
  await expect(log.getByText('The end.', { exact: true })).toBeInViewport();
  expect(await log.locator('strong').count()).toBeLessThan(1000);
});
