import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { cliOf } from '../support/cli.ts';
import { connectUser } from '../support/user.ts';
import { numbered } from '../support/workshop.ts';
import { writeFiles } from '../support/world.ts';
import { button, cardOf } from './board-parts.ts';
import { commitAs, diffOf, edit, filesOf, openShop } from './changes-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const pause = { ask: 'Go on?' };
const goOn = async (user, id) =>
  user.call('approval.allow', { id: (await user.nextApproval(id)).id, answers: [['yes']] });

test('the chip follows a running turn on the card and in the chat, without a request, and opens it', async ({
  app,
  page,
}) => {
  const shop = await openShop(app, { foo: numbered(9) });
  const id = await shop.agent('A');
  await app.open();
  const many = Array.from({ length: 40 }, (_, n) => ({ write: `new${n}`, text: 'x\n' }));
  await app.user.send(id, [edit('foo', 1, 'one'), pause, ...many]);
  await cardOf(page, 'A').getByRole('link', { name: '1 file +1 −1' }).click();
  await expect(page).toHaveURL(/\/changes\/[\w-]+$/);
  await expect(button(page, 'Revert turn')).toBeDisabled();
  await button(page, 'Show in chat').click();
  await expect(page.getByRole('log').getByRole('link', { name: '1 file +1 −1' })).toBeVisible();
  const requests = [];
  page.on('request', (request) => request.url().includes('/api/changes.') && requests.push(request));
  await goOn(app.user, id);
  // "Show in chat" may have left the view at the turn's start, and the chip is at its end.
  await expect(async () => {
    await page.getByRole('log').evaluate((log) => log.scrollTo(0, log.scrollHeight));
    await expect(page.getByRole('log').getByRole('link', { name: '41 files +41 −1' })).toBeVisible({ timeout: 500 });
  }).toPass();
  expect(requests).toEqual([]);
  await page.getByRole('log').getByRole('link', { name: '41 files' }).click();
  await expect(button(page, 'Revert turn')).toBeEnabled();
});

test('diffs are highlighted, unified or split; other changes are pictures or words; viewed marks last', async ({
  app,
  page,
}) => {
  const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  const shop = await openShop(app, { 'a.ts': 'const price = 450;\n', old: numbered(5), 'run.sh': 'true\n' });
  const set = await shop.work(
    await shop.agent('A'),
    { edit: 'a.ts', from: '450', to: '500' },
    { run: `mv old moved; chmod +x run.sh; ln -s a.ts link; echo ${png} | base64 -d > dot.png; echo '<svg/>' > x.svg` },
  );
  await app.open(`/changes/${set}`);
  const [removed, added] = [diffOf(page).getByRole('deletion'), diffOf(page).getByRole('insertion')];
  await expect(added.locator('mark')).toHaveText('500');
  await expect(added.getByText('const')).toHaveAttribute('style', /keyword/);
  const sideBySide = async () => (await removed.boundingBox()).y === (await added.boundingBox()).y;
  expect(await sideBySide()).toBe(false);
  await page.getByRole('radio', { name: 'Split' }).check();
  await expect.poll(sideBySide).toBe(true);
  await page.getByRole('checkbox', { name: 'Viewed' }).check();
  await expect(filesOf(page).first()).toHaveAccessibleName(/viewed/);
  await expectAccessible(page);
  await page.reload();
  await expect(page.getByRole('checkbox', { name: 'Viewed' })).toBeChecked();

  for (const [file, words] of [
    ['moved', 'Renamed from old.'],
    ['run.sh', 'Changed from a plain file to an executable file.'],
    ['link', 'Added a symbolic link.'],
    ['x.svg', /^<svg\/>$/],
    ['dot.png', '1 × 1'],
  ]) {
    await filesOf(page).filter({ hasText: file }).click();
    await expect(page.getByText(words)).toBeVisible();
  }
  await expect(page.getByRole('img', { name: 'dot.png after' })).toHaveAttribute('src', /^blob:/);
});

