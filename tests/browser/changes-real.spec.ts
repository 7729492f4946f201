import { heldReply } from '../fake-model/index.ts';
import { numbered } from '../support/workshop.ts';
import { button, cardOf } from './board-parts.ts';
import { commitAs, diffOf, edit, filesOf, openShop } from './changes-parts.ts';
import { expect, test } from './fixtures.ts';

test('Claude and Codex share a file: one waits, and each one’s work is reverted and committed on its own', async ({
  app,
  page,
}) => {
  test.slow();
  const { world, user } = app;
  const shop = await openShop(app, { 'shared.txt': numbered(30) });
  const claude = await shop.agent('Header', { provider: 'claude' });
  const codex = await shop.agent('Footer', { provider: 'codex' });
  const shared = world.path('shared.txt');
  const held = heldReply('Nearly done.');
  world.model.on(
    'Write the header',
    { calls: [{ read: shared }] },
    { calls: [edit(shared, 1, 'by Claude')] },
    { calls: [{ write: world.path('scratch.txt'), text: 'not wanted\n' }] },
    held,
  );
  world.model.on('Write the footer', { calls: [edit(shared, 30, 'by Codex')] }, { say: 'Done.' });
  await app.open();

  const chip = (title: string) => cardOf(page, title).getByRole('link', { name: /\d files?/ });
  await user.send(claude, 'Write the header');
  await expect(chip('Header')).toHaveText('2 files +2 −1', { timeout: 60_000 });
  await user.send(codex, 'Write the footer');
  await expect(cardOf(page, 'Footer')).toContainText('Waiting for shared.txt, held by "Header"', { timeout: 60_000 });
  expect(world.read('shared.txt')).not.toContain('by Codex');
  held.release();
  await expect(chip('Footer')).toHaveText('1 file +1 −1', { timeout: 60_000 });
  await user.until(() => user.board().changeSets.every(({ open }) => !open));
  world.write({ 'notes.md': 'mine\n' });

  await chip('Header').click();
  await expect(filesOf(page)).toHaveText([/shared.txt/, /scratch.txt/]);
  await expect(diffOf(page).getByRole('insertion')).toHaveText(['by Claude']);
  await button(page, 'Revert turn').click();
  await expect(page.getByText('Reverted scratch.txt, shared.txt.')).toBeVisible();
  expect(world.read('shared.txt')).toBe(numbered(30).replace('line 30', 'by Codex'));
  await button(page, 'Undo').click();
  await filesOf(page).last().click();
  await button(page, 'Revert file').click();
  await expect(page.getByText('Reverted scratch.txt.')).toBeVisible();
  await commitAs(page, 'Add the header');

  await page.getByRole('navigation').getByRole('link', { name: 'Board' }).click();
  await chip('Footer').click();
  await expect(diffOf(page).getByRole('insertion')).toHaveText(['by Codex']);
  await commitAs(page, 'Add the footer');

  const changed = (commit: string) => world.git('show', '--format=', '-U0', commit).match(/^[+-][^+-].*/gm);
  expect(world.git('log', '--format=%s')).toBe('Add the footer\nAdd the header\nFirst\n');
  expect(changed('HEAD~')).toEqual(['-line 1', '+by Claude']);
  expect(changed('HEAD')).toEqual(['-line 30', '+by Codex']);
  expect(world.git('log', '-2', '--format=%an')).toMatch(/Footer.*\n.*Header/);
  expect(world.git('status', '--porcelain')).toBe('?? notes.md\n');
});
