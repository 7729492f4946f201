import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { startBox } from '../support/remote.ts';
import { button } from './board-parts.ts';
import { diffOf } from './changes-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

test('a folder is picked on an SSH host, and what Claude Code edits there is approved and reverted', async ({
  app,
  page,
}) => {
  const box = await startBox({ 'price.ts': 'export const price = 450;\n' });
  try {
    await box.sshd.register(app.user.call, app.world.home);
    await app.open('/settings');
    await button(page, 'Add folder').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Host').selectOption({ index: 1 });
    await dialog.getByLabel('Path').fill(`${dirname(box.root)}/`);
    await expect(dialog.getByRole('button', { name: 'app repository' })).toBeVisible();
    await expectAccessible(page);
    await dialog.getByRole('button', { name: 'app repository' }).click();
    await dialog.getByRole('button', { name: 'Add folder' }).click();
    await expect(page.getByText(`box:${box.root}`)).toBeVisible();
    expect(existsSync(box.root)).toBe(false);

    const id = await app.agent({ folder: 'app', provider: 'claude', title: 'Prices' });
    const input = { path: 'price.ts', old_string: '450', new_string: '500' };
    app.world.model.on('Raise the price', { calls: [{ crewdeck: 'remote_edit', input }] }, { say: 'It is 500 now.' });
    await app.user.send(id, 'Raise the price');
    await page.goto(`${app.url}/sessions/${id}`);
    await expect(page.getByText('app on box').first()).toBeVisible();
    await expect(page.getByRole('insertion').first()).toContainText('price = 500');
    await page
      .getByRole('button', { name: /^Allow/ })
      .first()
      .click();
    await expect(page.getByRole('log').getByText('It is 500 now.')).toBeVisible();
    expect(box.read('price.ts')).toContain('500');

    await page.getByRole('log').getByRole('link', { name: '1 file +1 −1' }).click();
    await expect(diffOf(page).getByRole('insertion')).toContainText('500');
    await button(page, 'Revert turn').click();
    await expect.poll(() => box.read('price.ts')).toContain('450');
  } finally {
    box.close();
  }
});
