import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { cliOf } from '../support/cli.ts';
import { button, FOREVER, inboxOf } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';
import { answer, columnOf, confirm, done, goTo, openProject, tileOf, titlesIn } from './projects-parts.ts';

test('a project is made in the form, which keeps a refused draft, and is changed and deleted', async ({
  app,
  page,
}) => {
  await app.furnish();
  await app.open('/projects');
  await button(page, 'Create a project').click();
  const form = page.getByRole('dialog');
  await form.getByLabel('Name').fill('Checkout');
  await form.getByLabel('Shared context').fill('Money is in cents.');
  await form.getByLabel('Provider').selectOption('scripted');
  await form.getByLabel('Workflow').selectOption('review');
  await expect(form.getByRole('radio', { name: 'Instant' })).toBeChecked();
  await expect(form).toContainText('without asking you');
  await expect(form.getByRole('list', { name: 'Warnings' })).toContainText('scripted has no sandbox');
  await form.getByText('Setup, files to copy').click();
  await form.getByLabel('Setup command').fill('npm ci');
  await form.getByLabel('Files to copy').fill('../secret');
  await confirm(page, 'Create project');
  await expect(form.getByRole('alert')).toContainText('../secret is not a path within the folder');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await button(page, 'New project').click();
  await form.getByText('Setup, files to copy').click();
  await form.getByLabel('Files to copy').fill('.env\n\n config/local.json');
  await confirm(page, 'Create project');
  await expect(page).toHaveURL(/\/projects\/\w+/);
  const saved = () => app.user.call('project.get', { project: 'Checkout' });
  const made = {
    context: 'Money is in cents.',
    workflow: 'review',
    setup: 'npm ci',
    copyFiles: ['.env', 'config/local.json'],
  };
  expect(await saved()).toMatchObject({ ...made, approval: 'instant', workers: 1, commit: true, verify: null });

  await button(page, 'Actions for Checkout').click();
  await page.getByRole('menuitem', { name: 'Project settings' }).click();
  await form.getByRole('radio', { name: 'Review' }).check();
  await form.getByLabel('Commit each finished card').uncheck();
  await app.user.call('project.update', { project: 'Checkout', workers: 3 });
  await expect(form.getByLabel('Worker limit')).toHaveValue('3');
  await confirm(page, 'Save');
  await expect.poll(saved).toMatchObject({ ...made, approval: 'review', workers: 3, commit: false });

  await button(page, 'Actions for Checkout').click();
  await page.getByRole('menuitem', { name: 'Delete project' }).click();
  await confirm(page, 'Delete');
  await expect(page.getByText('No projects yet')).toBeVisible();
});

test('two crashes pause the project with the reason, on its board and in the list, until it is resumed', async ({
  app,
  page,
}) => {
  const project = await openProject(app, {}, { '': [{ crash: 'out of memory' }] });
  const id = await project.add('Fragile');
  await project.show();
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('#1 Fragile crashed twice in a row');
  await app.user.call('card.update', { id, blocked: 'Later' });
  await goTo(page, 'Projects');
  const list = page.getByRole('list', { name: 'Projects' });
  await expect(list).toContainText(/Paused.*0 of 1 done.*crashed twice/);
  await expectAccessible(page);
  await button(list, 'Resume').click();
  await expect(list).not.toContainText(/Paused|crashed/);
});

test('the backlog is in starting order, says why cards wait, and takes quick adds and a filter', async ({
  app,
  page,
}) => {
  const project = await openProject(app, { paused: true });
  await project.add('Stuck', { priority: 'critical', blocked: 'Needs a key' });
  const schema = await project.add('Schema', { priority: 'low' });
  await project.add('Routes', { priority: 'critical', dependsOn: [schema] });
  await project.add('Docs', { priority: 'high' });
  await project.show();
  await page.getByLabel('Quick add').fill('<b>Logo</b>');
  await page.keyboard.press('Enter');
  await expect(titlesIn(page, 'Backlog')).toHaveText(['Docs', '<b>Logo</b>', 'Schema', 'Routes', 'Stuck']);
  await expect(tileOf(page, '#1 Stuck')).toContainText(/Critical.*Blocked: Needs a key/);
  await expect(tileOf(page, '#3 Routes')).toContainText('Waiting for #2 Schema');
  await expect(tileOf(page, '#4 Docs')).toContainText('The project is paused');

  await page.getByLabel('Filter cards').fill('critical');
  await expect(titlesIn(page, 'Backlog')).toHaveText(['Routes', 'Stuck']);
  await page.getByLabel('Filter cards').clear();
  await tileOf(page, '#2 Schema').dragTo(columnOf(page, "Won't Do"));
  await expect(titlesIn(page, "Won't Do")).toHaveText(['Schema']);
  await expect(tileOf(page, '#3 Routes')).toContainText("Depends on #2 Schema, which won't be done");
  await expectAccessible(page);
  await button(page, 'Drop dependency on #2').click();
  await expect(tileOf(page, '#3 Routes')).toContainText('The project is paused');
  await button(page, 'Undo').click();
  await expect(button(page, 'Drop dependency on #2')).toBeVisible();
});

