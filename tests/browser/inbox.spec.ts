import { existsSync } from 'node:fs';
import { button, inboxOf, script } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const requests = (page) => inboxOf(page).getByRole('article');

/** Starts an agent and waits for its first request. */
async function asking(app, title, ...steps) {
  const id = await app.agent({ title, prompt: script(...steps) });
  await app.user.nextApproval(id);
  return id;
}

const lastWords = async (app, id) => (await app.user.sessionWhere(id, ({ lastTurn }) => lastTurn)).recent;

test.beforeEach(({ app }) => app.furnish());

test('a command shows with its reason and place, and cannot hide a part of itself', async ({ app, page }) => {
  await asking(app, 'api', { run: `touch a\u202Eb\r${' '.repeat(300)}; touch tail`, reason: 'To mark the release' });
  await app.open();
  const request = requests(page);
  await expect(request).toContainText('touch a‹U+202E›b‹U+000D›');
  await expect(request).toContainText('82 more characters');
  await expect(request).toContainText('Bash in shop · To mark the release');
  await button(request, 'Details').click();
  await expect(request).toContainText('; touch tail');
  await expect(request).toContainText(app.world.folder);
  await expectAccessible(page);
});

test('an edit shows as a diff; a read and another tool show what they reach for', async ({ app, page }) => {
  app.world.write({ 'price.ts': 'export const vat = 19;\n', '../notes.txt': 'private' });
  const editor = await asking(app, 'edit', { edit: 'price.ts', from: '19', to: '21' });
  await asking(app, 'read', { read: '../notes.txt' });
  await asking(app, 'other', { tool: 'create_ticket', input: '{"title":"VAT"}' });
  await app.open();
  const [edit, read, other] = [0, 1, 2].map((index) => requests(page).nth(index));
  await expect(edit.getByText('export const vat = 21;')).toBeInViewport();
  await expect(read).toContainText(`${app.world.home}/notes.txt`);
  await expect(button(read, 'Always allow')).toHaveCount(0);
  await expect(other).toContainText('{"title":"VAT"}');
  expect((await inboxOf(page).boundingBox()).height).toBeLessThanOrEqual(page.viewportSize().height / 3);
  await expectAccessible(page);
  await button(edit, 'Allow').click();
  await lastWords(app, editor);
  expect(app.world.read('price.ts')).toBe('export const vat = 21;\n');
});

test('always allow shows its rule and saves it; a denial takes its reason to the agent', async ({ app, page }) => {
  const id = await asking(app, 'api', { write: 'a', text: '' }, { write: 'b', text: '' }, { run: 'touch c' });
  await app.open();
  await button(inboxOf(page), 'Always allow').click();
  await expect(page.getByRole('menu')).toContainText('edits inside the folder');
  await page.getByRole('menuitem', { name: 'For every session in shop' }).click();
  await expect(requests(page)).toContainText('touch c');
  expect(await app.user.call('rule.list', {})).toMatchObject([{ sessionId: null, grant: { kind: 'edits' } }]);
  await button(inboxOf(page), 'Deny').click();
  await page.getByLabel('Reason for the agent').fill('Use the fixture');
  await button(page, 'Send denial').click();
  expect(await lastWords(app, id)).toContain('Use the fixture');
  expect(existsSync(app.world.path('c'))).toBe(false);
});

test('questions take one choice, several, or words of your own', async ({ app, page }) => {
  const options = ['Red', 'Green', 'Blue'];
  const steps = [
    { ask: 'One?', options },
    { ask: 'Several?', options, multiple: true },
    { ask: 'Other?', options },
  ];
  const id = await asking(app, 'web', ...steps);
  await app.open();
  const inbox = inboxOf(page);
  await expect(button(inbox, 'Answer')).toBeDisabled();
  await inbox.getByRole('radio', { name: 'Green' }).check();
  await expectAccessible(page);
  await button(inbox, 'Answer').click();
  for (const name of ['Red', 'Blue']) await inbox.getByRole('checkbox', { name }).check();
  await inbox.getByLabel('Your own answer').fill('and sand');
  await button(inbox, 'Answer').click();
  await inbox.getByRole('radio', { name: 'Red' }).check();
  await inbox.getByLabel('Your own answer').pressSequentially('a sad teal');
  await expect(button(inbox, 'Answer')).toBeEnabled();
  await page.keyboard.press('Enter');
  await lastWords(app, id);
  const said = (await app.user.items(id)).flatMap((item) => (item.type === 'text' ? item.text : []));
  expect(said).toEqual(['Going with: Green', 'Going with: Red, Blue, and sand', 'Going with: a sad teal']);
});

test('a plan and a spent step budget are answered in the inbox', async ({ app, page }) => {
  app.world.write({ a: '' });
  const prompt = script({ plan: '## Split the cart\n\n1. Move the totals' }, { read: 'a' }, { read: 'a' });
  const id = await app.agent({ title: 'cart', mode: 'plan', stepBudget: 1, prompt });
  await app.open();
  await expect(inboxOf(page).getByRole('heading', { name: 'Split the cart' })).toBeInViewport();
  await button(inboxOf(page), 'Accept plan').click();
  await expect(requests(page)).toContainText('Go on for 1 more?');
  await button(inboxOf(page), 'Go on').click();
  expect(await app.user.sessionWhere(id, ({ lastTurn }) => lastTurn)).toMatchObject({ mode: 'act' });
});