test('comments are written from the keyboard, survive a reload, and reach the agent as one message', async ({
  app,
  page,
}) => {
  const shop = await openShop(app, { foo: numbered(9) });
  const id = await shop.agent('A');
  await app.open(`/changes/${await shop.work(id, edit('foo', 1, 'one'))}`);
  await diffOf(page).focus();
  await expect(diffOf(page)).toContainText('one');
  for (const [key, text] of [
    ['Tab', 'Why drop this?'],
    ['ArrowDown', 'Say more.'],
  ]) {
    await page.keyboard.press(key);
    await page.keyboard.press('Enter');
    await page.keyboard.type(text);
    await page.keyboard.press('Escape');
  }
  await page.reload();
  await expect(page.getByRole('textbox', { name: 'Comment on foo, line 1' })).toHaveValue('Say more.');
  await button(page, 'Send 2 comments…').click();
  await page.getByLabel('Summary').fill('Close.');
  await expectAccessible(page);
  await button(page, 'Send').click();
  await expect(page.getByRole('textbox')).toHaveCount(0);
  const sent = () => app.user.transcript(id).items.filter(({ type }) => type === 'message')[1];
  expect((await app.user.until(sent)).text).toBe(
    'Review comments on your changes.\n\nClose.\n\nfoo, line 1 before your change:\n> line 1\n\nWhy drop this?\n\nfoo, line 1:\n> one\n\nSay more.',
  );
});

test('a hunk and a session are reverted; inferred files are confirmed; a revert is undone later', async ({
  app,
  page,
}) => {
  const shop = await openShop(app, { foo: numbered(30) });
  const id = await shop.agent('A');
  await shop.work(id, { run: 'echo 1 > made' });
  await shop.work(id, edit('foo', 1, 'top'), edit('foo', 30, 'bottom'));
  await app.open('/changes');
  await page.getByRole('radio', { name: 'Sessions' }).check();
  await page.getByRole('list', { name: 'Sessions' }).getByRole('link').click();
  await button(page, 'Revert hunk').last().click();
  await expect(page.getByText('Reverted a hunk of foo.')).toBeVisible();
  expect(app.world.read('foo')).toBe(numbered(30).replace('line 1\n', 'top\n'));

  await button(page, 'Revert session').click();
  await expect(page.getByRole('figure', { name: 'Inferred' })).toContainText('made');
  expect(app.world.read('made')).toBe('1\n');
  await button(page, 'Revert').click();
  await expect(page.getByText('Reverted foo, made.')).toBeVisible();
  expect(app.world.git('status', '--porcelain')).toBe('');

  await page.reload();
  await button(page, 'Reverts').click();
  await button(page, 'Undo').first().click();
  await expect(button(page, 'Undone')).toBeVisible();
  expect(app.world.git('status', '--porcelain')).toBe(' M foo\n?? made\n');
});

test('a comment whose line has since changed keeps its own quote, and a huge line is cut', async ({ app, page }) => {
  const shop = await openShop(app, { foo: numbered(3) });
  const id = await shop.agent('A');
  await app.open();
  await app.user.send(id, [
    edit('foo', 1, 'first try'),
    pause,
    { edit: 'foo', from: 'first try', to: 'x'.repeat(9000) },
  ]);
  await cardOf(page, 'A').getByRole('link', { name: '1 file' }).click();
  await button(page, 'Comment on line 1').click();
  await page.keyboard.type('Not this.');
  await goOn(app.user, id);
  await expect(diffOf(page).getByRole('insertion')).toContainText('more characters');
  await button(page, 'Send 1 comment…').click();
  await button(page, 'Send').click();
  const sent = () => app.user.transcript(id).items.filter(({ type }) => type === 'message')[1];
  expect((await app.user.until(sent)).text).toContain('foo, line 1, as it was then:\n> first try\n\nNot this.');
});

