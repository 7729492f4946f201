import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { gzipSync } from 'node:zlib';
import { cliOf } from '../support/cli.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const nav = (page, name) => page.getByRole('navigation').getByRole('link', { name });
const tabs = (page) => page.getByRole('tab');
const splits = (page) => page.getByRole('tablist');
const selected = (page, name) => page.getByRole('tab', { name, selected: true });
const savedLayout = async (app) => (await app.user.call('layout.list', {})).find(({ name }) => !name)?.state ?? '';

async function fromTabMenu(page, item, split = 0) {
  await page.getByRole('button', { name: 'Tabs and layouts' }).nth(split).press('Enter');
  await page.getByRole('menuitem', { name: item }).press('Enter');
}

test('a link signs in once, on any path, and leaves no trace in the address', async ({ app, page, browser }) => {
  await page.goto(`${app.url}/sessions`);
  await expect(page.getByText('crewdeck open')).toBeVisible();
  await expectAccessible(page);

  const { hash } = new URL((await app.user.call('auth.link', {})).url);
  await page.goto(`${app.url}/sessions${hash}`);
  await expect(selected(page, 'Sessions')).toBeVisible();
  await expect(page).toHaveURL(`${app.url}/sessions`);
  expect(await page.evaluate(() => navigation.entries().filter(({ url }) => url.includes('signin')))).toEqual([]);

  await page.goto(`${app.url}/settings${hash}`);
  await expect(selected(page, 'Settings')).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(`${app.url}/${hash}`);
  await expect(stranger.getByRole('alert')).toContainText('was used or has expired');
  await stranger.close();
});

test('a token that the hub does not know leads to the sign-in screen, and a new link back in', async ({
  app,
  page,
}) => {
  await page.goto(app.url);
  await page.evaluate(() => localStorage.setItem('crewdeck.token', '"outdated"'));
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Sign in to Crewdeck' })).toBeVisible();
  await app.open();
  await expect(selected(page, 'Board')).toBeVisible();
});

test('the title and the sidebar count approvals', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent();
  await app.open('/sessions');
  await app.user.send(id, [{ write: 'a.txt', text: 'a' }]);
  await expect(page).toHaveTitle('(1) Crewdeck');
  await expect(nav(page, 'Board 1 waiting')).toBeVisible();
  await app.user.call('approval.allow', { id: (await app.user.nextApproval(id)).id });
  await expect(page).toHaveTitle('Crewdeck');
});

test('a lost connection shows a banner that moves nothing', async ({ app, page }) => {
  let drop: () => Promise<void>;
  let down = false;
  await page.routeWebSocket(/api\/live/, (socket) => {
    if (down) return socket.close();
    socket.connectToServer();
    drop = () => socket.close();
  });
  await app.open('/sessions');
  const before = await page.getByRole('searchbox').boundingBox();
  down = true;
  await drop();
  await expect(page.getByText('Reconnecting')).toBeVisible();
  expect(await page.getByRole('searchbox').boundingBox()).toEqual(before);
  down = false;
  await expect(page.getByText('Reconnecting')).toBeHidden();
});

test('the address follows the active panel, and shortcuts rest while typing', async ({ app, page }) => {
  await app.open('/nowhere');
  await expect(selected(page, 'Board')).toBeVisible();
  await expect(page).toHaveURL(`${app.url}/`);
  await page.keyboard.type('gs');
  await expect(page).toHaveURL(/sessions$/);
  await page.getByRole('searchbox').pressSequentially('ngb');
  await expect(page.getByRole('searchbox')).toHaveValue('ngb');
  await nav(page, 'Settings').click();
  await expect(page).toHaveURL(/settings$/);

  await page.goBack();
  await expect(page.getByRole('searchbox')).toHaveValue('ngb');
  await page.goBack();
  await expect(selected(page, 'Board')).toBeVisible();
  await page.goForward();
  await expect(selected(page, 'Sessions')).toBeVisible();
  await tabs(page).last().click();
  await expect(page).toHaveURL(/settings$/);
  await page.keyboard.press('n');
  await expect(page.getByRole('dialog', { name: 'New agent' })).toBeVisible();
});

test('splits survive a killed hub, a reload and a visit by phone', async ({ app, page }) => {
  await app.open();
  await nav(page, 'Sessions').click();
  await fromTabMenu(page, 'Split right');
  await expect(splits(page)).toHaveCount(2);
  await nav(page, 'Settings').click();
  const target = page.getByRole('tabpanel', { name: 'Board' });
  const { width, height } = await target.boundingBox();
  await selected(page, 'Settings').dragTo(target, { targetPosition: { x: width / 2, y: height - 80 } });
  await expect(splits(page)).toHaveCount(3);
  await expect.poll(async () => (await savedLayout(app)).match(/"leaf"/g)?.length).toBe(3);

  await app.restart('SIGKILL');
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await nav(page, 'Sessions').click();
  await expect(page.getByRole('searchbox')).toBeVisible();
  await expect(tabs(page)).toHaveCount(0);
  await expectAccessible(page);
  await page.getByRole('navigation').getByRole('button', { name: 'More' }).click();
  await page.getByRole('menuitem', { name: 'Reports' }).click();
  await expect(page).toHaveURL(/\/reports$/);
  await page.goBack();
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'Providers' })).toBeVisible();

  await page.setViewportSize({ width: 1360, height: 860 });
  await expect(splits(page)).toHaveCount(3);
  await fromTabMenu(page, 'Move to next split');
  await expect(splits(page)).toHaveCount(2);
});

