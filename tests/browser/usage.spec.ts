import { readFile } from 'node:fs/promises';
import { expect, expectAccessible, test } from './fixtures.ts';

const cost = (costUsd, input = 1000) => ({ usage: { input, output: 0, costUsd } });

test('Usage charts what was spent as it comes, for the chosen days, and exports it', async ({ app, page }) => {
  await app.furnish();
  await app.open('/usage');
  await expect(page.getByText('Nothing was spent in these days')).toBeVisible();
  await app.user.turn(await app.agent({ title: '=1+1', model: 'priced' }), [cost(1.5)]);
  await app.user.turn(await app.agent({ model: 'homemade' }), [cost(undefined, 7000)]);

  const rowsOf = (name) => page.getByRole('table', { name }).locator('tbody tr');
  await expect(rowsOf('By model')).toHaveText(['priced$1.501k', 'homemadeprice unknown7k']);
  await expect(rowsOf('By folder')).toHaveText(['shop$1.50 + unknown8k']);
  await page.getByRole('radio', { name: 'Tokens' }).check();
  await expect(page.getByRole('img', { name: 'Tokens by day' })).toBeVisible();
  await page.getByText('Figures by day').click();
  await expect(rowsOf('By day')).toContainText(['8k']);
  await expectAccessible(page);

  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export CSV' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toContain(`"'=1+1"`);

  await page.getByLabel('To', { exact: true }).fill('2020-01-31');
  await expect(page.getByText('First day: must not be after')).toBeVisible();
  await page.getByLabel('From', { exact: true }).fill('2020-01-01');
  await expect(page.getByText('Nothing was spent in these days')).toBeVisible();
});

test("a limit set in a chat holds the agent's card, and the inbox raises it", async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent({ title: 'api', approval: 'instant' });
  await app.open(`/sessions/${id}`);
  await page.getByRole('button', { name: 'Session menu' }).click();
  await page.getByRole('menuitem', { name: 'Spending limit' }).click();
  await page.getByLabel('Tokens', { exact: true }).fill('lots');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('such as 500k')).toBeVisible();
  await page.getByLabel('Tokens', { exact: true }).fill('1k');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();

  const message = await app.user.send(id, [cost(0.1), { write: 'a', text: '' }]);
  await page.getByRole('link', { name: 'Board' }).click();
  await expect(page.getByText('Queued · Session "api" has reached its limit of 1k tokens in all')).toBeVisible();
  await page.getByRole('button', { name: 'Raise to 2k tokens in all' }).click();
  expect((await app.user.result(message)).status).toBe('completed');
  await page.getByRole('link', { name: 'Usage' }).click();
  await expect(page.getByRole('listitem').filter({ hasText: '2k tokens in all' })).toContainText('50%');
});

test('Pause all stays in view across a crash, also on a phone, and the held turn goes on', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent();
  const message = await app.user.send(id, [{ ask: 'Ready?' }]);
  await app.user.nextApproval(id);
  await app.open();
  await page.getByRole('button', { name: 'Pause all' }).click();
  const resume = page.getByRole('button', { name: 'Paused. Resume' });
  await expect(resume).toBeVisible();
  await app.restart('SIGKILL');
  await page.setViewportSize({ width: 390, height: 800 });
  await app.open();
  await expect(page.getByText('Queued · Everything is paused')).toBeVisible();
  await expect(resume).toBeInViewport();
  await resume.click();
  await app.user.sessionWhere(id, ({ hold }) => !hold);
  await app.user.call('approval.allow', { id: (await app.user.nextApproval(id)).id, answers: [['Yes']] });
  expect((await app.user.result(message)).status).toBe('completed');
});