test('a revert that conflicts shows the lines and writes nothing', async ({ app, page }) => {
  const shop = await openShop(app, { foo: numbered(3) });
  const set = await shop.work(await shop.agent('A'), edit('foo', 2, 'by A'), { write: 'bar', text: 'bar\n' });
  app.world.write({ foo: 'line 1\nby hand\nline 3\n' });
  await app.open(`/changes/${set}`);
  await button(page, 'Revert turn').click();
  await expect(page.getByRole('dialog')).toContainText(/Nothing was written.*<<<<<<<.*by hand/s);
  await expectAccessible(page);
  expect(existsSync(app.world.path('bar'))).toBe(true);
});

test('a commit that builds on uncommitted work shows the conflict', async ({ app, page }) => {
  const shop = await openShop(app, { foo: numbered(3) });
  await shop.work(await shop.agent('A'), edit('foo', 2, 'by A'));
  await app.open(`/changes/${await shop.work(await shop.agent('B'), { edit: 'foo', from: 'by A', to: 'by B' })}`);
  await button(page, 'Commit…').click();
  await button(page, 'Commit').click();
  await expect(page.getByRole('dialog')).toContainText(/Nothing was committed.*<<<<<<<.*by B/s);
  expect(app.world.git('log', '--format=%s')).toBe('First\n');
});

test('uncertain files name their rival, are skipped by a revert, and are claimed or disowned', async ({
  app,
  page,
}) => {
  const shop = await openShop(app, {});
  const [a, b] = [await shop.agent('Ada'), await shop.agent('Bob')];
  const message = await app.user.send(a, [{ run: 'touch own; echo started; until [ -e ~/go ]; do sleep 0.02; done' }]);
  await app.user.until(() => app.user.transcript(a).items.some(({ output }) => output?.includes('started')));
  await shop.work(b, { run: 'echo 1 > one; echo 2 > two' });
  app.world.write({ '../go': '' });
  await app.user.result(message);
  await app.open();
  await cardOf(page, 'Ada').getByRole('link', { name: '2 uncertain' }).click();
  await button(page, 'Revert turn').click();
  await button(page, 'Revert').click();
  await expect(page.getByText('Left alone as uncertain: one, two.')).toBeVisible();
  for (const [file, verb] of [
    ['one', 'Claim'],
    ['two', 'Disown'],
  ]) {
    await filesOf(page).filter({ hasText: file }).click();
    await expect(page.getByText('commands of Ada and Bob both ran')).toBeVisible();
    await button(page, `${verb}…`).click();
    await button(page, verb).click();
  }
  await expect(filesOf(page)).toHaveCount(2);
  await expect(filesOf(page).filter({ hasText: 'one' })).toHaveAccessibleName(/inferred/);
});

test('a collided file offers both versions, and a left-out file is stated', async ({ app, page }) => {
  const shop = await openShop(app, { foo: numbered(2) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await app.user.send(a, [edit('foo', 1, 'by A'), pause]);
  await app.user.nextApproval(a);
  await shop.work(b, { run: 'echo by B > foo; truncate -s 200M huge' });
  await app.open();
  await cardOf(page, 'B').getByRole('link', { name: 'collided files left out' }).click();
  await expect(page.getByRole('region', { name: 'Problems' })).toContainText('huge');
  for (const [side, text] of [
    ['before', 'by A\nline 2\n'],
    ['after', 'by B\n'],
  ]) {
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, `Download ${side}`).click()]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(text);
  }
  await expectAccessible(page);
});

test('a failed checkpoint reads as an error, never as no changes', async ({ app, page }) => {
  const shop = await openShop(app, { a: 'a' });
  const id = await shop.agent('A');
  await shop.work(id, { run: 'touch warm' });
  const checkpoints = join(app.world.dataDir, 'checkpoints');
  mkdirSync(join(checkpoints, readdirSync(checkpoints)[0], 'index.lock'));
  await shop.work(id, { run: 'touch unseen' });
  await app.open();
  await cardOf(page, 'A').getByRole('link', { name: 'Changes not recorded error' }).click();
  await expect(page.getByRole('region', { name: 'Problems' })).toContainText('could not be checkpointed');
  await expect(page.getByText('Files may have changed all the same.')).toBeVisible();
});

