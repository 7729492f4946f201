import { untilFile } from '../support/steps.ts';
import { relay, spawn, tool } from '../support/team.ts';
import { button, cardList, cardOf, FOREVER, inboxOf } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';
import { crew, drawnLinks, graphOf, nodeOf, showAs, wireOf } from './team-parts.ts';

const report = (text: string) => relay('$from', [{ say: text }]);

test('the list draws each kind of link, says who waits, and has a focus mode', async ({ app, page }) => {
  const [lead, api, web] = await crew(app, 'lead', 'api', 'web', 'docs');
  await app.user.call('team.add', { id: api, teamOf: lead, owns: 'src/api' });
  await app.open();
  await app.user.turn(lead, [
    relay(api, [FOREVER]),
    tool('agent_read', { chatId: web }),
    spawn('scout', [{ usage: { input: 9, output: 1, costUsd: 0.25 } }, FOREVER]),
    tool('task_spawn', { command: 'sleep 600' }),
    { usage: { input: 9, output: 1, costUsd: 1 } },
  ]);
  await app.user.turn(web, [relay(api, 'For your information', { expectReport: false })]);
  const links = ['pipe from lead to api', 'pipe from web to api', 'ref from lead to web', 'subchat from lead to scout'];
  await expect.poll(() => drawnLinks(page)).toEqual([...links, 'task from lead to sleep 600']);
  await expect(cardOf(page, 'lead')).toContainText('Waiting for api, scout, and the task sleep 600');
  await expect(cardOf(page, 'lead')).toContainText('$1.25 with subagents');
  await expect(cardOf(page, 'api').getByRole('group', { name: 'awaited by' })).toContainText('lead');
  await expect(cardOf(page, 'api')).toContainText('team of lead · owns src/api');
  const band = (title: string) =>
    cardOf(page, title)
      .getByRole('img', { name: /team of|Shares/ })
      .evaluate((element) => getComputedStyle(element).backgroundColor);
  expect(await band('scout')).toBe(await band('api'));
  expect(await band('docs')).not.toBe(await band('api'));
  await expectAccessible(page);

  await button(cardOf(page, 'scout'), 'Focus on its links').click();
  await expect.poll(() => drawnLinks(page, '[opacity="1"]')).toEqual(['subchat from lead to scout']);
  await expect(cardOf(page, 'docs')).toHaveCSS('opacity', '0.4');
  await page.keyboard.press('Escape');
  await expect(cardOf(page, 'docs')).toHaveCSS('opacity', '1');

  await button(cardOf(page, 'lead'), 'Stop').click();
  await expect(cardOf(page, 'scout')).toContainText('Stopped');
  await expect(cardOf(page, 'lead')).not.toContainText('sleep 600,');
});

test('a link ends on its cards in a long list, and a badge leads to a card far away', async ({ app, page }) => {
  const ids = await crew(app, ...Array.from({ length: 40 }, (_, index) => `agent ${index}`));
  await app.user.call('board.arrange', { sessionIds: ids });
  await app.user.turn(ids[1], [relay(ids[38], 'Hello', { expectReport: false })]);
  await app.open();
  const wire = wireOf(page, 'pipe from agent 1 to agent 38');
  async function expectEndOn(title: string, end: 'top' | 'bottom') {
    await expect(async () => {
      const y = await wire.evaluate((line, side) => line.getBoundingClientRect()[side], end);
      const card = await cardOf(page, title).boundingBox();
      expect(y - card.y).toBeGreaterThan(0);
      expect(y - card.y).toBeLessThan(37);
    }).toPass();
  }
  await button(cardOf(page, 'agent 0'), 'agent 0').click();
  await expectEndOn('agent 1', 'top');
  await expect(cardOf(page, 'agent 38')).toHaveCount(0);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await button(cardOf(page, 'agent 1').getByRole('group', { name: 'pipe' }), 'agent 38').click();
  await expect(cardOf(page, 'agent 38').locator('[data-flash=sought]')).toBeInViewport();
  await page.clock.resume();
  await expect(button(cardOf(page, 'agent 38'), 'agent 38')).toBeFocused();
  await expectEndOn('agent 38', 'bottom');
  await button(page, 'Compact').click();
  await expectEndOn('agent 38', 'bottom');
});

