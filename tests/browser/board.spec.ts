import { button, cardList, cardOf, FOREVER, inboxOf, script } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const titles = (page) => cardList(page).locator('[data-toggle]');
const rail = (page) => page.getByRole('region', { name: 'Status rail' });
const leaveList = (page) => rail(page).getByText('awaiting approval').hover();

test.beforeEach(({ app }) => app.furnish());

test('a card shows its setup, last words, cost, tool and step; the rail adds them up', async ({ app, page }) => {
  await app.user.call('settings.update', { streamWarning: 2 });
  await app.user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  const usage = { input: 100, output: 50, costUsd: 0.61 };
  const prompt = script({ say: 'Added POST /orders' }, { usage }, { run: 'sleep 600' });
  await app.agent({ title: 'api', model: 'opus', stepBudget: 20, prompt });
  await app.open();
  const api = cardOf(page, 'api');
  for (const text of ['scripted/opus', 'shop', 'act · review', '$0.61', 'Bash sleep 600', 'step 1/20'])
    await expect(api).toContainText(text);
  await expect(api).toContainText('Added POST /orders');
  await expect(rail(page)).toContainText(/1 agent\s*1 streaming\s*0 awaiting approval\s*total \$0.61\s*today \$0.61/);

  const web = await app.agent({ title: 'web' });
  const { height } = await cardOf(page, 'web').boundingBox();
  await app.user.send(web, [{ say: Array.from({ length: 20_000 }, (_, n) => `word${n}`).join(' '), everyMs: 5 }]);
  await expect(cardOf(page, 'web')).toContainText(/word\d{3}/);
  expect((await cardOf(page, 'web').boundingBox()).height).toBe(height);
  await expect(rail(page)).toContainText('many at once');
  await expectAccessible(page);

  await button(page, 'Compact').click();
  await page.reload();
  await expect(api).toContainText('Bash sleep 600');
  expect((await api.boundingBox()).height).toBeLessThan(height / 2);
  await button(api, 'Open in a panel').click();
  await expect(page).toHaveURL(/\/sessions\/.+/);
});

test("an unknown price never reads as $0, and today's cost ends with the day", async ({ app, page }) => {
  await app.user.turn(await app.agent({ title: 'local' }), [{ usage: { input: 1000, output: 500 } }]);
  await page.clock.install();
  await app.open();
  await expect(cardOf(page, 'local')).toContainText('1.5k tokens, price unknown');
  await expect(rail(page)).toContainText(/total 1.5k tokens, price unknown\s*today 1.5k tokens, price unknown/);
  await expect(rail(page)).not.toContainText('$0');
  await page.clock.fastForward(app.user.board().totals.todayEndsAt - Date.now() + 60_000);
  await expect(rail(page)).toContainText(/price unknown\s*today \$0.00/);
});

test('cards that need the user go on top, but not under the pointer', async ({ app, page }) => {
  const [a, b] = [await app.agent({ title: 'a' }), await app.agent({ title: 'b' })];
  await app.user.turn(await app.agent({ title: 'c' }), 'hello');
  await app.open();
  await expect(titles(page)).toHaveText(['c', 'b', 'a']);
  await cardOf(page, 'c').hover();
  await app.user.send(a, [{ run: 'touch a' }]);
  await app.user.turn(b, [{ fail: 'No such model' }]);
  await app.agent({ title: 'd' });
  await expect(cardOf(page, 'a')).toContainText('Waiting for you');
  await expect(titles(page)).toHaveText(['c', 'b', 'a', 'd']);
  await leaveList(page);
  await expect(titles(page)).toHaveText(['a', 'b', 'd', 'c']);
});

test('an order set by drag, keyboard or menu wins until it is given up', async ({ app, page }) => {
  const a = await app.agent({ title: 'a' });
  for (const title of ['b', 'c']) await app.agent({ title });
  await app.open();
  await cardOf(page, 'a').dragTo(cardOf(page, 'c'));
  await expect(titles(page)).toHaveText(['a', 'c', 'b']);
  await button(page, 'a').press('Alt+ArrowDown');
  await expect(titles(page)).toHaveText(['c', 'a', 'b']);
  await expect(button(page, 'a')).toBeFocused();
  await page.keyboard.press('ArrowDown');
  await expect(button(page, 'b')).toBeFocused();
  await button(cardOf(page, 'b'), 'More').click();
  await page.getByRole('menuitem', { name: 'Move to top' }).click();
  await expect(titles(page)).toHaveText(['b', 'c', 'a']);

  await app.user.turn(a, [{ fail: 'No such model' }]);
  await page.reload();
  await expect(titles(page)).toHaveText(['b', 'c', 'a']);
  await button(page, 'Order by activity').click();
  await expect(titles(page)).toHaveText(['a', 'c', 'b']);
});

test('a queued card says which gate holds it', async ({ app, page }) => {
  await app.user.call('provider.update', { id: 'scripted', concurrency: 1 });
  const limited = await app.agent({ title: 'limited', prompt: script({ rateLimitMs: 600_000 }) });
  const { hold } = await app.user.sessionWhere(limited, (session) => session.hold?.until);
  await app.agent({ title: 'busy', prompt: script(FOREVER) });
  await app.agent({ title: 'next', prompt: 'hello' });
  await app.open();
  const time = await page.evaluate((at) => new Date(at).toLocaleString([], { timeStyle: 'medium' }), hold.until);
  await expect(cardOf(page, 'limited')).toContainText('Rate limited by scripted, resumes at');
  await expect(cardOf(page, 'limited')).toContainText(time);
  await expect(cardOf(page, 'next')).toContainText('Waiting for a scripted slot (1 of 1 in use)');
  await expect(button(page, 'Parallel')).toHaveAttribute('aria-pressed', 'true');
  await button(page, 'Parallel').click();
  await expect(cardOf(page, 'next')).toContainText('Parallel is off');
});

