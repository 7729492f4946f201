import { startDevServer } from '../support/dev-server.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const rowsOf = (page) => page.locator('.xterm-rows');
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function enter(page, line) {
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

test('a terminal is typed in, searched, copied, sent to an agent, and outlives a reload', async ({
  app,
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await app.furnish();
  const agent = await app.agent({ title: 'api' });
  await app.open('/workbench');
  await button(page, 'New terminal').click();
  await expect(rowsOf(page)).toContainText(/shop[$#] /);
  await enter(page, 'echo needle$((6*7)); seq 200; printf "\\e[c"; read -sd c; read -st 0.2 -n 1 || echo one-answer$?');
  await expect(rowsOf(page)).toContainText('one-answer142');
  await expectAccessible(page);

  await page.reload();
  await expect(rowsOf(page)).toContainText('one-answer142');
  await expect(rowsOf(page)).not.toContainText('needle42');
  await page.keyboard.press('Control+Shift+F');
  await page.getByLabel('Find in the terminal').fill('needle42');
  await expect(page.getByText('1 of 1')).toBeVisible();
  await expect(rowsOf(page)).toContainText('needle42');
  await page.keyboard.press('Escape');
  await button(page, 'Send the selection to an agent').click();
  await page.getByLabel('Message').fill('What is this?');
  await button(page, 'Send').click();
  await expect
    .poll(async () => (await app.user.items(agent))[0]?.text)
    .toBe('What is this?\n\nFrom my terminal:\n\n```\nneedle42\n```');
  await page.getByLabel('Terminal input').press('Control+C');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('needle42');

  await page.setViewportSize({ width: 900, height: 400 });
  await expect.poll(() => rowsOf(page).locator('> div').count()).toBeLessThan(25);
  await enter(page, 'echo "rows $(tput lines)"; exit 4');
  await expect(rowsOf(page)).toContainText(/rows [12]\d/);
  await expect(page.getByText('Exited with code 4.')).toBeVisible();
  await button(page, 'Terminal actions').click();
  await page.getByRole('menuitem', { name: 'Close terminal' }).click();
  await button(page, 'Close terminal').click();
  await expect(page.getByText('There is no such terminal')).toBeVisible();
});

test('a printed address is previewed, and the page gets neither the credential nor the API', async ({ app, page }) => {
  const dev = await startDevServer();
  await app.furnish();
  const { id } = await app.user.call('terminal.open', { folder: 'shop' });
  await app.open(`/terminals/${id}`);
  await app.user.call('terminal.type', {
    id,
    text: `printf 'Local: http://0.0.0.0:\\e[1m%s\\e[22m/\\n' ${dev.port}\r`,
  });
  await button(page, `Preview :${dev.port}`).click();
  const shown = page.frameLocator('iframe');
  await expect(shown.getByText('Hot reload is on')).toBeVisible();
  await button(page, 'Reload').click();
  await expect(shown.getByRole('heading')).toHaveText('Load 2 of /');
  await page.getByRole('radio', { name: 'Desktop' }).check();
  await expect.poll(() => shown.locator('body').evaluate(() => innerWidth)).toBe(1440);
  await expectAccessible(page);

  // On the hub's own host name, where only the port differs.
  await page.getByLabel('Address').fill(`127.0.0.1:${dev.port}/cart`);
  await page.keyboard.press('Enter');
  await expect(shown.getByRole('heading')).toContainText('/cart');
  const token = await page.evaluate(() => JSON.parse(localStorage.getItem('crewdeck.token')));
  const tried = await shown.locator('body').evaluate(
    async (_, { url, token }) => {
      const outcome = (work) =>
        (async () => work())().then(
          () => 'allowed',
          () => 'refused',
        );
      const socket = new WebSocket(`${url.replace('http', 'ws')}/api/live`, ['crewdeck', `bearer.${token}`]);
      const opened = await outcome(() => new Promise((onopen, onerror) => Object.assign(socket, { onopen, onerror })));
      return {
        own: [localStorage.length, document.cookie, document.referrer],
        parentStorage: await outcome(() => parent.localStorage.length),
        steering: await outcome(() => top.location.replace(location.href)),
        api: await outcome(() =>
          fetch(`${url}/api/board.get`, { method: 'POST', headers: { authorization: `Bearer ${token}` } }),
        ),
        socket: opened,
      };
    },
    { url: app.url, token },
  );
  expect(tried).toEqual({
    own: [0, '', ''],
    parentStorage: 'refused',
    steering: 'refused',
    api: 'refused',
    socket: 'refused',
  });
  expect(JSON.stringify(dev.requests)).not.toContain(token);

  for (const [address, said] of [
    [new URL(app.url).port, "Crewdeck's own port"],
    [`${dev.port}/private`, 'This page refuses to be framed'],
  ]) {
    await page.getByLabel('Address').fill(address);
    await page.keyboard.press('Enter');
    await expect(page.getByText(said)).toBeVisible();
  }
  dev.close();
  await button(page, 'Reload').click();
  await expect(page.getByText('Nothing answers there')).toBeVisible();
});

test('the file tree follows the disk and the agents, and shows each kind of file', async ({ app, page }) => {
  await app.furnish();
  app.world.write({
    'README.md': '# The shop\n',
    'logo.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>',
    'shop.bin': Buffer.from([1, 0, 2]),
    'src/cart.ts': 'export const total = 1;\n',
  });
  const agent = await app.agent({ title: 'api', approval: 'instant' });
  await app.open('/workbench');
  await button(page, 'Files').click();
  const item = (name) => page.getByRole('treeitem', { name });
  await expect(item('src')).toBeVisible();
  await page.getByRole('tree').press('ArrowRight');
  await expect(item('cart.ts')).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  const contents = page.getByRole('region', { name: 'Contents' });
  await expect(contents.locator('[style*=keyword]').first()).toHaveText('export');

  await app.user.send(agent, [{ edit: 'src/cart.ts', from: '1', to: '2' }, { ask: 'More?' }]);
  await expect(item('cart.ts')).toContainText('Held by api');
  await expect(contents).toContainText('total = 2');
  await app.user.call('session.stop', { id: agent });
  await expect(item('cart.ts')).toContainText('Changed by api');
  app.world.write({ 'src/new.txt': 'by hand' });
  await expect(item('new.txt')).toBeVisible();
  await expectAccessible(page);

  await item('README.md').click();
  await expect(contents.getByRole('heading')).toHaveText('The shop');
  await item('logo.svg').click();
  await expect(page.getByRole('img', { name: 'logo.svg' })).toHaveJSProperty('naturalWidth', 40);
  await page.getByLabel('Find a file').fill('bin');
  await expect(item('README.md')).toBeHidden();
  await item('shop.bin').click();
  await page.reload();
  await expect(page.getByText('This is a binary file')).toBeVisible();
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });

  test('a terminal has the keys that the keyboard lacks, and scrolls by touch', async ({ app, page, context }) => {
    await app.furnish();
    const { id } = await app.user.call('terminal.open', { folder: 'shop' });
    await app.open(`/terminals/${id}`);
    await expect(rowsOf(page)).toContainText(/[$#] /);
    await page.locator('.xterm').tap();
    await enter(page, 'seq 1000 1100; cat -v');
    await expect(rowsOf(page)).toContainText('1100');
    await button(page, 'Up').tap();
    await button(page, 'Ctrl').tap();
    await page.keyboard.insertText('b');
    await expect(rowsOf(page)).toContainText('^[[A^B');
    await expectAccessible(page);

    const touch = await context.newCDPSession(page);
    for (const [type, y] of [['touchStart', 200], ['touchMove', 300], ['touchMove', 500], ['touchEnd']])
      await touch.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 100, y }] : [] });
    await expect(rowsOf(page)).not.toContainText('1100');
  });
});
