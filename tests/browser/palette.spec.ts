import { cliOf } from '../support/cli.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

test('the palette runs commands and jumps to each kind of hit, and a sheet lists the keys', async ({ app, page }) => {
  const { user } = app;
  await app.furnish();
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const id = await app.agent({ title: 'Checkout API' });
  await user.turn(id, [
    { run: "printf 'ECONN%s <b>payments</b>\\n' REFUSED" },
    { call: 'write_report', input: { title: 'Outage', markdown: 'The payments service was down for an hour.' } },
    ...Array.from({ length: 300 }, (_, step) => ({ say: `Retried the payments call, attempt ${step}.` })),
  ]);
  await user.call('project.create', { name: 'Launch', folder: 'shop', provider: 'scripted' });
  await user.call('card.add', {
    project: 'Launch',
    title: 'Refunds',
    description: 'Undo payments.',
    blocked: 'Later.',
  });
  await user.call('note.append', { folder: 'shop', topic: 'architecture', text: 'One service.' });
  await user.call('note.append', { folder: 'shop', topic: 'retries', text: 'Never retry payments twice.' });
  await app.open();
  await page.getByText('Checkout API').first().waitFor();

  const field = page.getByRole('combobox', { name: 'Search or run a command' });
  const group = (name) => page.getByRole('group', { name, exact: true }).getByRole('option');
  async function search(text) {
    await page.keyboard.press('Control+k');
    await field.fill(text);
  }

  await search('payments');
  await expect(group('Transcripts')).toHaveCount(6);
  await expectAccessible(page);
  await group('Transcripts').last().click();
  await expect(page.getByRole('option')).toHaveCount(200);
  await page.keyboard.press('Escape');

  await search('econnrefused');
  await field.press('Enter');
  const hit = page.getByRole('log', { name: 'Transcript' }).locator('[aria-current]');
  await expect(hit.getByText('ECONNREFUSED <b>payments</b>')).toBeInViewport();

  await search('payments');
  await group('Notes').click();
  await expect(page.getByText('Never retry payments twice.')).toBeVisible();
  await search('payments');
  await group('Cards').click();
  await expect(page).toHaveURL(/\/cards\//);
  await search('payments');
  await expect(group('Reports')).toBeVisible();
  await field.press('ArrowDown');
  await field.press('ArrowDown');
  await field.press('Enter');
  await expect(page).toHaveURL(/\/reports\/rep/);

  await search('zzz "');
  await expect(page.getByText('Nothing has all these words')).toBeVisible();
  await field.fill('dark');
  await field.press('Enter');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await page.getByRole('button', { name: 'Search' }).click();
  await field.fill('usage');
  await field.press('Enter');
  await expect(page).toHaveURL(/\/usage$/);

  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Always allow');
  await expectAccessible(page);

  const { stdout } = await cliOf(app.world).run(['search', 'retry', '--twice']);
  expect(stdout).toMatch(/^note f\S+ {2}retries \(shop\)\n {4}Never retry payments twice\.\n$/);
});