test('a layout that cannot be read gives the board, as does closing the last tab', async ({ app, page }) => {
  const grid = (data) => JSON.stringify({ grid: { root: { type: 'branch', data }, width: 9, height: 9 }, panels: {} });
  for (const state of ['{"grid', 'null', grid([null]), grid([{ type: 'leaf', data: { id: '1', views: ['/x'] } }])]) {
    await page.goto('about:blank');
    await app.user.call('layout.save', { name: '', state });
    await app.open();
    await expect(tabs(page)).toHaveText(['Board']);
    await expect(splits(page)).toHaveCount(1);
  }
  await nav(page, 'Sessions').click();
  await fromTabMenu(page, 'Close other tabs');
  await expect(tabs(page)).toHaveText(['Sessions']);
  await tabs(page).getByTitle('Close').click();
  await expect(tabs(page)).toHaveText(['Board']);
  await expect(page).toHaveURL(`${app.url}/`);
});

test('named layouts are saved, loaded and deleted', async ({ app, page }) => {
  await app.user.call('layout.save', { name: 'Torn', state: '{' });
  await app.open();
  await nav(page, 'Sessions').click({ modifiers: ['Alt'] });
  await fromTabMenu(page, 'Layouts');
  await page.getByLabel('Layout name').fill('Pair');
  await page.getByRole('button', { name: 'Save' }).click();
  await fromTabMenu(page, 'Close tab', 1);
  await expect(splits(page)).toHaveCount(1);

  await fromTabMenu(page, 'Layouts');
  await page.getByRole('button', { name: 'Load Pair' }).click();
  await expect(splits(page)).toHaveCount(2);
  await expect(page).toHaveURL(/sessions$/);
  await fromTabMenu(page, 'Layouts');
  await page.getByRole('button', { name: 'Load Torn' }).click();
  await expect(page.getByText('cannot be read')).toBeVisible();
  await expect(tabs(page)).toHaveText(['Board', 'Sessions']);

  await fromTabMenu(page, 'Layouts');
  await page.getByRole('button', { name: 'Delete Torn' }).click();
  await expect.poll(async () => (await app.user.call('layout.list', {})).map(({ name }) => name)).toEqual(['', 'Pair']);
});

test('a chat tab is live, follows no stream while hidden, and closes with its session', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent({ title: 'Orders' });
  const requests = [];
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => payload.includes(id) && requests.push(JSON.parse(payload).type)),
  );
  await app.open(`/sessions/${id}`);
  await expect.poll(() => requests.at(-1)).toBe('subscribe');
  await nav(page, 'Sessions').click();
  await expect.poll(() => requests.at(-1)).toBe('unsubscribe');

  await app.user.call('session.update', { id, title: 'Refunds' });
  await app.user.send(id, [{ say: 'Said while hidden' }, { ask: 'Which?' }]);
  const tab = page.getByRole('tab', { name: 'Refunds' });
  await expect(tab.getByTitle('Awaiting approval')).toBeVisible();
  await tab.click();
  await expect(page.getByRole('tabpanel').getByText('Said while hidden', { exact: true })).toBeVisible();

  await app.user.call('session.delete', { id });
  await expect(tabs(page)).toHaveText(['Sessions']);
  await page.goto(`${app.url}/sessions/${id}`);
  await expect(page.getByText('The session was deleted')).toBeVisible();
  await expect(page).toHaveURL(/sessions$/);
});

test('a view whose code is gone offers a reload, and the others go on', async ({ app, page }) => {
  await app.open();
  await expect(selected(page, 'Board')).toBeVisible();
  await page.route('**/assets/settings-*.js', (route) => route.fulfill({ status: 404 }));
  await nav(page, 'Settings').click();
  await expect(page.getByRole('heading', { name: 'This view did not load' })).toBeVisible();
  await nav(page, 'Sessions').click();
  await expect(page.getByRole('searchbox')).toBeVisible();
  await nav(page, 'Settings').click();
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(page.getByRole('heading', { name: 'Providers' })).toBeVisible();
});

test('a menu opens on its first key press, and gives the focus back', async ({ app, page }) => {
  await app.open();
  await nav(page, 'Sessions').click();
  const button = page.getByRole('button', { name: 'Tabs and layouts' });
  await button.press('ArrowDown');
  await expect(page.getByRole('menuitem', { name: 'Split right' })).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(button).toBeFocused();
});