test('the demo shows a wait for a file, and an inferred change', async ({ app, page }) => {
  const demo = cliOf(app.world).start(['demo', '--no-open', '--json', '--port', '0'], { CREWDECK_DATA_DIR: undefined });
  try {
    const { signInUrl, dataDir } = JSON.parse((await once(createInterface(demo.stdout), 'line'))[0]);
    const user = await connectUser(JSON.parse(readFileSync(join(dataDir, 'hub.json'), 'utf8')));
    const { id } = user.board().sessions.find(({ title }) => title === 'release');
    expect((await user.sessionWhere(id, ({ hold }) => hold?.gate === 'file')).hold.text).toContain('held by "docs"');
    await user.sessionWhere(id, ({ lastTurn }) => lastTurn === 'completed');
    user.close();
    await page.goto(signInUrl.replace('/#', `/changes/session/${id}#`));
    await expect(filesOf(page)).toHaveText([/README.md/, /package.json.*inferred/]);
  } finally {
    demo.kill();
    await once(demo, 'exit');
  }
});

test('a failing hook is shown and the message kept; a pull request is offered only where it can be opened', async ({
  app,
  page,
}) => {
  const { world } = app;
  // GitHub is out of a test's reach, so this stands in for gh.
  writeFiles(world.home, { 'bin/gh': '#!/bin/sh\necho https://github.example/shop/pull/1\n' });
  chmodSync(join(world.home, 'bin/gh'), 0o755);
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
  await app.restart();
  const shop = await openShop(app, { foo: numbered(3) });
  const hook = world.path('.git/hooks/pre-commit');
  world.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho "lint: foo is untidy"; exit 1\n' });
  chmodSync(hook, 0o755);
  await app.open(`/changes/${await shop.work(await shop.agent('A'), edit('foo', 1, 'one'))}`);
  await button(page, 'Commit…').click();
  const dialog = page.getByRole('dialog', { name: 'Commit to main' });
  await dialog.getByLabel('Message').fill('Name the first line');
  await button(page, 'Commit').click();
  await expect(dialog).toContainText('lint: foo is untidy');
  await expectAccessible(page);
  await button(page, 'Cancel').click();
  rmSync(hook);
  await button(page, 'Commit…').click();
  await expect(dialog.getByLabel('Message')).toHaveValue('Name the first line');
  await button(page, 'Cancel').click();
  const asked = page.waitForResponse('**/changes.draftPublish');
  await commitAs(page, 'Name line one');
  await asked;
  await expect(button(page, 'Commit…')).toBeDisabled();
  await expect(button(page, 'Open a pull request…')).toBeHidden();

  const remote = join(world.home, 'remote.git');
  world.git('init', '--bare', remote);
  world.git('remote', 'add', 'origin', remote);
  await page.reload();
  await button(page, 'Open a pull request…').click();
  await expect(page.getByRole('figure', { name: 'pushed to origin' })).toContainText(/Name line one.*First/s);
  await button(page, 'Push and open').click();
  await expect(page.getByRole('link', { name: 'https://github.example/shop/pull/1' })).toBeVisible();
  expect(world.git('-C', remote, 'branch')).toContain('crewdeck/name-line-one');

  await app.open(`/changes/session/${await shop.agent('idle')}`);
  await expect(page.getByText('No changes are kept for this session')).toBeVisible();
  await app.open('/changes/session/nothing');
  await expect(page.getByText('There is no such session')).toBeVisible();
});

