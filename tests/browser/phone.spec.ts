import { readFileSync } from 'node:fs';
import { devices } from '@playwright/test';
import { certify } from '../support/certificate.ts';
import { serve } from '../support/serve.ts';
import { connectUser } from '../support/user.ts';
import { createWorld } from '../support/world.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Fields in which Safari would zoom in, and a page that scrolls sideways. */
const discomforts = (page) =>
  page.evaluate(() => [
    ...[...document.querySelectorAll('input, select, textarea')]
      .filter((field) => Number.parseFloat(getComputedStyle(field).fontSize) < 16)
      .map((field) => field.outerHTML),
    ...(document.documentElement.scrollWidth > innerWidth ? ['too wide'] : []),
  ]);

test('a phone pairs over TLS, answers, reads a diff, adds a card, and is revoked', async ({ page, browser }) => {
  const world = await createWorld();
  const { tlsCert, tlsKey } = certify(world, 'desk.localhost');
  const hub = await serve(world, 0, undefined, ['--tls-cert', tlsCert, '--tls-key', tlsKey]);
  const user = await connectUser(hub);
  const { origin } = new URL(hub.signInUrl);
  const context = await browser.newContext({ ...devices['iPhone 13'], deviceScaleFactor: 1, ignoreHTTPSErrors: true });
  try {
    await user.call('folder.add', { path: world.folder });
    await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
    const project = await user.call('project.create', { name: 'Shop', folder: 'shop', provider: 'scripted' });
    await user.call('project.update', { project: project.id, paused: true });
    const { id } = await user.call('session.create', { folder: 'shop', provider: 'scripted' });
    await user.send(id, [{ write: 'price.js', text: 'export const price = 12;\n' }]);

    await page.goto(`${hub.url}/settings${new URL(hub.signInUrl).hash}`);
    await button(page, 'Pair a device').click();
    await expect(page.getByRole('img', { name: 'QR code' })).toBeVisible();
    await expect(page.getByRole('dialog')).toContainText(origin);
    const code = await page.getByRole('dialog').getByRole('code').innerText();

    const phone = await context.newPage();
    await phone.goto(origin);
    await phone.getByLabel('Code or link').fill(code);
    await button(phone, 'Sign in').tap();
    await expect(page.getByText('Safari on iPhone is signed in.')).toBeVisible();
    await expect(page.getByRole('dialog')).toBeHidden();

    const allow = phone.getByRole('region', { name: 'Inbox' }).getByRole('button', { name: 'Allow', exact: true });
    await expect(allow).toBeInViewport({ ratio: 1 });
    expect(await discomforts(phone)).toEqual([]);
    await allow.tap();
    await phone.getByText('1 file').tap();
    await expect(phone.getByText('export const price = 12;', { exact: true })).toBeInViewport();
    expect(await discomforts(phone)).toEqual([]);

    await phone.goto(`${origin}/projects/${project.id}`);
    expect((await phone.getByRole('radio', { name: 'Graph' }).boundingBox()).height).toBeGreaterThanOrEqual(28);
    await phone.getByRole('button', { name: /^(New )?card$/i }).tap();
    // What a keyboard leaves.
    await phone.setViewportSize({ width: 390, height: 340 });
    await phone.getByLabel('Title').fill('Round the prices');
    await expect(button(phone, 'Add card')).toBeInViewport({ ratio: 1 });
    await button(phone, 'Add card').tap();
    await expect(phone.getByRole('dialog')).toBeHidden();
    await expect(phone.getByRole('navigation', { name: 'Views' })).toBeHidden();
    await phone.setViewportSize({ width: 750, height: 340 });
    expect(await discomforts(phone)).toEqual([]);
    expect(await user.call('card.list', { project: 'Shop' })).toMatchObject([{ title: 'Round the prices' }]);

    await button(page, 'Revoke Safari on iPhone').click();
    await button(page, 'Revoke').click();
    await expect(phone.getByRole('heading', { name: 'Sign in to Crewdeck' })).toBeVisible();
  } finally {
    await context.close();
    user.close();
    await hub.stop();
    world.dispose();
  }
});

test('the app is installable, shows a token once, and has a reference for the API', async ({ app, page }) => {
  await app.open('/settings');
  await button(page, 'Pair a device').click();
  await expect(page.getByRole('dialog')).toContainText('--public-url');
  await page.keyboard.press('Escape');
  const devtools = await page.context().newCDPSession(page);
  const { errors, manifest } = await devtools.send('Page.getAppManifest');
  expect([errors, manifest.display]).toEqual([[], 'kStandalone']);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  // A test's browser profile is always a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  for (const { url } of manifest.icons) expect((await fetch(url)).headers.get('content-type')).toBe('image/png');

  await button(page, 'New token').click();
  await page.getByLabel('Name', { exact: true }).fill('CI');
  await button(page, 'Make token').click();
  const token = await page.getByText(/^cdt_/).innerText();
  const request = { method: 'POST', headers: { authorization: `Bearer ${token}` } };
  expect((await fetch(`${app.url}/api/session.list`, request)).status).toBe(200);
  await button(page, 'Done').click();
  await expect(page.getByText(token)).toBeHidden();
  await button(page, 'Revoke CI').click();
  await button(page, 'Revoke').click();
  await expect(page.getByText('No token yet.')).toBeVisible();

  await page.getByRole('link', { name: 'API reference' }).click();
  await page.getByLabel('Filter operations').fill('card.add');
  await page.getByText('Add a card to the backlog').click();
  await expect(page.getByText('{"project":"PROJECT","title":"TITLE"}')).toBeVisible();
  await page.getByText('spend: Spend').click();
  await expect(page.getByText('costUsd: number | null')).toBeVisible();
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'OpenAPI').click()]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8')).openapi).toBe('3.1.0');
});
