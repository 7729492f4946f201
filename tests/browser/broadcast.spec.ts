import { button, cardOf, inboxOf, script } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const field = (page) => page.getByLabel('Broadcast message');
const received = async (app, id) =>
  (await app.user.items(id)).flatMap((item) => (item.type === 'message' ? item.text : []));

async function choose(page, ...titles) {
  await page.getByRole('button', { name: /^To:/ }).click();
  for (const name of titles) await page.getByRole('menuitemcheckbox', { name }).click();
  await page.keyboard.press('Escape');
}

test.beforeEach(({ app }) => app.furnish());

test('a message goes to all, some or one, after the remembered preamble', async ({ app, page }) => {
  const ids = [];
  for (const title of ['api', 'web', 'docs', 'stowed']) ids.push(await app.agent({ title }));
  await app.user.call('session.update', { id: ids[3], onBoard: false });
  await app.open();
  async function send(text, count) {
    await field(page).fill(text);
    await expect(button(page, `Send to ${count}`)).toBeEnabled();
    await field(page).press('Enter');
    await expect(field(page)).toHaveValue('');
  }
  await send('all', 3);
  await choose(page, 'api', 'web');
  await button(page, 'Preamble').click();
  await page.getByLabel('Shared preamble').fill('Be brief.');
  await page.reload();
  await send('some', 2);
  await expectAccessible(page);
  await choose(page, 'web');
  await button(page, 'Preamble').click();
  await send('one', 1);
  await expect
    .poll(() => Promise.all(ids.map((id) => received(app, id))))
    .toEqual([['all', 'Be brief.\n\nsome', 'one'], ['all', 'Be brief.\n\nsome'], ['all'], []]);
});

test('each recipient keeps its own approval setting', async ({ app, page }) => {
  await app.agent({ title: 'careful' });
  await app.agent({ title: 'quick', approval: 'instant' });
  await app.open();
  await field(page).fill(script({ write: 'a.txt', text: 'a' }));
  await button(page, 'Send to 2').click();
  await expect(cardOf(page, 'quick')).toContainText('Finished');
  await expect(inboxOf(page).getByRole('heading', { level: 3 })).toHaveText(['careful']);
});

test('a draft survives composition, a failed send, a reload and the loss of its recipients', async ({ app, page }) => {
  const [api, web] = [await app.agent({ title: 'api' }), await app.agent({ title: 'web' })];
  await app.open();
  await field(page).fill('日本');
  await field(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await field(page).press('Shift+Enter');
  await page.route('**/api/session.broadcast', (route) => route.abort());
  await field(page).press('Enter');
  await expect(page.getByRole('alert').getByText('Not sent. The hub does not answer')).toBeVisible();
  await page.unrouteAll();
  await page.reload();
  await expect(field(page)).toHaveValue('日本\n');

  await choose(page, 'api');
  await app.user.call('session.update', { id: api, onBoard: false });
  await expect(page.getByText('The agents that you chose have left the board')).toBeVisible();
  await expect(button(page, 'Send')).toBeDisabled();
  await field(page).press('Enter');
  await choose(page, 'web');
  await field(page).pressSequentially('語');
  await field(page).press('Enter');
  await expect.poll(() => received(app, web)).toEqual([expect.stringContaining('語')]);
  expect(await received(app, api)).toEqual([]);
});
