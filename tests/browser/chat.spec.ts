import { writeFiles } from '../support/world.ts';
import { openChat, PNG, UNTIL_GO } from './chat-support.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

test('Enter sends, Up recalls, and a draft outlives a reload and a refusal', async ({ app, page }) => {
  const { id, field, log, say } = await openChat(app, page);
  await expect(field).toBeFocused();
  await expectAccessible(page);
  await say('one', 'Shift+Enter');
  await field.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await field.pressSequentially('two');
  await page.reload();
  await expect(field).toHaveValue('one\ntwo');

  await page.route('**/api/session.send', (route) => route.abort());
  await field.press('Enter');
  await expect(page.getByText('Not sent. The hub does not answer')).toBeVisible();
  await expect(field).toHaveValue('one\ntwo');
  await page.unrouteAll();
  await field.press('Enter');
  await say('three');
  await expect(log.getByText(/^Done in/)).toHaveCount(2);
  expect((await app.user.items(id)).flatMap((item) => (item.type === 'message' ? item.text : []))).toEqual([
    'one\ntwo',
    'three',
  ]);
  for (const [key, value] of [
    ['ArrowUp', 'three'],
    ['ArrowUp', 'one\ntwo'],
    ['ArrowDown', 'three'],
    ['ArrowDown', ''],
  ]) {
    await field.press(key);
    await expect(field).toHaveValue(value);
  }
});

test('a message sent mid-turn waits, and can be edited, withdrawn or sent at once', async ({ app, page }) => {
  const { id, field, log, say, button } = await openChat(app, page);
  await app.user.send(id, [UNTIL_GO]);
  await expect(button('Stop')).toBeVisible();
  const waiting = page.getByRole('list', { name: 'Waiting messages' }).getByRole('listitem');
  const editor = page.getByRole('textbox', { name: 'Waiting message' });
  for (const text of ['first', 'second', 'third']) await say(text);
  await expect(waiting).toHaveText(['first', 'second', 'third']);
  await expectAccessible(page);
  await button('Withdraw').nth(1).click();
  await expect(waiting).toHaveText(['first', 'third']);
  await button('Edit').first().click();
  await editor.fill('first, edited');
  await editor.press('Enter');
  await expect(waiting).toHaveText(['first, edited', 'third']);
  await button('Send this now').first().click();
  await say('at once', 'Control+Enter');
  await field.fill('by button');
  await button('Send now').click();
  await expect(log.getByText('Sent during the turn').locator('..')).toHaveText([
    /first, edited/,
    /at once/,
    /by button/,
  ]);

  await button('Edit').click();
  await editor.fill('third, too late');
  app.world.write({ go: '' });
  await expect(field).toHaveValue('third, too late');
});

test('Escape stops the turn, and Continue picks up the mailbox or the turn', async ({ app, page }) => {
  const { id, field, log, say, button } = await openChat(app, page);
  await app.user.send(id, [UNTIL_GO]);
  await button(/^Mode:/).click();
  await expect(page.getByRole('menu')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(button(/^Mode:/)).toBeFocused();
  await say('@', 'Escape');
  await say('later');
  await expect(button('Withdraw')).toBeVisible();
  expect(app.user.session(id).state).toBe('tool');
  await field.press('Escape');
  await expect(log).toContainText('Stopped');
  await expect(page.getByText('Paused.')).toBeVisible();
  await button('Continue').click();
  await expect(log.locator('.markdown')).toHaveText('later');

  await app.user.turn(id, [{ say: 'Starting.' }, { fail: 'The model is overloaded.' }]);
  await expect(log.getByText('The model is overloaded.', { exact: true })).toBeVisible();
  await expectAccessible(page);
  await button('Continue').click();
  await expect(log).toContainText('From Crewdeck');
  await expect(button('Continue')).toBeHidden();

  await app.user.send(id, [{ rateLimitMs: 63_000 }]);
  await expect(page.getByText(/\ds left$/)).toBeVisible();
  await button('Stop').click();
  await app.user.sessionWhere(id, ({ lastTurn }) => lastTurn === 'stopped');
});

test('Escape on a menu that is still loading cancels the menu, not the turn', async ({ app, page }) => {
  const held = [];
  await page.route('**/assets/menu-parts-*.js', (route) => void held.push(route));
  const { id, say, button } = await openChat(app, page);
  await app.user.send(id, [UNTIL_GO]);
  await expect(page.getByRole('button', { name: 'Stop' })).toBeVisible();
  await button(/^Mode:/).click();
  await page.keyboard.press('Escape');
  await expect.poll(() => held.length).toBe(1);
  await held[0].continue();
  await say('later');
  await expect(button('Withdraw')).toBeVisible();
  expect(app.user.session(id).lastTurn).toBeNull();
  await expect(page.getByRole('menu')).toBeHidden();
});

test('files are attached by button, paste and drop, and are only ever downloaded', async ({ app, page }) => {
  const { id, field, log, say, button } = await openChat(app, page);
  const choosing = page.waitForEvent('filechooser');
  await button('Attach up to 20 files of 20 MiB each').click();
  await (await choosing).setFiles([
    { name: 'dot.png', mimeType: 'image/png', buffer: PNG },
    { name: 'page.html', mimeType: 'text/html', buffer: Buffer.from('<p>Hi</p>') },
  ]);
  const transfer = (name, size) =>
    page.evaluateHandle(
      ([name, size]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(size)], name));
        return data;
      },
      [name, size],
    );
  await field.evaluate(
    (element, clipboardData) => element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true })),
    await transfer('pasted.bin', 1),
  );
  await field.dispatchEvent('drop', { dataTransfer: await transfer('dropped.bin', 0) });
  await page
    .getByText('No messages yet')
    .dispatchEvent('drop', { dataTransfer: await transfer('huge.bin', 21 * 2 ** 20) });
  await expect(page.getByText('huge.bin was not attached')).toBeVisible();
  await expect(button(/^Remove /)).toHaveCount(4);
  await button('Remove pasted.bin').click();
  await page.reload();
  await say('Look');
  await expect(log.getByRole('img', { name: 'dot.png' })).toHaveJSProperty('naturalWidth', 1);
  const [message] = await app.user.items(id);
  expect(message.attachments.map(({ name }) => name).sort()).toEqual(['dot.png', 'dropped.bin', 'page.html']);
  const downloading = page.waitForEvent('download');
  await button(/^page.html/).click();
  expect((await downloading).suggestedFilename()).toBe('page.html');
});