test('the keyboard moves a card, and a move that stops a worker is confirmed first', async ({ app, page }) => {
  const project = await openProject(app, {}, { '': [{ say: 'Reading the routes.' }, FOREVER] });
  const busy = await project.add('Busy');
  await project.add('Next', { blocked: 'Not yet' });
  await project.show();
  await expect(tileOf(page, '#1 Busy')).toContainText(/Worker.*Implement/);
  await page.getByRole('link', { name: 'Next' }).focus();
  await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('link', { name: 'Busy' })).toBeFocused();
  await page.keyboard.press('Shift+ArrowLeft');
  await expect(page.getByRole('dialog')).toContainText('This stops its worker');
  await confirm(page, 'Cancel');
  expect(await project.card(busy)).toMatchObject({ phase: 'working' });
  await expect(page.getByRole('link', { name: 'Busy' })).toBeFocused();
  await page.keyboard.press('Shift+ArrowLeft');
  await confirm(page, 'Stop and move');
  await expect(tileOf(columnOf(page, 'Backlog'), '#1 Busy')).toContainText('Blocked: You moved it');
  await expect(page.getByRole('link', { name: 'Busy' })).toBeFocused();
  await page.keyboard.press('Shift+ArrowRight');
  await expect(titlesIn(page, 'In Progress')).toBeFocused();
});

test('a worker asks on its card and in the inbox, stays out of the lists, and leads back to its card', async ({
  app,
  page,
}) => {
  const write = (name) => ({ write: name, text: 'x\n' });
  const steps = [{ usage: { input: 900, output: 100, costUsd: 0.25 } }, write('a.txt'), write('b.txt'), done()];
  const project = await openProject(
    app,
    { approval: 'review', verify: 'until [ -e go ]; do sleep 0.1; done', commit: false },
    { '': steps },
  );
  const id = await project.add('Orders');
  await project.show();
  const tile = tileOf(page, '#1 Orders');
  await expect(tile).toContainText(/\$0.25.*Worker.*a\.txt/);
  await expectAccessible(page);
  await answer(tile, 'Allow');
  await expect(tile).toContainText('b.txt');
  await tile.getByRole('link', { name: 'Worker' }).click();
  await page.getByRole('link', { name: 'Card #1' }).click();
  await expect(page).toHaveURL(`${app.url}/cards/${id}`);

  await goTo(page, 'Sessions');
  await expect(page.getByText('No sessions yet')).toBeVisible();
  await goTo(page, 'Board');
  await expect(page.getByText('Only workers are here')).toBeVisible();
  await expect(button(page, 'To: all (0)')).toBeVisible();
  await button(page, 'Attach').click();
  await expect(page.getByRole('dialog')).toContainText('Every session is on the board');
  await page.keyboard.press('Escape');
  await app.user.call('card.update', { id, title: 'Sales' });
  await expect(inboxOf(page).getByRole('link', { name: '#1 Sales' })).toBeVisible();
  await answer(inboxOf(page), 'Allow');

  await page.getByRole('tab', { name: 'Shop' }).click();
  await expect(tileOf(page, '#1 Sales')).toContainText('Verifying in the folder');
  app.world.write({ go: '' });
  await expect(titlesIn(page, 'Done')).toHaveText(['Sales']);
});

test('a workflow is edited, reordered and reset, and its sign-off is given on the card', async ({ app, page }) => {
  const project = await openProject(app);
  await app.open('/workflows');
  const step = (number) => page.getByRole('group', { name: `Step ${number}` });
  await button(page, 'Add step').click();
  await step(2).getByLabel('Step name').fill('Plan');
  await step(2).getByLabel('Instructions').fill('Say what you will do.');
  await step(2).getByLabel('Column').selectOption('Review');
  await step(2).getByLabel('Provider').selectOption('scripted');
  await step(2).getByLabel('Not skippable').check();
  await step(2).getByLabel('Needs your sign-off').check();
  await button(step(2), 'Move up').click();
  await expectAccessible(page);
  await button(page, 'Save').click();
  await expect(button(page, 'task edited')).toBeVisible();
  expect((await app.user.call('workflow.list', {}))[0].steps).toMatchObject([
    {
      name: 'Plan',
      instructions: 'Say what you will do.',
      column: 'review',
      providerId: 'scripted',
      required: true,
      signOff: true,
    },
    { name: 'Implement' },
  ]);
  await project.add('Orders');

  await button(page, 'New workflow').click();
  await page.getByLabel('Name', { exact: true }).fill('Task');
  await page.getByLabel('Step name').fill('Only');
  await button(page, 'Save').click();
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('already a workflow named task');
  await page.getByLabel('Name', { exact: true }).fill('quick');
  await button(page, 'Save').click();
  await button(page, 'Delete…').click();
  await confirm(page, 'Delete');
  await button(page, 'Reset to built-in…').click();
  await confirm(page, 'Reset');
  await expect(step(1).getByLabel('Step name')).toHaveValue('Implement');

  await goTo(page, 'Projects');
  await page.getByRole('link', { name: 'Shop' }).click();
  await answer(tileOf(columnOf(page, 'Review'), '#1 Orders'), 'Sign off');
  await expect(titlesIn(page, 'Done')).toHaveText(['Orders']);
});

