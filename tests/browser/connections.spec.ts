import { startSshd } from '../support/sshd.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

test('a host is added, its key confirmed, and an agent uses it until it is revoked', async ({ app, page }) => {
  const sshd = await startSshd();
  try {
    await app.furnish();
    const id = await app.agent({ title: 'deploy' });
    await app.agent({ title: 'docs' });
    await app.open('/workbench');
    const section = page.getByRole('region', { name: 'Connections' });
    const dialog = page.getByRole('dialog');

    await section.getByRole('button', { name: 'Add connection' }).click();
    await dialog.getByLabel('Name').fill('staging');
    await dialog.getByLabel('URL').fill(`${sshd.url}/srv`);
    await dialog.getByLabel('Key file').fill(sshd.identityFile);
    await dialog.getByLabel('Password').fill('hunter2');
    await dialog.getByRole('button', { name: 'Add and test' }).click();
    await expect(dialog.getByRole('alert')).toContainText('takes no path');
    await dialog.getByLabel('URL').fill(sshd.url);
    await expectAccessible(page);
    await dialog.getByRole('button', { name: 'Add and test' }).click();
    await section.getByRole('button', { name: 'Confirm the host key' }).click();
    await expect(dialog).toContainText('SHA256:');
    await dialog.getByRole('button', { name: 'Trust' }).click();
    await expect(section.getByRole('status')).toHaveText('Signed in.');

    await section.getByRole('button', { name: 'Edit staging' }).click();
    await dialog.getByLabel('Forget the saved password').check();
    await dialog.getByRole('button', { name: 'Save and test' }).click();
    await expect(dialog).toBeHidden();
    expect(await app.user.call('connection.list', {})).toMatchObject([{ hasPassword: false }]);

    await app.open('/');
    const card = page.getByRole('article', { name: 'deploy' });
    await card.getByRole('button', { name: 'More' }).click();
    await page.getByRole('menuitem', { name: 'Connections…' }).click();
    await dialog.getByLabel('staging').selectOption('Run commands');
    await expectAccessible(page);
    await dialog.getByRole('button', { name: 'Save' }).click();
    const chips = page.getByRole('button', { name: 'Connections: staging (commands)' });
    await expect(card.locator(chips)).toContainText('staging');
    await expect(chips).toHaveCount(1);

    const turn = app.user.turn(id, [
      { call: 'ssh_exec', input: { connection: 'staging', command: 'echo $((6 * 7))' } },
    ]);
    await expect(page.getByText('SSH on staging · It runs without a sandbox')).toBeVisible();
    await page.getByRole('button', { name: /^Allow/ }).click();
    await turn;
    expect(await app.user.items(id)).toContainEqual(
      expect.objectContaining({ output: expect.stringContaining('"42') }),
    );

    await card.getByRole('button', { name: 'Open in a panel' }).click();
    await expect(card).toBeHidden();
    await chips.click();
    await dialog.getByLabel('staging').selectOption('No access');
    await dialog.getByRole('button', { name: 'Save' }).click();
    await expect(dialog).toBeHidden();
    expect(await app.user.call('connection.grants', {})).toEqual([]);
    await expect(chips).toHaveCount(0);
  } finally {
    sshd.close();
  }
});