test('@ completes the files of the folder', async ({ app, page }) => {
  const { field } = await openChat(app, page);
  app.world.write({ 'docs/my notes.md': '', 'src/order.ts': '', 'src/orders.test.ts': '' });
  await field.pressSequentially('Read @order');
  const options = page.getByRole('listbox', { name: 'Files' }).getByRole('option');
  await expect(options).toHaveText([/^order.ts/, /^orders.test.ts/]);
  await expectAccessible(page);
  await field.press('ArrowDown');
  await expect(field).toHaveAttribute('aria-activedescendant', await options.last().getAttribute('id'));
  await field.press('Enter');
  await field.pressSequentially('and @notes');
  await field.press('Tab');
  await expect(field).toHaveValue('Read @src/orders.test.ts and @"docs/my notes.md" ');
});

test('requests are answered in place, beside the to-dos and the context meter', async ({ app, page }) => {
  const { id, field, log, button } = await openChat(app, page, { mode: 'plan' });
  const todos = [
    { text: 'Read', status: 'completed' },
    { text: 'Write', status: 'in_progress' },
  ];
  const usage = { input: 49_000, output: 1000, costUsd: 0.25 };
  await app.user.send(id, [{ todos }, { usage }, { ask: 'Which?', options: ['Red', 'Blue'] }, { plan: '# Paint it' }]);
  await page.getByRole('radio', { name: 'Blue' }).check();
  await button('Answer').click();
  await button('Accept plan').click();
  await expect(field).toBeFocused();
  await expect(log.getByRole('definition')).toHaveText('Blue');
  await button('Plan Accepted').click();
  await expect(log.getByRole('heading', { name: 'Paint it' })).toBeVisible();
  await expect(log).toContainText(/Done in .* · \$0\.25/);
  await expect(page.getByRole('meter', { name: 'Context' })).toHaveText('25% of context');
  await page.getByText('To-dos 1/2').click();
  await expect(page.getByRole('list', { name: 'To-dos' }).getByRole('listitem')).toHaveText(['Read', 'Write']);
});

test('the header and the switches change the session; archived, it is read-only', async ({ app, page }) => {
  const { id, field, log, button } = await openChat(app, page, { prompt: 'Hello' });
  async function choose(menu, item) {
    await button(menu).click();
    await page.getByRole('menu').locator('[role^=menuitem]').filter({ hasText: item }).click();
    await expect(page.getByRole('menu')).toBeHidden();
  }
  await choose(/^Mode:/, /^Chat/);
  await choose(/^Mode:/, /^Instant/);
  await choose(/^Model:/, /^Script/);
  await choose('Session menu', 'Stow');
  await choose('Session menu', 'Step budget');
  await page.getByRole('spinbutton').fill('20');
  await button('Save').click();
  await page.getByTitle('Rename').click();
  await page.keyboard.type('api v2');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => app.user.session(id))
    .toMatchObject({
      mode: 'chat',
      approval: 'instant',
      model: 'script',
      onBoard: false,
      stepBudget: 20,
      title: 'api v2',
    });

  await choose('Session menu', 'Archive');
  await expect(field).toBeHidden();
  await expect(log.locator('.markdown')).toHaveText('Hello');
  await button('Restore').click();
  await expect(field).toBeVisible();
  await app.user.call('session.delete', { id });
  await expect(page.getByText('session was deleted').first()).toBeVisible();
});