test('the graph draws each dependency from left to right, follows the cards and opens them', async ({ app, page }) => {
  const project = await openProject(app, { paused: true });
  const base = await project.add('Base');
  const top = await project.add('Top', { dependsOn: [base] });
  await project.add('Alone');
  await project.show();
  await page.getByRole('radio', { name: 'Graph' }).check();
  const nodes = page.locator('.react-flow__node');
  await expect(nodes).toHaveText([/Base.*Backlog/, /Top/]);
  await expect(page.getByLabel('#2 depends on #1')).toBeAttached();
  expect((await nodes.first().boundingBox()).x).toBeLessThan((await nodes.last().boundingBox()).x);
  await app.user.call('card.move', { id: base, column: 'done' });
  await expect(nodes.first()).toContainText('Done');
  await expect(page.getByLabel('#2 depends on #1')).toBeAttached();
  await expectAccessible(page);
  await nodes.last().press('Enter');
  await expect(page).toHaveURL(`${app.url}/cards/${top}`);
});

test('a board of 5,000 cards draws only what is in view, and is fetched once', async ({ app, page }) => {
  const project = await openProject(app, { paused: true });
  const id = await project.add('Card 1');
  const card = (await app.user.call('card.list', { project: project.id }))[0];
  let fetches = 0;
  await page.route('**/api/card.list', async (route) => {
    fetches++;
    // The answer is older than an event that reaches the page before it.
    await app.user.call('card.update', { id, title: 'First' });
    await app.user.caughtUp();
    const more = Array.from({ length: 4999 }, (_, index) => ({
      ...card,
      id: `k${index}`,
      number: index + 100,
      title: `Card ${index + 2}`,
    }));
    await route.fulfill({ json: [card, ...more] });
  });
  await project.show();
  const titles = titlesIn(page, 'Backlog');
  await expect(titles.first()).toHaveText('First');
  await titles.first().press('End');
  await expect(page.getByRole('link', { name: 'Card 5000' })).toBeFocused();
  await expect(page.getByRole('link', { name: 'Card 5000' })).toBeInViewport();
  expect(await titles.count()).toBeLessThan(30);
  await app.user.call('card.delete', { id });
  await expect(columnOf(page, 'Backlog').getByRole('heading')).toHaveText('Backlog 4,999');
  expect(fetches).toBe(1);
});

test('a phone shows one column at a time, and moves a card by its menu', async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  const project = await openProject(app, { paused: true });
  await project.add('Orders');
  await project.show();
  await button(page, 'Actions for #1').click();
  await page.getByRole('menuitemradio', { name: 'Done' }).click();
  await expect(columnOf(page, 'Done')).toBeHidden();
  await button(page, 'Done 1').click();
  await expect(tileOf(page, '#1 Orders')).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
});

test('the demo’s project mends a failed verify, lands its cards and writes a report', async ({ app, page }) => {
  const demo = cliOf(app.world).start(['demo', '--no-open', '--json', '--port', '0'], { CREWDECK_DATA_DIR: undefined });
  try {
    const { signInUrl } = JSON.parse((await once(createInterface(demo.stdout), 'line'))[0]);
    await page.goto(signInUrl.replace('/#', '/projects#'));
    await page.getByRole('link', { name: 'Shipping' }).click();
    await expect(titlesIn(page, 'Done')).toContainText(['Compare the carriers', 'Price each zone', 'Weigh a parcel'], {
      timeout: 90_000,
    });
    await page.getByRole('link', { name: 'Weigh a parcel' }).click();
    await expect(page.getByRole('region', { name: 'Verify log' })).toContainText(/Passed.*Failed/s);
    await goTo(page, 'Reports');
    await expect(page.getByRole('link', { name: 'Which carrier' })).toBeVisible();
  } finally {
    demo.kill();
    await once(demo, 'exit');
  }
});
