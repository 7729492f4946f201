import { renameSync } from 'node:fs';
import type { Locator, Route } from '@playwright/test';
import { startDevServer } from '../support/dev-server.ts';
import { numbered } from '../support/workshop.ts';
import { button } from './board-parts.ts';
import { diffOf, edit, filesOf, openShop } from './changes-parts.ts';
import { expect, test } from './fixtures.ts';
import { keysOf } from './keyboard-parts.ts';
import { titlesIn } from './projects-parts.ts';

test('projects, reviews, schedules and the workbench need no pointer', async ({ app, page }) => {
  const { world, user } = app;
  const { press, at, walk, write, choose } = keysOf(page);
  const field = (name: string) => page.getByLabel(name, { exact: true });
  const link = (name: string) => page.getByRole('link', { name });
  /** Sets out once the focus has arrived in the view or dialog that holds `target`. */
  async function reach(target: Locator, key: string, ...keys: string[]) {
    await expect(page.locator(':is([data-view], [role=dialog]):focus-within').filter({ has: target })).toBeVisible();
    await walk(key, target, ...keys);
  }
  const use = (name: string, key = 'Tab') => reach(button(page, name), key, 'Enter');
  // The first key fetches the code that moves the focus into a view, and no person types the second as soon as a test.
  const go = (key: string, path: string) =>
    expect(async () => {
      await press('g', key);
      await expect(page.locator(`[data-view="${path}"]:focus-within`)).toBeVisible({ timeout: 1000 });
    }).toPass({ timeout: 20_000 });
  const shop = await openShop(app, { bar: numbered(3), foo: numbered(300), 'shop.db': '' });
  const agent = await shop.agent('A');
  const report = { call: 'write_report', input: { title: 'Carriers', markdown: `${'Post.\n\n'.repeat(99)}The end.` } };
  await shop.work(
    agent,
    report,
    edit('bar', 1, 'one'),
    ...[1, 150, 300].map((line) => edit('foo', line, `new ${line}`)),
  );
  await user.call('pause.set', { paused: true });
  await user.call('connection.add', { name: 'shop', url: `sqlite:${world.path('shop.db')}` });
  await app.open();
  await page.getByRole('tab').waitFor();

  await test.step('a project, its cards, a workflow and a runner', async () => {
    await go('p', '/projects');
    await use('New project');
    await write(field('Name'), 'Shop', 'Enter');
    await field('Quick add').waitFor();
    await press('a');
    // The first card is still on its way when the last is typed.
    const held: Route[] = [];
    await page.route('**/api/card.add', (route) => (held.length > 0 ? route.continue() : void held.push(route)));
    for (const title of ['Orders', 'Refunds', 'Search']) await write(field('Quick add'), title, 'Enter');
    await expect.poll(() => held.length).toBe(1);
    await held[0].continue();
    await expect(titlesIn(page, 'Backlog')).toHaveText(['Orders', 'Refunds', 'Search']);
    await press('ArrowDown', 'End');
    await at(link('Search'), 'Shift+ArrowUp');
    await expect(titlesIn(page, 'Backlog')).toHaveText(['Search', 'Orders', 'Refunds']);
    await at(link('Search'), 'Shift+ArrowRight');
    await at(titlesIn(page, 'In Progress'), 'ArrowLeft');
    await at(link('Orders'), 'Delete');
    await use('Delete');
    await at(link('Refunds'), 'f');
    await write(field('Filter cards'), 'ref');
    await expect(titlesIn(page, 'In Progress')).toHaveCount(0);
    await press('Enter', 'Enter');
    await reach(field('Title'), 'Tab', 'End');
    await write(field('Title'), ' by post', 'Tab', 'Enter');
    await write(field('Description in Markdown'), 'In cents.', 'Control+Enter');
    await expect(page.getByRole('tab', { name: '#2 Refunds by post' })).toBeVisible();
    await at(button(page, 'Edit'));

    await go('p', '/projects');
    await use('Machines');
    await use('New runner');
    await write(field('Token name'), 'rack', 'Tab');
    await write(field('Pool'), 'farm', 'Enter');
    await at(button(page, 'Copy command'), 'Escape');
    await go('p', '/projects');
    await use('Workflows');
    await reach(field('Instructions'), 'Tab');
    await use('Add step');
    await write(field('Step name').last(), 'Plan', 'Tab', 'Enter');
    await at(field('Step name').first(), 'Control+Enter');
    await use('Reset to built-in…', 'Shift+Tab');
    expect((await user.call('workflow.list', {}))[0].steps[0].name).toBe('Plan');
    await at(button(page, 'Cancel'), 'Escape');
  });

  await test.step('a review', async () => {
    await go('c', '/changes');
    await at(page.getByRole('list', { name: 'Turns' }).getByRole('link'), 'Enter');
    await at(diffOf(page), 'v');
    await expect(filesOf(page).first()).toHaveAccessibleName(/viewed/);
    await expect(diffOf(page)).toContainText('new 150');
    await press('j', 'ArrowDown', 'Enter');
    const comment = field('Comment on foo, line 1').and(page.locator('textarea'));
    await write(comment, 'Why?', 'Escape', 'Enter');
    await write(comment, ' Or rename it');
    await expect(comment).toHaveValue('Why? Or rename it');
    await press('Escape', 'j', 'r');
    // Prose that has missed its field says no.
    await at(button(page, 'Cancel'), 'Space');
    await at(button(page, 'Comment on old line 150'), 'r');
    await at(button(page, 'Cancel'));
    expect(world.read('foo')).toContain('new 150');
    await press('Control+Enter');
    await expect(page.getByText('Reverted a hunk of foo.')).toBeVisible();
    await expect(diffOf(page)).not.toContainText('new 150');
    await press('Control+z');
    await expect(filesOf(page).last()).toHaveAccessibleName('foo part 2 +1 −1');
    await press('End', 'r');
    await at(button(page, 'Cancel'), 'Tab', 'Enter');
    await at(button(page, 'Comment on line 4'), 'c');
    await at(field('Message'), 'Control+Enter');
    await expect(page.getByText(/^Committed \w+ to main/)).toBeVisible();
    expect(world.git('show', 'HEAD:foo').match(/new \d+/g)).toEqual(['new 1', 'new 150']);
    await at(button(page, 'Comment on line 4'), 's');
    await write(field('Summary (optional)'), 'Close.', 'Control+Enter');
    await expect(page.getByText('Sent to A.')).toBeVisible();
  });

  await test.step('a schedule, an orchestrator, a limit and a report', async () => {
    await go('a', '/automate');
    await use('New task');
    await write(field('Prompt'), 'Check the stock', 'Control+Enter');
    await at(button(page, 'New task'));
    await link('Check the stock').waitFor();
    await choose(button(page, 'More for Check the stock'), 'Delete…');
    await use('Delete');
    await at(button(page, 'New task'), 'Shift+Tab', 'Enter');
    await write(field('Name'), 'Ship', 'Tab');
    await write(field('Goal'), 'Ship the shop', 'Control+Enter');
    await use('Dry run');
    await expect(page.getByRole('region', { name: 'Prompt' })).toContainText('Ship the shop');
    await press('Escape');
    await go('u', '/usage');
    await use('Change the limit for Ship');
    await write(field('Dollars'), '7', 'Enter');
    await expect(page.getByText('$7 or 50M tokens a day')).toBeVisible();
    await go('r', '/reports');
    await at(link('Carriers'), 'Enter');
    await at(page.getByRole('article', { name: 'Carriers' }), 'End');
    await expect(page.getByText('The end.')).toBeInViewport();
  });

  await test.step('a terminal, files, a preview and a database', async () => {
    await go('w', '/workbench');
    await use('New terminal');
    await expect(page.locator('.xterm-rows')).toContainText(/[$#] /);
    await write(page.getByLabel('Terminal input'), 'echo $((6*7))x', 'Enter');
    await expect(page.locator('.xterm-rows')).toContainText('42x');
    await press('Shift+Escape', 'Shift+Tab', 'Shift+Tab');
    await at(button(page, 'Terminal actions'));
    await go('w', '/workbench');
    await use('Files');
    await at(page.getByRole('tree'));
    await walk('Shift+Tab', field('Find a file'));
    await write(field('Find a file'), 'foo');
    await expect(page.getByRole('treeitem')).toHaveText([/foo/]);
    await press('ArrowDown', 'Enter');
    await expect(page.getByText('new 1', { exact: true }).filter({ visible: true })).toBeVisible();
    await walk('Tab', page.getByRole('region', { name: 'Contents' }), 'End');
    await expect(page.getByText('line 299').filter({ visible: true })).toBeInViewport();

    const dev = await startDevServer();
    await go('w', '/workbench');
    await use('Preview');
    await write(field('Address'), `127.0.0.1:${dev.port}`, 'Enter');
    await expect(page.frameLocator('iframe').getByText('Hot reload is on')).toBeVisible().finally(dev.close);
    await go('w', '/workbench');
    await use('Query shop');
    await write(field('SQL'), 'SELECT 6 * 7', 'Control+Enter');
    await walk('Tab', page.getByRole('grid'), 'ArrowDown');
    await expect(page.getByRole('region', { name: 'Selected value' })).toContainText('42');
  });

  await test.step('a folder that is gone, and a part that did not load', async () => {
    renameSync(world.folder, `${world.folder}-moved`);
    await page.route('**/connection.list', (route) =>
      route.fulfill({ status: 500, json: { error: { code: 'internal', message: 'Out of order.' } } }),
    );
    await app.open('/workbench');
    await expect(page.getByRole('alert').filter({ hasText: 'The connections did not load' })).toBeVisible();
    await page.unrouteAll();
    renameSync(`${world.folder}-moved`, world.folder);
    await go('w', '/workbench');
    await use('Try again');
    await expect(button(page, 'Query shop')).toBeVisible();
    await use('Look again', 'Shift+Tab');
    await expect(button(page, 'New terminal')).toBeVisible();
  });
});
