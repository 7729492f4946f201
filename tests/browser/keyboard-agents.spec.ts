import type { Locator, Page } from '@playwright/test';
import { button, cardList, cardOf, inboxOf, script } from './board-parts.ts';
import { expect, test } from './fixtures.ts';
import { keysOf } from './keyboard-parts.ts';

test("a day's work with agents needs no pointer, and the focus is never lost", async ({ app, page }) => {
  const { press, at, walk, write, choose } = keysOf(page);
  const card = (title: string) => button(cardOf(page, title), title);
  const field = (name: string) => page.getByRole('textbox', { name, exact: true });
  const ready = (within: Page | Locator) => expect(button(within, 'Allow')).toBeEnabled();
  await app.furnish();
  await app.user.call('provider.update', { id: 'claude', command: 'false' });
  await app.user.call('provider.update', { id: 'codex', command: 'false' });
  const [docs, web] = [await app.agent({ title: 'docs' }), await app.agent({ title: 'web' })];
  await app.open();
  await card('web').waitFor();

  await press('n');
  await write(field('First message'), script({ write: 'a.txt', text: 'a' }));
  await walk('Tab', field('Title'));
  await write(field('Title'), 'api', 'Enter');
  await expect(cardList(page).locator('[data-toggle]:focus')).toBeVisible();
  await ready(inboxOf(page));
  await press('Alt+i', 'a');
  await at(inboxOf(page), 'Tab', 'Tab');
  await write(field('Broadcast message'), 'Good morning', 'Enter');
  await app.user.sessionWhere(web, ({ recent }) => recent === 'Good morning');
  await app.user.call('board.arrange', {
    sessionIds: [docs, web, app.user.board().sessions.find(({ title }) => title === 'api').id],
  });
  await expect(cardList(page).getByRole('heading')).toHaveText(['docs', 'web', 'api']);

  await walk('Shift+Tab', card('api'));
  await walk('ArrowUp', card('docs'), 'Delete');
  await button(page, 'Undo').waitFor();
  await at(card('web'), 'Control+z');
  await expect(card('docs')).toBeVisible();
  await choose(button(cardOf(page, 'web'), 'More'), 'Join a team…');
  await at(page.getByLabel('Lead'), 'd', 'Control+Enter');
  await expect(cardOf(page, 'docs')).toContainText('team lead');
  await choose(button(cardOf(page, 'web'), 'More'), 'Rename…');
  await write(field('Name'), 'pages', 'Enter');
  await at(button(cardOf(page, 'pages'), 'More'));
  await walk('Shift+Tab', card('pages'), 'o');

  const log = page.getByRole('log', { name: 'Transcript' });
  await write(field('Message pages'), script({ say: 'A line\n\n'.repeat(60) }, { run: 'touch b' }), 'Enter');
  await ready(page);
  await press('Alt+i', 'a');
  await at(field('Message pages'));
  await app.user.sessionWhere(web, ({ turn }) => !turn);
  await press('PageUp');
  await expect(button(page, 'Jump to latest')).toBeVisible();
  await walk('Shift+Tab', button(log, 'Rewind to before this message').last(), 'Enter');
  await at(page.getByRole('checkbox'), 'Control+Enter');
  await expect(log).toContainText('Rewound to here');
  await at(field('Message pages'), 'Alt+m');
  await at(page.getByRole('menuitem').first(), 'Escape');
  await at(button(page, 'Session menu'), 'Control+k');

  await write(page.getByRole('combobox'), 'sessions', 'Enter');
  const rows = page.getByRole('list', { name: 'Sessions' });
  await at(rows.getByRole('link', { name: /pages/ }), 'End');
  await choose(rows.getByRole('button').last(), 'Delete…');
  await at(button(page, 'Cancel'), 'Tab', 'Enter');
  await expect(rows.getByRole('link')).toHaveCount(2);
  await at(rows.getByRole('link').last(), '/');

  await write(page.getByRole('combobox'), 'notes', 'Enter');
  await at(button(page, 'New note'), 'Enter');
  await write(field('Topic'), 'prices', 'Tab', 'Tab');
  await write(field('Text'), 'Plums cost 3', 'Control+Enter');
  await at(button(page, 'New note'));
  await walk('Tab', button(page, 'Edit'), 'Enter');
  await write(field('Note'), 'Net: ', 'Control+Enter');
  await at(button(page, 'Edit'), 'Tab', 'Enter');
  await expect(page.getByText('No shared notes yet')).toBeVisible();
  await button(page, 'Undo').waitFor();
  await at(button(page, 'New note'), 'Control+z');
  await expect(page.getByText(/Net: /)).toBeVisible();
});

test('a page whose calls fail says so, still navigates, keeps the saved layout, and recovers', async ({
  app,
  page,
}) => {
  await app.furnish();
  await app.user.call('layout.save', { name: '', state: '{}' });
  const json = { error: { code: 'internal', message: 'The database is locked.' } };
  await page.route(/\/api\/(\w+\.list|doctor\.run)/, (route) => route.fulfill({ status: 500, json }));
  await app.open('/sessions');
  await page.getByRole('link', { name: 'Settings' }).click();
  const providers = page.getByRole('region', { name: 'Providers' });
  await expect(providers.getByRole('alert')).toContainText('did not load. The database is locked.');
  await page.unrouteAll();
  await button(providers, 'Try again').click();
  await expect(providers).toContainText('scripted');
  await button(page, 'Retry').click();
  await expect(page.getByRole('region', { name: 'Folders' })).toContainText('shop');
  await expect(page.getByRole('tab')).toHaveText(['Sessions', 'Settings']);
  expect(await app.user.call('layout.list', {})).toMatchObject([{ state: '{}' }]);
});
