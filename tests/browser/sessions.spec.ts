import { expect, expectAccessible, test } from './fixtures.ts';

const rows = (page) => page.getByRole('list', { name: 'Sessions' }).getByRole('listitem');

async function choose(page, title, item) {
  await page.getByRole('button', { name: `Actions for ${title}` }).click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('a session is renamed, stowed, archived, restored and deleted', async ({ app, page }) => {
  await app.furnish();
  const id = await app.agent({ title: 'Orders' });
  await app.user.turn(id, [{ say: 'Done' }, { usage: { input: 10, output: 10, costUsd: 0.61 } }]);
  await app.open('/sessions');
  await expect(rows(page)).toHaveText(/Orders.*shop.*scripted\/.*\$0\.61/);
  await expect(rows(page).getByRole('img', { name: 'Unseen' })).toBeVisible();
  await expectAccessible(page);

  await choose(page, 'Orders', 'Rename');
  await page.getByLabel('Name', { exact: true }).fill('<b>Refunds');
  await page.keyboard.press('Enter');
  await choose(page, '<b>Refunds', 'Stow');
  await expect(rows(page)).toContainText('Stowed');
  await choose(page, '<b>Refunds', 'Put on the board');
  await expect(rows(page)).not.toContainText('Stowed');

  await choose(page, '<b>Refunds', 'Archive');
  await expect(rows(page)).toHaveCount(0);
  await page.getByRole('button', { name: 'Undo' }).click();
  await choose(page, '<b>Refunds', 'Archive');
  await page.getByRole('radio', { name: 'Archived' }).check();
  await choose(page, '<b>Refunds', 'Restore');
  await expect(page.getByText('Nothing is archived')).toBeVisible();
  await page.getByRole('radio', { name: 'Active' }).check();

  await choose(page, '<b>Refunds', 'Delete');
  await expect(page.getByRole('button', { name: 'Cancel' })).toBeFocused();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect(page.getByText('No sessions yet')).toBeVisible();
  await expect.poll(() => app.user.call('session.list', { archived: true })).toEqual([]);
});

test('a long list is virtual, holds still under the mouse, filters, and opens tabs and splits', async ({
  app,
  page,
}) => {
  await app.furnish();
  const ids = [];
  for (let n = 0; n < 120; n++) ids.push(await app.agent({ title: `Task ${n};` }));
  await app.user.turn(ids[119], 'last');
  await app.open('/sessions');
  await expect(page.getByText('120 sessions')).toBeVisible();
  await rows(page).first().hover();
  expect(await rows(page).count()).toBeLessThan(60);
  await app.user.turn(ids[0], 'hello');
  await app.user.call('session.update', { id: ids[119], title: 'Still first' });
  await expect(rows(page).first()).toContainText('Still first');
  await page.getByRole('searchbox').hover();
  await expect(rows(page).first()).toContainText('Task 0;');

  await page.getByRole('searchbox').fill('SHOP 77;');
  await expect(rows(page)).toHaveCount(1);
  await rows(page).getByRole('link').click();
  await expect(page).toHaveURL(`${app.url}/sessions/${ids[77]}`);
  await page.goBack();
  await choose(page, 'Task 77;', 'Open to the right');
  await expect(page.getByRole('tablist')).toHaveText(['Sessions', 'Task 77;']);
});