test('a failed, stopped or interrupted turn says so and can be continued', async ({ app, page }) => {
  await app.agent({ title: 'failed', prompt: script({ say: 'Reading' }, { fail: 'No such model' }) });
  await app.agent({ title: 'cut', prompt: script({ say: 'Halfway' }, FOREVER) });
  const stopped = await app.agent({ title: 'stopped', prompt: script(FOREVER) });
  await app.user.sessionWhere(stopped, (session) => session.turn);
  await app.user.send(stopped, 'second message');
  await app.open();
  await expect(cardOf(page, 'failed')).toContainText('Model error · No such model');
  await expect(cardOf(page, 'stopped')).toContainText('1 waiting');
  await button(cardOf(page, 'stopped'), 'Stop').click();
  await expect(cardOf(page, 'stopped')).toContainText(/Stopped.*1 paused/);
  await app.restart('SIGKILL');
  await expect(cardOf(page, 'cut')).toContainText('Interrupted');
  for (const title of ['failed', 'stopped', 'cut']) {
    await button(cardOf(page, title), 'Continue').click();
    await expect(cardOf(page, title)).toContainText('Finished');
  }
  await expect(cardOf(page, 'stopped')).toContainText('second message');
});

test('several cards expand in place, to be read, answered and written to', async ({ app, page }) => {
  const done = await app.agent({ title: 'done' });
  await app.user.turn(done, [{ say: 'First the schema.' }, { say: 'Then the route.' }]);
  await app.agent({ title: 'asking', prompt: script({ run: 'echo yes > made' }) });
  await app.open();
  await expect(cardOf(page, 'done')).toContainText('since you last looked');
  await cardOf(page, 'done').click();
  await expect(cardOf(page, 'done').getByText('First the schema.', { exact: true })).toBeVisible();
  await expect(cardOf(page, 'done')).not.toContainText('since you last looked');
  await button(cardList(page), 'asking').click();
  await expect(button(cardOf(page, 'asking'), 'Allow')).toBeEnabled();
  await expectAccessible(page);
  await button(cardOf(page, 'asking'), 'Allow').click();
  await expect(cardOf(page, 'asking')).toContainText('Finished');
  expect(app.world.read('made')).toBe('yes\n');
  await cardOf(page, 'done').getByRole('textbox').fill('And the tests');
  await page.keyboard.press('Enter');
  await app.user.sessionWhere(done, ({ recent }) => recent === 'And the tests');
});

test('a long board draws only what is in view, and an open card keeps its state out of view', async ({ app, page }) => {
  for (let n = 0; n < 120; n++) await app.agent({ title: `agent ${n}` });
  await app.agent({ title: 'asking', prompt: script({ ask: 'Which port?' }) });
  await app.open();
  await button(cardList(page), 'asking').click();
  const answer = cardOf(page, 'asking').getByLabel('Your own answer');
  await answer.fill('8080');
  await button(cardList(page), 'asking').press('End');
  await expect(titles(page).last()).toBeFocused();
  await expect(cardOf(page, 'agent 0')).toBeInViewport();
  expect(await titles(page).count()).toBeLessThan(30);
  await button(cardOf(page, 'agent 0'), 'Open in a panel').click();
  await expect(cardList(page)).toBeHidden();
  await page.goBack();
  await expect(cardOf(page, 'agent 1')).toBeInViewport();
  await button(cardList(page), 'agent 1').press('Home');
  await expect(answer).toBeInViewport();
  await expect(answer).toHaveValue('8080');
});

test('a stowed agent goes on, still asks, and comes back by undo or attach', async ({ app, page }) => {
  const old = await app.agent({ title: 'old' });
  await app.user.call('session.update', { id: old, archived: true });
  await app.open();
  await expect(page.getByRole('main').getByRole('heading', { name: /Welcome/ })).toBeVisible();
  await app.agent({ title: 'web' });
  await app.agent({ title: 'api', prompt: script({ run: 'touch made' }) });
  await expect(titles(page)).toHaveText(['api', 'web']);
  await button(cardOf(page, 'api'), 'Stow').dblclick({ delay: 100 });
  await expect(titles(page)).toHaveText(['web']);
  await expect(inboxOf(page)).toContainText(/api\s*stowed\s*touch made/);
  await button(page, 'Undo').click();
  await expect(titles(page)).toHaveCount(2);

  for (const title of ['api', 'web']) await button(cardOf(page, title), 'Stow').click();
  await button(page, 'Attach a session').click();
  await button(page, 'Attach old').click();
  await expect(button(page, 'Attached old')).toBeVisible();
  await page.getByLabel('Find a session').fill('API');
  await expect(button(page, 'Attach web')).toBeHidden();
  await expectAccessible(page);
  await button(page, 'Attach api').click();
  await button(page.getByRole('dialog'), 'Close').click();
  await leaveList(page);
  await expect(titles(page)).toHaveText(['api', 'old']);
});