test('who wrote a line leads to its turn, far back in the chat; older turns are paged in', async ({ app, page }) => {
  test.slow();
  const shop = await openShop(app, { foo: numbered(3) });
  const id = await shop.agent('A');
  const talk = (count) => Array.from({ length: count }, () => ({ read: 'foo' }));
  await shop.work(id, ...talk(100));
  await shop.work(id, edit('foo', 2, 'the needle'));
  for (let turn = 0; turn < 52; turn++) await app.user.turn(id, [{ write: 'count', text: `${turn}` }, ...talk(25)]);
  await app.open('/changes');
  await page.getByRole('radio', { name: 'Folders' }).check();
  await page.getByRole('list', { name: 'Folders' }).getByRole('link').click();
  const turns = page.getByRole('list', { name: 'Turns' });
  await expect(turns.getByRole('listitem').first()).toHaveAttribute('aria-setsize', '50');
  await turns.evaluate((list) => list.parentElement.scrollTo(0, 1e6));
  await expect(turns.getByRole('listitem').last()).toHaveAttribute('aria-setsize', '53');

  await button(page, 'Who wrote…').click();
  await page.getByRole('textbox', { name: 'File' }).fill('fo');
  await button(page, 'foo').click();
  await expect(page.getByRole('region', { name: 'Lines' }).getByRole('button')).toHaveCount(1);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Line 2: A' }).click();
  const log = page.getByRole('log');
  await expect(log.locator('[aria-current]')).toContainText('the needle');
  await expect(log.getByRole('link', { name: '1 file +1 −1' }).first()).toBeInViewport();
  await expect(log.locator('[aria-current]')).toBeInViewport();

  // Again, now that the chat is open behind another tab.
  await log.getByRole('link', { name: '1 file +1 −1' }).first().click();
  await page.goBack();
  await button(page, 'Jump to latest').click();
  await expect(log.locator('[aria-current]')).toBeHidden();
  await page.goForward();
  await button(page, 'Who wrote').click();
  await page.getByRole('button', { name: 'Line 2: A' }).click();
  await expect(log.locator('[aria-current]')).toBeInViewport();
});

test('a 20,000-line diff in a 2,000-file ChangeSet draws only what is in view', async ({ app, page }) => {
  test.slow();
  const shop = await openShop(app, {});
  const run = 'seq -f "const n%g = 1;" 20000 > big.ts; for n in $(seq 1001 2999); do echo $n > f$n; done';
  await app.open(`/changes/${await shop.work(await shop.agent('A'), { run })}`);
  await expect(diffOf(page)).toContainText('const n1 = 1;');
  await diffOf(page).evaluate((diff) => diff.scrollTo(0, 1e7));
  const last = diffOf(page).getByRole('insertion').filter({ hasText: 'n20000' });
  await expect(last.getByText('const')).toHaveAttribute('style', /keyword/);
  expect(await diffOf(page).getByRole('insertion').count()).toBeLessThan(100);
  expect(await filesOf(page).count()).toBeLessThan(100);
  await page.getByRole('list', { name: 'Files' }).evaluate((list) => list.parentElement.scrollTo(0, 1e7));
  await filesOf(page).filter({ hasText: 'f2998' }).press('ArrowDown');
  await expect(diffOf(page).getByRole('insertion')).toHaveText(['2999']);
});

test('settings commit each turn, set the wait and the retention, and say what is kept', async ({ app, page }) => {
  const shop = await openShop(app, {});
  await app.open('/settings');
  await page.getByRole('radiogroup', { name: 'Commit each turn in shop' }).getByLabel('On').click();
  await expect(page.getByRole('radiogroup', { name: 'Commit each turn in shop' }).getByLabel('On')).toBeChecked();
  for (const label of ['Seconds to wait', 'Days to keep', 'Megabytes to keep']) {
    await page.getByLabel(label).fill('7');
    await page.getByLabel(label).press('Enter');
  }
  await expect
    .poll(() => app.user.board().settings)
    .toMatchObject({ fileWaitSeconds: 7, keepDays: 7, keepMegabytes: 7 });
  await shop.work(await shop.agent('A'), { write: 'a', text: 'a\n' });
  await page.getByRole('navigation').getByRole('link', { name: 'Changes' }).click();
  await expect(page.getByRole('list', { name: 'Turns' })).toContainText('committed');
  await expect(page.getByText('7 days, up to 7 MiB. Kept now: 1 ChangeSet')).toBeVisible();
  await expectAccessible(page);
});