test('a new tab comes into view when the tabs overflow', async ({ app, page }) => {
  await page.setViewportSize({ width: 660, height: 500 });
  await app.open();
  for (const name of ['Sessions', 'Projects', 'Automate', 'Reports', 'Usage']) {
    await nav(page, name).click();
    await expect(selected(page, name)).toBeInViewport({ ratio: 0.95 });
  }
});

test('a tab is scrolled where it was left', async ({ app, page }) => {
  await page.setViewportSize({ width: 1360, height: 500 });
  await app.furnish();
  for (let n = 0; n < 60; n++) await app.agent({ title: `Task ${n}` });
  await app.open('/sessions');
  const scrolled = (panel) =>
    panel.evaluate((root) => Math.max(...[...root.querySelectorAll('*')].map((element) => element.scrollTop)));
  const panel = page.getByRole('tabpanel');
  for (const [name, text] of [
    ['Board', 'Task'],
    ['Settings', 'Folders'],
    ['Sessions', 'Task'],
  ]) {
    await nav(page, name).click();
    await panel.getByText(text).first().hover();
    await page.mouse.wheel(0, 200);
    await expect.poll(() => scrolled(panel)).toBe(200);
  }
  for (const name of ['Board', 'Settings', 'Sessions']) {
    await nav(page, name).click();
    await expect(selected(page, name)).toBeVisible();
    await expect.poll(() => scrolled(panel)).toBe(200);
  }
});

test('the first page needs at most 250 kB of gzipped JavaScript', async ({ app, page }) => {
  await app.furnish();
  await app.agent({ title: 'Orders' });
  const scripts = [];
  page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.body()));
  await app.open();
  await expect(page.getByRole('tabpanel')).toContainText('Orders');
  const bytes = (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  expect(bytes).toBeLessThanOrEqual(250_000);
});

test('the demo, and only the demo, is labelled', async ({ app, page }) => {
  await app.open();
  await expect(page.getByRole('navigation')).not.toContainText('Demo');
  const demo = cliOf(app.world).start(['demo', '--no-open', '--json', '--port', '0'], { CREWDECK_DATA_DIR: undefined });
  try {
    const [line] = await once(createInterface(demo.stdout), 'line');
    await page.goto(JSON.parse(line).signInUrl);
    await expect(page.getByRole('navigation')).toContainText('Demo');
    await expectAccessible(page);
  } finally {
    demo.kill();
    await once(demo, 'exit');
  }
});

test('a reload stays in the view that the address names, whatever is beside it', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent({ title: 'Orders' });
  await app.open('/sessions');
  await page.getByRole('link', { name: 'Orders' }).click({ modifiers: ['Alt'] });
  await expect.poll(() => savedLayout(app)).toContain(id);
  await page.goto(`${app.url}/sessions`);
  await expect(page.getByRole('tabpanel', { name: 'Orders' })).toContainText('No messages yet');
  await expect(page).toHaveURL(`${app.url}/sessions`);
});

test('the board works before the dock has loaded, and keeps what was typed and asked for meanwhile', async ({
  app,
  page,
}) => {
  await app.furnish();
  await app.agent({ title: 'api' });
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.route('**/dock-*.js', (route) => held.then(() => route.continue()));
  await app.open();
  const field = page.getByPlaceholder('Message 1 agent');
  await field.fill('Half a thou');
  const before = await field.boundingBox();
  await expect(page.getByRole('tab')).toHaveCount(0);
  release();
  await expect(page.getByRole('tab')).toHaveText(['Board']);
  await page.keyboard.type('ght');
  await expect(field).toHaveValue('Half a thought');
  expect(await field.boundingBox()).toEqual(before);

  await page.route('**/dock-*.js', async (route) => {
    await page.getByRole('link', { name: 'Usage' }).click();
    await route.continue();
  });
  await page.reload();
  await expect(page.getByRole('tab')).toHaveText(['Board', 'Usage']);
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Usage');
  await page.getByRole('tab', { name: 'Board' }).click();
  await expect(page.getByRole('article', { name: 'api' })).toBeVisible();
});

test('a chat that is drawn before the dock stays at its end', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent();
  await app.user.turn(
    id,
    Array.from({ length: 80 }, (_, line) => ({ say: `Line ${line}.` })),
  );
  const last = page.getByText('Line 79.', { exact: true });
  await page.route('**/dock-*.js', (route) =>
    expect(last)
      .toBeInViewport()
      .then(() => route.continue()),
  );
  await app.open(`/sessions/${id}`);
  await page.getByRole('tab').waitFor();
  await app.user.turn(id, [{ say: 'One more.' }]);
  await expect(page.getByText('One more.', { exact: true })).toBeInViewport();
});
