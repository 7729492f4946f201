import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from '../support/world.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const button = (within, name) => within.getByRole('button', { name, exact: true });
const field = (page, name) => page.getByRole('dialog').getByLabel(name, { exact: true });
const submit = (page, name) => button(page.getByRole('dialog'), name).click();
const hooks = { '.claude/settings.json': '{"hooks": {"Stop": "./notify.sh"}}' };

test('the first run paints before the checks, then leads to a folder and an agent', async ({ app, page }) => {
  app.world.git('init');
  app.world.write(hooks);
  await app.user.call('provider.add', { id: 'scripted', kind: 'scripted' });
  const held = new Promise((resolve) => page.route('**/api/doctor.run', resolve, { times: 1 }));
  await app.open();
  await expect(page.getByRole('heading', { name: 'Welcome to Crewdeck' })).toBeVisible();
  await expect(page.getByText('Checking programs')).toBeVisible();
  await (await held).continue();
  await expect(page.getByRole('list', { name: 'Checks of system' })).toContainText('git version');
  await expectAccessible(page);

  await button(page, 'Add folder').click();
  const directories = page.getByRole('list', { name: 'Directories' }).getByRole('button');
  await expect(directories).toHaveText(['shoprepository']);
  await page.getByLabel('Show hidden').check();
  await expect(button(page, '.codex')).toBeVisible();
  await expectAccessible(page);
  await field(page, 'Path').press('End');
  await page.keyboard.insertText(app.world.folder);
  await expect(field(page, 'Path')).toHaveValue(app.world.folder);
  await field(page, 'Path').fill('~/nowhere');
  await submit(page, 'Add folder');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('nowhere');
  await field(page, 'Path').fill('~/sh');
  await expect(directories).toHaveCount(1);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(field(page, 'Path')).toHaveValue(`${app.world.folder}/`);
  await field(page, 'Name').fill('Store');
  await submit(page, 'Add folder');
  await expect(page.getByRole('dialog', { name: /Trust/ })).toContainText('./notify.sh');
  await expectAccessible(page);
  await submit(page, 'Trust folder');

  await button(page, 'Start an agent').click();
  await field(page, 'Provider').selectOption('scripted');
  await field(page, 'First message').fill('Count the orders');
  await page.keyboard.press('Control+Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(page.getByRole('tabpanel', { name: 'Board' })).toContainText('Count the orders');
  expect(await app.user.call('folder.list', {})).toMatchObject([{ name: 'Store', trust: 'trusted' }]);
});

test('the new-agent dialog remembers the place but never the rights', async ({ app, page }) => {
  await app.furnish();
  app.world.write({ ...hooks, 'web/.mcp.json': '{}' });
  await app.user.call('folder.add', { path: app.world.path('web') });
  await app.user.call('provider.add', { id: 'torn', kind: 'scripted', command: app.world.path('none.json') });
  await page.route('**/api/provider.models', () => {});
  await app.open('/sessions');
  await button(page, 'New agent').click();
  await submit(page, 'Ignore them');
  await field(page, 'First message').fill('Kept');
  await page.keyboard.press('Escape');
  await button(page, 'New agent').click();
  await field(page, 'Folder').selectOption({ index: 1 });
  await submit(page, 'Trust folder');
  await expect(field(page, 'First message')).toHaveValue('Kept');

  await field(page, 'Provider').selectOption('torn');
  await expect(field(page, 'Warnings')).toContainText('none.json');
  await field(page, 'Provider').selectOption('scripted');
  await expect(field(page, 'Warnings')).toContainText('scripted has no sandbox');
  await field(page, 'Model').selectOption('Other…');
  await page.keyboard.type('local-7b');
  await page.getByRole('radio', { name: 'Plan' }).check();
  await page.getByRole('radio', { name: 'Instant' }).check();
  await field(page, 'Title').fill('Planner');
  await field(page, 'Step budget').fill('999999');
  await submit(page, 'Start agent');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('stepBudget');
  await expectAccessible(page);
  await field(page, 'Step budget').fill('20');
  await submit(page, 'Start agent');
  await expect(page).toHaveURL(`${app.url}/`);
  const [shop, web] = await app.user.call('folder.list', {});
  expect([shop.trust, web.trust]).toEqual(['declined', 'trusted']);
  expect(await app.user.call('session.list', {})).toMatchObject([
    { title: 'Planner', folderId: web.id, model: 'local-7b', mode: 'plan', approval: 'instant', stepBudget: 20 },
  ]);

  await page.reload();
  await button(page.getByRole('navigation'), 'New agent').click();
  await expect(field(page, 'Folder')).toHaveValue(web.id);
  await expect(field(page, 'Provider')).toHaveValue('scripted');
  await expect(field(page, 'Model')).toHaveValue('local-7b');
  await expect(page.getByRole('radio', { name: 'Act', exact: true })).toBeChecked();
  await expect(page.getByRole('radio', { name: 'Review' })).toBeChecked();
});

test('settings manage folders and rules', async ({ app, page }) => {
  await app.furnish();
  app.world.write(hooks);
  await app.user.call('folder.update', { folder: 'shop', trust: 'trusted' });
  const old = join(app.world.home, 'the-old');
  mkdirSync(old);
  await app.user.call('folder.add', { path: old });
  rmSync(old, { recursive: true });
  await app.open('/settings');
  const folders = page.getByRole('region', { name: 'Folders' }).getByRole('listitem');
  const choose = async (folder, name) => {
    await button(page, `Actions for ${folder}`).click();
    await page.getByRole('menuitem', { name }).click();
  };
  await expect(folders).toHaveText([/shop.*Trusted/, /the-old.*Missing/]);
  mkdirSync(`${old}-moved`);
  await button(page, 'Locate…').click();
  await field(page, 'Path').fill(`${old}-moved`);
  await submit(page, 'Use this path');
  await expect(folders.last()).toHaveText(/the-old-moved$/);
  await choose('shop', 'Trust');
  await submit(page, 'Ignore them');
  await choose('the-old', 'Remove');
  await submit(page, 'Remove');
  await choose('shop', 'Rename');
  await field(page, 'Name').fill('store');
  await submit(page, 'Rename');
  await expect(folders).toHaveText([/^store.*ignored/]);

  const rules = page.getByRole('region', { name: 'Rules' }).getByRole('listitem');
  await button(page, 'Add rule').click();
  await field(page, 'Start of the command').fill('npm test');
  await submit(page, 'Add rule');
  await expect(rules).toHaveText(/start with npm test.*Every session in store/);
  await expectAccessible(page);
  await rules.getByRole('button').click();
  await expect(rules).toHaveText(/No rule yet/);
  await button(page, 'Undo').click();
  await expect(rules).toContainText('npm test');
});

test('a provider takes pasted exports and never shows them again', async ({ app, page }) => {
  await app.furnish();
  await app.open('/settings');
  await button(page, 'Add provider').click();
  await field(page, 'Name').fill('work');
  await field(page, 'Kind').selectOption('Scripted');
  await field(page, 'Arguments').fill('--flag\ntwo words');
  await field(page, 'Environment').fill('export A="se cret"\nexport B=2\nC=3');
  await submit(page, 'Add provider');
  await button(page, 'Edit work').click();
  await expect(field(page, 'Environment')).toHaveValue('');
  await expectAccessible(page);
  await submit(page, 'Remove B');
  await field(page, 'Environment').fill('C=4');
  await field(page, 'Turns at once').fill('2');
  await submit(page, 'Save');
  await expect(page.getByText('Scripted · 2 at once · A, C')).toBeVisible();
  expect((await app.user.call('provider.list', {})).at(-1).args).toEqual(['--flag', 'two words']);

  const id = await app.agent({ provider: 'work' });
  await app.user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await app.user.turn(id, [{ run: 'echo "$A/$B/$C" > seen' }]);
  expect(app.world.read('seen')).toBe('se cret//4\n');
  await button(page, 'Remove work').click();
  await submit(page, 'Remove');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('still has sessions');
  await app.user.call('session.delete', { id });
  await submit(page, 'Remove');
  await expect(page.getByText('2 at once')).toBeHidden();
});

test('run settings and the theme are kept, and the checks run again', async ({ app, page }) => {
  await app.user.call('provider.add', { id: 'play', kind: 'scripted', command: app.world.path('scenes.json') });
  await app.open('/settings');
  const checks = page.getByRole('list', { name: 'Checks of play' });
  await expect(checks.getByRole('img', { name: 'Failed' })).toBeVisible();
  await button(page, 'Go to').click();
  await page.getByRole('menuitem', { name: 'Checks' }).click();
  await expect(button(page, 'Check again')).toBeInViewport();
  app.world.write({ 'scenes.json': '[]' });
  await button(page, 'Check again').click();
  await expect(checks).toContainText('Plays the 0 scenes');

  const minutes = page.getByLabel('Minutes until');
  await minutes.fill('-1');
  await minutes.press('Enter');
  await expect(page.getByText('Not saved')).toBeVisible();
  await minutes.fill('3');
  await page.getByRole('radio', { name: 'Off' }).click();
  await expect.poll(() => app.user.board().settings).toMatchObject({ idleMinutes: 3, parallel: false });
  await page.getByRole('radio', { name: 'Dark' }).check();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await expect(minutes).toHaveValue('3');
  await expectAccessible(page);
});

test("Claude's own models and efforts are offered, and a missing login has a fix to copy", async ({ app, page }) => {
  await app.furnish();
  await app.user.call('provider.add', { id: 'guest', kind: 'claude', env: { ANTHROPIC_API_KEY: '' } });
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await app.open();
  const login = page
    .getByRole('list', { name: 'Checks of guest' })
    .getByRole('listitem')
    .filter({ hasText: 'Not signed in' });
  await button(login, 'Copy command').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('claude auth login');

  const model = (await app.user.call('provider.models', { id: 'claude' })).find(({ efforts }) => efforts.length);
  await button(page, 'Start an agent').click();
  await field(page, 'Model').selectOption(model.id);
  await field(page, 'Effort').selectOption(model.efforts[0]);
  await submit(page, 'Start agent');
  const session = await app.user.until(() => app.user.board().sessions[0]);
  expect(session).toMatchObject({ providerId: 'claude', model: model.id, effort: model.efforts[0] });
});

test('an ACP agent is offered only what can be enforced on it', async ({ app, page }) => {
  await app.furnish();
  await app.open('/settings');
  await button(page, 'Add provider').click();
  await field(page, 'Name').fill('bold');
  await field(page, 'Kind').selectOption('Other ACP agent');
  await field(page, 'Command').fill(process.execPath);
  await field(page, 'Arguments').fill(join(checkout, 'tests/support/acp-agent.js'));
  await expect(page.getByRole('dialog')).toContainText('decides for itself when to ask');
  await submit(page, 'Add provider');
  await expect(button(page, 'Edit bold')).toBeVisible();

  await app.open();
  await button(page, 'Start an agent').click();
  await field(page, 'Provider').selectOption('bold');
  await expect(page.getByRole('radiogroup')).toHaveText(['Act', 'Instant']);
  await expect(page.getByRole('list', { name: 'Warnings' })).toContainText('cannot resume');
  await field(page, 'Provider').selectOption('scripted');
  await expect(page.getByRole('radio', { name: 'Review' })).toBeChecked();
  await field(page, 'Provider').selectOption('bold');
  await field(page, 'First message').fill('Hello');
  await submit(page, 'Start agent');
  await expect(page.getByText('Finished')).toBeVisible();
  expect(app.world.read('note')).toBe('Hello');
});
