import { existsSync } from 'node:fs';
import { button, FOREVER } from './board-parts.ts';
import { diffOf } from './changes-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';
import { confirm, done, openProject, titlesIn } from './projects-parts.ts';

test('edits of a card outlast live updates, a reload and the refusal of a cycle', async ({ app, page }) => {
  const project = await openProject(app, { paused: true });
  const id = await project.add('Schema');
  await project.add('Routes', { dependsOn: [id] });
  const logo = await project.add('Logo');
  await app.open(`/cards/${id}`);
  await page.getByLabel('Title').fill('Tables');
  await button(page, 'Edit').click();
  await page.getByLabel('Description in Markdown').fill('Use **cents**.');
  await page.getByLabel('Workflow').selectOption('review');
  await page.getByLabel('Provider').selectOption('scripted');
  await app.user.call('card.update', { id, title: 'Theirs', priority: 'high' });
  await expect(page.getByLabel('Priority')).toHaveValue('high');
  await page.reload();
  await expect(page.getByLabel('Title')).toHaveValue('Tables');

  await page.getByLabel('Find a card').focus();
  await page.getByRole('checkbox', { name: 'Routes' }).check();
  await button(page, 'Save').click();
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText(/cycle: #1 \w+ → #2 Routes → #1/);
  await expectAccessible(page);
  await page.getByRole('checkbox', { name: 'Routes' }).uncheck();
  await page.getByLabel('Find a card').fill('log');
  await page.getByRole('checkbox').check();
  await button(page, 'Save').click();
  await expect(button(page, 'Save')).toBeHidden();
  expect(await project.card(id)).toMatchObject({
    title: 'Tables',
    description: 'Use **cents**.',
    priority: 'high',
    workflow: 'review',
    providerId: 'scripted',
    dependsOn: [logo],
  });
  await expect(page.getByRole('region', { name: 'Description' }).getByText('cents', { exact: true })).toBeVisible();
  await expect(page.getByRole('tab', { name: '#1 Tables' })).toBeVisible();
});

test('a running card is blocked, unblocked and deleted', async ({ app, page }) => {
  const project = await openProject(app, {}, { '': [FOREVER] });
  const id = await project.add('Orders');
  await app.open(`/cards/${id}`);
  await expect(page.getByRole('link', { name: 'Worker' })).toBeVisible();
  await button(page, 'Block…').click();
  await page.getByLabel('Reason').fill('Ask legal');
  await confirm(page, 'Block');
  await expect(page.getByText('Blocked: Ask legal')).toBeVisible();
  await button(page, 'Unblock').click();
  await expect(page.getByRole('link', { name: 'Worker' })).toBeVisible();
  await button(page, 'Delete card').click();
  await expect(page.getByRole('dialog')).toContainText('This stops its worker');
  await confirm(page, 'Delete');
  await expect(page).toHaveURL(`${app.url}/projects/${project.id}`);
  await expect(titlesIn(page, 'In Progress')).toHaveCount(0);
  await page.goBack();
  await expect(page.getByText('There is no such card')).toBeVisible();
});

test('a Done card shows its workers, verify log, diff, commit and cost, and is reverted', async ({ app, page }) => {
  const { world } = app;
  const project = await openProject(
    app,
    { workflow: 'review', verify: 'echo all is well' },
    {
      'Your step: Review': [{ say: 'Reviewing now.' }, done('Looks right.')],
      '': [
        { write: 'orders.txt', text: 'one order\n' },
        { run: 'echo made > built.txt' },
        { usage: { input: 900, output: 100, costUsd: 0.25 } },
        done('Added `orders`.'),
      ],
    },
  );
  const id = await project.add('Orders');
  await app.open(`/cards/${id}`);
  await expect(button(page, 'Done')).toBeVisible();
  const runs = page.getByRole('region', { name: 'Workers and hand-offs' }).getByRole('listitem');
  await expect(runs).toHaveText([/Implement.*Added orders\./, /Review.*Looks right\./]);
  await expect(page.getByRole('region', { name: 'Verify log' })).toContainText(/Passed.*all is well/);
  await expect(page.getByRole('definition')).toContainText(['$0.25', world.git('rev-parse', 'HEAD').slice(0, 7)]);
  await expectAccessible(page);
  await runs.last().getByRole('link', { name: 'View Session' }).click();
  await expect(page.getByText('Reviewing now.')).toBeVisible();
  await page.getByRole('link', { name: 'Card #1' }).click();
  await page.getByRole('radio', { name: 'Diff' }).check();
  await page.getByRole('button', { name: 'orders.txt' }).click();
  await expect(diffOf(page).getByRole('insertion')).toHaveText(['one order']);

  world.write({ 'orders.txt': 'my order\n' });
  await button(page, 'Revert…').click();
  await confirm(page, 'Revert');
  await expect(page.getByRole('dialog', { name: 'This card cannot be reverted' })).toContainText('orders.txt');
  await confirm(page, 'Close');
  world.write({ 'orders.txt': 'one order\n' });
  await button(page, 'Revert…').click();
  await confirm(page, 'Revert');
  await expect(page.getByRole('figure', { name: 'Inferred' })).toContainText('built.txt');
  await confirm(page, 'Revert');
  await expect(page.getByText(/Reverted #1 in commit \w{7}/)).toBeVisible();
  expect(world.git('log', '--format=%s')).toBe('Revert "Orders"\nOrders\nFirst\n');
  await expect(button(page, 'Unblock')).toBeVisible();
});

test('the shelved changes of a card that won’t be done are put back', async ({ app, page }) => {
  const steps = [
    { write: 'half.txt', text: 'half\n' },
    { call: 'wont_do_card', input: { reason: 'It exists already.' } },
  ];
  const project = await openProject(app, {}, { '': steps });
  await app.open(`/cards/${await project.add('Orders')}`);
  await expect(page.getByText('Its changes are shelved')).toBeVisible();
  expect(existsSync(app.world.path('half.txt'))).toBe(false);
  await button(page, 'Put changes back').click();
  await expect(page.getByText('Its changes are shelved')).toBeHidden();
  expect(app.world.read('half.txt')).toBe('half\n');
});