test('a double click, a hasty click or a held key answers one request only', async ({ app, page }) => {
  for (const name of ['a', 'b', 'c', 'd']) await asking(app, name, { run: `touch ${name}` });
  await page.clock.install();
  await app.open();
  const allow = button(requests(page).first(), 'Allow');
  const open = async () => (await app.user.call('approval.list', {})).length;
  await allow.click();
  await expect(requests(page)).toHaveCount(3);
  await expect(allow).toBeEnabled();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.keyboard.press('Alt+i');
  await expect(requests(page).first()).toContainText('touch b');

  await page.keyboard.down('a');
  await expect(requests(page)).toHaveCount(2);
  await expect(allow).toBeEnabled();
  await page.keyboard.down('a');
  await page.keyboard.up('a');
  expect(await open()).toBe(2);

  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 30_000));
  await page.keyboard.press('a');
  await button(requests(page).last(), 'Allow').click({ force: true });
  await page.clock.resume();
  await expect(requests(page)).toHaveCount(1);
  await expect(allow).toBeEnabled();
  expect(await open()).toBe(1);
});

test('a new request is announced, and moves no button under the pointer', async ({ app, page }) => {
  await asking(app, 'api', { run: 'touch a' });
  await app.open();
  const allow = button(requests(page).first(), 'Allow');
  await allow.hover();
  const place = await allow.boundingBox();
  await asking(app, 'web', { run: 'touch b' });
  await expect(requests(page)).toHaveCount(2);
  expect(await allow.boundingBox()).toEqual(place);
  await expect(page.locator('[aria-live=polite]', { hasText: 'web asks: Bash touch b' })).toBeAttached();
  await page.getByLabel('Broadcast message').hover();
  await expect(requests(page).last()).toBeInViewport({ ratio: 1 });
});

test('requests are grouped by agent', async ({ app, page }) => {
  app.world.write({ '../a.txt': 'a', '../c.txt': 'c' });
  app.world.model.on('Read both', { calls: ['../a.txt', '../c.txt'].map((name) => ({ read: app.world.path(name) })) });
  await app.agent({ title: 'api', provider: 'claude', prompt: 'Read both' });
  await app.user.until(() => app.user.board().approvals.length === 2);
  await asking(app, 'web', { run: 'touch b' });
  await app.open();
  await expect(requests(page)).toContainText([/[ac]\.txt/, /[ac]\.txt/, 'touch b']);
  await expect(inboxOf(page).getByRole('heading', { level: 3 })).toHaveText(['api', 'web']);
});

test('the keyboard reaches the inbox, moves, allows, saves a rule and denies', async ({ app, page }) => {
  const ids = [];
  for (const name of ['a', 'b', 'c', 'd']) ids.push(await asking(app, name, { run: `touch ${name}` }));
  await app.open();
  const focusIsOn = async (text) => {
    await expect(requests(page).filter({ hasText: text })).toBeFocused();
    await expect(button(requests(page).filter({ hasText: text }), 'Allow')).toBeEnabled();
  };
  await page.getByLabel('Broadcast message').press('Alt+i');
  await expect(inboxOf(page).getByText('deny').first()).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await focusIsOn('touch b');
  await page.keyboard.press('a');
  await focusIsOn('touch c');
  await page.keyboard.press('d');
  await page.keyboard.type('ask dad');
  await page.keyboard.press('Enter');
  expect(await lastWords(app, ids[2])).toContain('ask dad');
  await focusIsOn('touch d');
  await page.keyboard.press('s');
  await expect(page.getByRole('menuitem', { name: 'For this session' })).toBeFocused();
  await page.keyboard.press('Enter');
  await focusIsOn('touch a');
  expect(await app.user.call('rule.list', {})).toMatchObject([{ sessionId: ids[3] }]);
  expect(['a', 'b', 'c'].filter((name) => existsSync(app.world.path(name)))).toEqual(['b']);

  // A request that closes by itself does not hand the user's next keys to another.
  await asking(app, 'e', { run: 'mkdir e' });
  await app.user.call('session.stop', { id: ids[0] });
  await expect(inboxOf(page)).toBeFocused();
  await expect(inboxOf(page).getByText('go to the first request')).toBeVisible();
});

test('the shortcut leads from another view to the inbox, and leaving a denial stops nothing', async ({ app, page }) => {
  const id = await asking(app, 'api', { run: 'touch a' });
  await app.open(`/sessions/${id}`);
  await button(page, 'Deny').click();
  await page.keyboard.press('Escape');
  await expect(page.getByLabel('Reason for the agent')).toBeHidden();
  await page.keyboard.press('Alt+i');
  await expect(requests(page)).toBeFocused();
  await button(inboxOf(page), 'Allow').click();
  expect(await app.user.sessionWhere(id, ({ lastTurn }) => lastTurn)).toMatchObject({ lastTurn: 'completed' });
});

test('an answer that lost the race is told quietly, and one that failed can be given again', async ({ app, page }) => {
  await asking(app, 'api', { run: 'touch a' });
  await app.open();
  await page.route('**/api/approval.allow', (route) => route.abort());
  await button(inboxOf(page), 'Allow').click();
  await expect(inboxOf(page).getByRole('alert')).toContainText('Your answer was not delivered');
  await page.route('**/api/approval.allow', async (route) => {
    await app.user.call('approval.deny', route.request().postDataJSON());
    await route.continue();
  });
  await button(inboxOf(page), 'Allow').click();
  await expect(page.getByRole('status').getByText('That request was already denied.')).toBeVisible();
  await expect(inboxOf(page)).toContainText('Nothing waits for you');
  await expect(inboxOf(page).getByRole('alert')).toHaveCount(0);
});