test('a finished turn counts as seen only once its panel shows', async ({ app, page }) => {
  const { id, log } = await openChat(app, page);
  await page.getByRole('link', { name: 'Settings' }).click();
  await app.user.turn(id, 'Hello');
  await expect(page.locator('[data-unseen]')).toBeAttached();
  expect((await app.user.call('session.get', { id })).unseen).toBe(true);
  await page.goBack();
  await expect(log.locator('.markdown')).toHaveText('Hello');
  await app.user.sessionWhere(id, ({ unseen }) => !unseen);
});

test('Claude gets an image and an effort, nests its subagent, and runs its slash commands', async ({ app, page }) => {
  const { model, home, path } = app.world;
  writeFiles(home, { '.claude/commands/greet.md': '---\ndescription: Greet somebody\n---\nSay hello to $ARGUMENTS' });
  app.world.write({ 'notes.md': 'Some notes' });
  const input = {
    description: 'Scan the notes',
    prompt: 'scan-task',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  model.on('Look at this', { calls: [{ tool: 'Agent', input }] });
  model.on('scan-task', { calls: [{ read: path('notes.md') }] }, { say: 'Found notes.' });
  const asked = [];
  page.on('request', (request) => request.url().endsWith('session.commands') && asked.push(request));
  const { field, log, say, button } = await openChat(app, page, { provider: 'claude' });
  await button(/^Model:/).click();
  await page.getByRole('menuitemradio', { name: 'low', exact: true }).click();
  await expect(button(/^Model: .* low$/)).toBeVisible();
  await page.locator('input[type=file]').setInputFiles({ name: 'dot.png', mimeType: 'image/png', buffer: PNG });
  await expect(button('Remove dot.png')).toBeVisible();
  await say('Look at this');
  await expect(log.getByText(/^Done in/)).toBeVisible();
  expect(model.requests[0].raw).toContain('"media_type":"image/png"');
  expect(model.requests[0].raw).toContain('"effort":"low"');
  const step = log.getByRole('button', { name: /^Read notes.md/ });
  await expect(step).toBeHidden();
  await button(/Scan the notes 1 step/).click();
  await expect(step).toBeVisible();

  expect(asked).toEqual([]);
  await field.pressSequentially('/gre');
  await page.getByRole('option', { name: /Greet somebody/ }).click();
  await field.pressSequentially('Ada');
  await field.press('Enter');
  await expect.poll(() => model.saw('Say hello to Ada')).toBe(true);
  await say('/compact ');
  await expect(log.getByText(/^Context compacted/)).toBeVisible();
});

test('a panel and an agent card show one session, and outlast each other and a crash', async ({ app, page }) => {
  const { id, field, log, button } = await openChat(app, page, { prompt: 'Hello' });
  await field.fill('A draft');
  await page.getByRole('link', { name: 'Board' }).click();
  await button('More').click();
  await page.getByRole('menuitem', { name: 'Open beside the board' }).click();
  const card = page.getByRole('button', { name: 'api', exact: true }).and(page.locator('[aria-expanded]'));
  await card.click();
  const condensed = page.getByRole('log', { name: 'Latest messages' });
  await app.user.turn(id, 'To both');
  for (const view of [log, condensed]) await expect(view.locator('.markdown')).toHaveText(['Hello', 'To both']);
  for (const index of [0, 1]) await expect(field.nth(index)).toHaveValue('A draft');
  await card.click();
  await expect(condensed).toBeHidden();

  await app.user.send(id, [{ say: 'Working' }, { waitMs: 100_000 }]);
  await expect(log.locator('.markdown').last()).toHaveText('Working');
  await app.restart('SIGKILL');
  await expect(log).toContainText('Crewdeck stopped unexpectedly');
  await log.getByRole('button', { name: 'Continue' }).click();
  await expect(log).toContainText('From Crewdeck');
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test('Enter makes a new line, and the button sends', async ({ app, page }) => {
    const { field, log, say, button } = await openChat(app, page);
    await say('one');
    await expect(field).toHaveValue('one\n');
    await button('Send').tap();
    await expect(log.locator('.markdown')).toHaveText('one');
    await expectAccessible(page);
  });
});