for (const reducedMotion of ['no-preference', 'reduce'] as const) {
  test(`a relay flashes its target, with a travelling dot unless motion is reduced: ${reducedMotion}`, async ({
    app,
    page,
  }) => {
    const [a, b] = await crew(app, 'a', 'b');
    await app.user.turn(a, [relay(b, 'First', { expectReport: false })]);
    await page.emulateMedia({ reducedMotion });
    await app.open();
    await expect(wireOf(page, 'pipe from a to b')).toBeAttached();
    await cardList(page).evaluate((list) => {
      globalThis.seen = new Promise((resolve) => {
        new MutationObserver(() => {
          const [dot, flash] = [document.querySelector('.relay-dot'), list.querySelector('[data-flash]')];
          if (dot && flash) resolve([flash.closest('article').ariaLabel, getComputedStyle(dot).animationName]);
        }).observe(list.parentElement, { childList: true, subtree: true });
      });
    });
    await app.user.turn(a, [relay(b, 'Second', { expectReport: false })]);
    expect(await page.evaluate(() => globalThis.seen)).toEqual([
      'b',
      reducedMotion === 'reduce' ? 'none' : 'relay-travel',
    ]);
  });
}

test('the graph keeps its nodes still, traces a chain, and opens messages and sessions', async ({ app, page }) => {
  const [lead, api, web] = await crew(app, 'lead', 'api', 'web');
  await app.user.turn(lead, [relay(web, [FOREVER]), relay(api, [untilFile('go'), report('Built it')])]);
  await app.open();
  await showAs(page, 'Graph');
  await expect(nodeOf(page, 'lead')).toHaveAccessibleName('lead: Waiting for web and api');
  await expect.poll(() => drawnLinks(page, '[data-chained]')).toEqual(['pipe from lead to api']);
  const places = () => Promise.all(['lead', 'api', 'web'].map((title) => nodeOf(page, title).boundingBox()));
  const before = await places();
  expect(before[1].x).toBeGreaterThan(before[0].x);
  expect(before[2].x).toBe(before[1].x);

  app.world.write({ go: '' });
  await expect(nodeOf(page, 'api')).toHaveAccessibleName('api: Done');
  await expect
    .poll(() => drawnLinks(page, '[data-chained]'))
    .toEqual(['pipe from api to lead', 'pipe from lead to api']);
  await expect(graphOf(page)).toContainText('Relay chain: lead → api → lead');
  expect(await places()).toEqual(before);
  await expectAccessible(page);

  await button(page, 'pipe from api to lead: 1').click();
  const messages = page.getByRole('list', { name: 'Messages' }).getByRole('listitem');
  await expect(messages).toContainText(['Delegation from lead', /Report from api.*Built it/]);
  await button(page, 'Close').click();

  await nodeOf(page, 'lead').focus();
  await page.keyboard.press('+');
  await expect.poll(async () => (await places())[0].width).toBeGreaterThan(before[0].width);
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(new RegExp(before[1].y > before[2].y ? api : web));
  await page.setViewportSize({ width: 390, height: 800 });
  await app.open();
  await nodeOf(page, 'lead').click();
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('Report from the agent api');
});

test('five subagents get live panes that take no focus, and a closed one stays closed', async ({ app, page }) => {
  const [parent] = await crew(app, 'parent');
  await app.open(`/sessions/${parent}`);
  const field = page.getByRole('textbox', { name: 'Message parent' });
  await field.fill('Still typing');
  const names = ['one', 'two', 'three', 'four', 'five'];
  const work = (name: string) => [
    { say: `Child ${name} works` },
    { usage: { input: 9, output: 1, costUsd: 0.1 } },
    FOREVER,
  ];
  await app.user.call('provider.update', { id: 'scripted', concurrency: 10 });
  await app.user.turn(
    parent,
    names.map((name) => spawn(name, work(name))),
  );
  const pane = (name: string) => page.getByRole('region', { name, exact: true });
  for (const name of names) await expect(pane(name).getByText(`Child ${name} works`, { exact: true })).toBeInViewport();
  await expect(field).toBeFocused();
  expect((await field.boundingBox()).width).toBeGreaterThan(500);
  await expect(page.getByText('$0.50 with subagents')).toBeVisible();
  await expectAccessible(page);

  await button(page, 'Session menu').click();
  await page.getByRole('menuitem', { name: 'Start a subchat…' }).click();
  await page.getByLabel('Job', { exact: true }).fill('Count the plums');
  await button(page, 'Start subchat').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('"parent" has 5 subagents at work');
  await app.user.call('settings.update', { subagentsAtOnce: 6 });
  await button(page, 'Start subchat').click();
  await expect(pane('Count the plums')).toContainText('Done');
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('Result from the agent Count the plums');

  await button(pane('two'), 'Close pane').click();
  await page.reload();
  await expect(pane('one')).toBeVisible();
  await expect(pane('two')).toHaveCount(0);
  await page.getByTitle('Open the pane of two').click();
  await button(pane('two'), 'Stop').click();
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('From Crewdeck, about two');
  await app.open();
  await expect(button(page, 'To: all (1)')).toBeVisible();
});

