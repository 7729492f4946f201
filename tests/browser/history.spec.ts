import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { outside } from '../support/outside.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const FIRST = 'Why does checkout round the total twice?';
const SECOND = 'Move the rounding into one helper.';

test('a conversation is imported, rewound with its files, forked, exported and handed over', async ({ app, page }) => {
  const { world } = app;
  const log = page.getByRole('log').filter({ visible: true });
  const composer = page.locator('textarea[aria-autocomplete]').filter({ visible: true });
  const dialog = page.getByRole('dialog');
  const choose = async (name: string) => {
    await page.getByRole('button', { name: 'Session menu' }).click();
    await page.getByRole('menuitem', { name }).click();
  };
  world.model.on(
    FIRST,
    { calls: [{ run: 'echo "cart.ts:41: Math.round(total)"' }] },
    { say: 'Both `cart.ts` and `tax.ts` round it.' },
  );
  await Promise.all([outside(world).claude(FIRST), outside(world).codex('Add an index for the orders page')]);
  await app.open('/sessions');
  await page.getByRole('button', { name: 'Import' }).click();
  await expect(dialog.getByRole('listitem')).toHaveCount(2);
  await expectAccessible(page);
  await dialog.getByRole('searchbox').fill('claude');
  await expect(dialog.getByRole('listitem')).toHaveCount(1);
  await dialog.getByRole('button', { name: `Import ${FIRST}` }).click();
  await dialog.getByRole('button', { name: `Open ${FIRST}` }).click();
  await expect(log).toContainText('Both cart.ts and tax.ts round it.');

  const [{ id }] = await app.user.call('session.list', {});
  await app.user.call('session.update', { id, approval: 'instant' });
  world.model.on(SECOND, { calls: [{ write: world.path('round.ts'), text: 'export {};\n' }] }, { say: 'Moved it.' });
  await app.user.turn(id, SECOND);
  async function rewindWithFiles(onDisk: string) {
    world.write({ 'round.ts': onDisk });
    await log.getByText(SECOND).hover();
    await log.getByRole('button', { name: 'Rewind to before this message' }).last().click();
    await dialog.getByRole('checkbox').check();
    // No palette opens over a dialog.
    await page.keyboard.press('Control+k');
    await dialog.getByRole('button', { name: 'Rewind' }).click();
  }
  await rewindWithFiles('export const mine = 1;\n');
  await expect(dialog).toContainText(/rewind without reverting.*round\.ts/);
  await page.keyboard.press('Escape');
  await rewindWithFiles('export {};\n');
  await expect(composer).toHaveValue(SECOND);
  await expect(log).toContainText('Rewound to here');
  await expect(log).not.toContainText('Moved it.');
  expect(existsSync(world.path('round.ts'))).toBe(false);

  await choose('Resume in a terminal');
  await expect(dialog).toContainText(/cd .*shop && .*claude --resume [\w-]{36}/);
  await page.keyboard.press('Escape');
  const [download] = await Promise.all([page.waitForEvent('download'), choose('Export as Markdown')]);
  expect(await text(await download.createReadStream())).toContain(`> ${FIRST}`);

  await choose('Continue on another provider');
  await expect(dialog.getByLabel('Summary')).toHaveValue(/User: Why does checkout/);
  await dialog.getByLabel('Summary').fill('Only the tax is left.');
  await dialog.getByRole('button', { name: 'Continue' }).click();
  await expect(log).toContainText('Handed over from claude to codex');
  await composer.fill('Go on.');
  await composer.press('Enter');
  await expect(log).toContainText('OK.');
  expect(world.model.saw('Only the tax is left.')).toBe(true);

  await log.getByRole('button', { name: 'Fork before this message' }).last().click();
  await expect(log).toContainText('Forked from');
  await expect(composer).toHaveValue('Go on.');
});
