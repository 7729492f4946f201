import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { button } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';
import { confirm, done, goTo, openProject } from './projects-parts.ts';

const report = (title, markdown = 'Text.') => ({ call: 'write_report', input: { title, markdown } });

test('reports are grouped by folder, rendered, downloaded, outlive their origins and are deleted', async ({
  app,
  page,
}) => {
  const { user, world } = app;
  const markdown = '## Prices\n\nThé **post** wins.\n\n<img src="x" onerror="alert(1)">';
  const project = await openProject(
    app,
    { workflow: 'research' },
    { '': [report('Post / courier?', markdown), done()] },
  );
  await app.open('/reports');
  await expect(page.getByText('No reports yet')).toBeVisible();
  world.write({ '../blog/index.md': '' });
  await user.call('folder.add', { path: join(world.home, 'blog') });
  const [writer, auditor] = [
    await app.agent({ title: 'Writer', folder: 'blog' }),
    await app.agent({ title: 'Auditor' }),
  ];
  await user.turn(auditor, [report('Audit')]);
  await user.turn(writer, [report('Topics')]);
  const id = await project.add('Carriers');
  const rows = page.getByRole('list', { name: 'Reports' }).locator('h3, a');
  await expect(rows).toHaveText(['shop', /Post/, /Audit/, 'blog', /Topics/]);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Post' }).click();
  await expect(page.getByRole('heading', { name: 'Prices' })).toBeVisible();
  await expect(page.getByRole('article').locator('img')).toHaveCount(0);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'post-courier.md',
    `${markdown}\n`,
  ]);
  await expectAccessible(page);
  const { sessionId } = (await project.card(id)).runs[0];
  await expect(page.getByRole('link', { name: 'View Session' })).toHaveAttribute('href', `/sessions/${sessionId}`);
  await page.getByRole('link', { name: 'Card #1 Carriers' }).click();
  await page.getByRole('region', { name: 'Reports' }).getByRole('link', { name: 'Post' }).click();

  await user.call('card.delete', { id });
  await user.call('session.delete', { id: sessionId });
  await expect(page.getByText('From the deleted card Carriers')).toBeVisible();
  await expect(page.getByText('By the deleted session #1 Carriers')).toBeVisible();
  await button(page, 'Delete report').click();
  await confirm(page, 'Delete');
  await goTo(page, 'Reports');
  await page.getByLabel('Filter reports').fill('shop');
  await expect(rows).toHaveText(['shop', /Audit/]);
});