test('a task has a live log, and stops from its pane', async ({ app, page }) => {
  const [id] = await crew(app, 'api');
  await app.open(`/sessions/${id}`);
  const command = `echo first; ${untilFile('go').run}; printf '\\033[31msecond\\033[0m\\n'; sleep 600`;
  await app.user.turn(id, [tool('task_spawn', { command })]);
  const pane = page.getByRole('region', { name: command });
  await expect(pane.getByRole('log')).toHaveText('first');
  app.world.write({ go: '' });
  await expect(pane.getByRole('log')).toHaveText('first second');
  await button(pane, 'Open in a panel').click();
  await page.reload();
  await expect(page.getByRole('log', { name: /^Output/ })).toHaveText('first second');
  await button(page, 'Stop').click();
  await expect(page.getByText(/^Stopped/)).toBeVisible();
});

test("an agent's words are shown as its own, and the composer references a chat", async ({ app, page }) => {
  const [api, web] = await crew(app, 'api', 'web');
  await app.user.send(api, [untilFile('go')]);
  await app.user.turn(web, [relay(api, 'The form is ready', { expectReport: false })]);
  await app.open(`/sessions/${api}`);
  const waiting = page.getByRole('list', { name: 'Waiting messages' });
  await expect(waiting).toContainText('Message from the agent web');
  await expect(button(waiting, 'Edit')).toHaveCount(0);
  app.world.write({ go: '' });
  const log = page.getByRole('log', { name: 'Transcript' });
  await log.getByRole('link', { name: 'web' }).click();
  await expect(button(log, 'Send to api The form is ready Done')).toBeVisible();

  const field = page.getByRole('textbox', { name: 'Message web' });
  await field.pressSequentially('Compare with #ap');
  await expect(page.getByRole('option')).toHaveCount(1);
  await field.press('Enter');
  await field.press('Enter');
  await expect(log.getByRole('link', { name: 'api' })).toHaveAttribute('href', `/sessions/${api}`);
  await app.open();
  await expect(cardOf(page, 'web').getByRole('group', { name: 'refs' })).toContainText('api');
  await button(cardOf(page, 'api'), 'api').click();
  await expect(cardOf(page, 'api').getByRole('log')).toContainText('Message from the agent web');
});

test('an edit of a note keeps what an agent appends meanwhile, and survives a clash', async ({ app, page }) => {
  const [id] = await crew(app, 'api');
  const note = { folder: 'shop', topic: 'prices' };
  const text = async () => (await app.user.call('note.get', note)).text;
  await app.open();
  await button(page, 'Shared notes').click();
  await button(page, 'New note').click();
  await page.getByLabel('Topic').fill('prices');
  await page.getByLabel('Text').fill('Plums cost 3');
  await button(page, 'Add note').click();
  await button(page, 'Edit').click();
  const field = page.getByRole('textbox', { name: 'Note' });
  await field.fill('Plums cost 4');
  await app.user.turn(id, [tool('workspace_note', { action: 'append', topic: 'prices', text: 'Pears cost 2' })]);
  await expect(page.getByText('Pears cost 2')).toBeVisible();
  await page.reload();
  await expectAccessible(page);
  await button(page, 'Save').click();
  await expect.poll(text).toBe('Plums cost 4\n\n**api**\nPears cost 2\n');

  await expect(page.getByRole('region', { name: 'prices' }).locator('.markdown')).toContainText('Plums cost 4');
  await button(page, 'Edit').click();
  await field.fill('Mine');
  await app.user.call('note.save', { ...note, base: await text(), text: 'Theirs' });
  await button(page, 'Save').click();
  await expect(page.getByText('Theirs')).toBeVisible();
  await button(page, 'Replace').click();
  await expect.poll(text).toBe('Mine');
  await button(page, 'Delete note').click();
  await button(page, 'Undo').click();
  await expect(page.getByText('Mine')).toBeVisible();
});

test('the user sets the loop guard, releases a held relay, and makes and leaves a team', async ({ app, page }) => {
  const [api, web] = await crew(app, 'api', 'web');
  await app.open('/settings');
  await page.getByLabel('Relays from one agent to another').fill('1');
  await page.keyboard.press('Enter');
  await app.user.until(() => app.user.board().settings.relaysOneWay === 1);
  await app.user.turn(
    api,
    ['One', 'Two'].map((text) => relay(web, text, { expectReport: false })),
  );
  await app.open();
  await expect(inboxOf(page).getByRole('blockquote')).toHaveText('Two');
  await button(inboxOf(page), 'Release').click();
  await app.user.sessionWhere(web, ({ recent }) => recent === 'Two');

  async function choose(item: string, lead: string, action: string) {
    await button(cardOf(page, 'web'), 'More').click();
    await page.getByRole('menuitem', { name: item }).click();
    await page.getByLabel('Lead').selectOption({ label: lead });
    await button(page, action).click();
  }
  await choose('Join a team…', 'api', 'Save');
  await expect(cardOf(page, 'api')).toContainText('team lead');
  await choose('Team…', 'No team', 'Leave the team');
  await expect(cardOf(page, 'api')).not.toContainText('team lead');
});
