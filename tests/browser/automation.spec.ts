import { withScenes } from '../support/automation.ts';
import { cliOf } from '../support/cli.ts';
import { button, cardOf, script } from './board-parts.ts';
import { expect, expectAccessible, test } from './fixtures.ts';
import { answer } from './projects-parts.ts';

const use = (crewdeck: string, input: object) => ({ crewdeck, input });
const report = (status: string, summary: string) => ({ calls: [use('report_progress', { status, summary })] });
const part = (page, name) => page.getByRole('region', { name });

/** Starts the hub again with its clock so many hours ahead of the real one. */
function restartLater(app, hours: number) {
  const shift = `const{now}=Date;Date.now=()=>now()+${hours * 3_600_000}`;
  app.world.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(shift)}`;
  return app.restart();
}

test('real Claude reaches a goal through two hatted sessions, woken by each kind of trigger', async ({ app, page }) => {
  test.slow();
  const { world } = app;
  const { model } = world;
  const slow = { timeout: 60_000 };
  await app.user.call('folder.add', { path: world.folder });
  await app.open('/automate');
  await button(page, 'New orchestrator').click();
  await page.getByLabel('Name').fill('Greeting');
  await page.getByLabel('Goal').fill('Have a checked greeting.');
  await page.getByRole('radio', { name: 'Instant' }).check();
  await page.getByLabel('Schedule').selectOption('Daily');
  await page.getByLabel('At', { exact: true }).fill(`${(new Date().getUTCHours() + 3) % 24}:00`);
  await page.getByLabel('Time zone').selectOption('UTC');
  await page.getByLabel('Watchdog, minutes').fill('600');
  await page.getByLabel('Seconds between fires').fill('0');
  await expectAccessible(page);
  await button(page, 'Create').click();
  await button(page, 'Dry run').click();
  await expect(part(page, 'Prompt')).toContainText(/Have a checked greeting.*The schedule \(Daily at/s);
  await page.keyboard.press('Escape');
  expect(model.requests).toEqual([]);

  const titles = ['writer', 'checker'];
  model.on(
    'came due at',
    { calls: titles.map((title) => use('agent_create', { title })) },
    report('working', 'Hired two.'),
  );
  await restartLater(app, 4);
  await expect(part(page, 'Timeline')).toContainText('Hired two.', slow);
  const [writer, checker] = titles.map((title) => app.user.board().sessions.find((one) => one.title === title).id);
  await app.user.until(() => app.user.board().sessions.every(({ turn }) => !turn));

  const direct = (chatId: string, hat: string, message: string) => [
    { calls: [use('assign_hat', { chatId, hat, scope: `All that a ${hat} does` }), use('watch_session', { chatId })] },
    { calls: [use('agent_send', { targetChatId: chatId, message, expectReport: false })] },
  ];
  const file = world.path('greeting.txt');
  model.on('The watchdog: 600 minutes', ...direct(writer, 'Writer', 'Write the greeting'));
  model.on('Write the greeting\\n', { calls: [{ write: file, text: 'Hello\n' }] }, { say: 'Written.' });
  model.on('went idle: \\"writer', ...direct(checker, 'Checker', 'Check the greeting'));
  model.on('Check the greeting\\n', { calls: [{ read: file }] }, { say: 'It is right.' });
  model.on('went idle: \\"checker', report('done', 'The greeting is checked.'));
  await restartLater(app, 15);
  await expect(part(page, 'Timeline')).toContainText('The greeting is checked.', slow);

  await expect(part(page, 'Timeline').getByText(/^Fired/)).toHaveText(
    ['checker went idle', 'writer went idle', 'Watchdog', 'Schedule'].map((why) => `Fired: ${why}`),
  );
  expect(world.read('greeting.txt')).toBe('Hello\n');
  for (const hat of ['Writer', 'Checker']) expect(model.saw(`given you the hat "${hat}"`)).toBe(true);
  await expect(part(page, /^Sessions, 2/).getByRole('listitem')).toHaveText([/Brain/, /Hat: /, /Hat: /]);
  await expect(part(page, 'Cost')).toContainText(/(<\$0\.01|\$\d+\.(?!00)\d\d) in all.*\$25/);
  await expect(button(page, 'Run now')).toBeDisabled();
  await expectAccessible(page);
  await page.getByRole('navigation').getByRole('link', { name: 'Board' }).click();
  await expect(cardOf(page, 'writer')).toContainText('Hat: Writer');
});

test('a blocked orchestrator is answered on its page, and the commands steer it', async ({ app, page }) => {
  await app.furnish();
  await withScenes({ ...app.user, world: app.world }, [
    {
      when: 'set this goal',
      steps: [{ call: 'report_progress', input: { status: 'blocked', summary: 'Which currency?' } }],
    },
    { when: 'In euros', steps: [{ call: 'report_progress', input: { status: 'working', summary: 'Euros it is.' } }] },
  ]);
  const cli = cliOf(app.world);
  const { id } = await cli.json(...'orchestrator add --name Prices --goal Convert --provider cast'.split(' '));
  await app.open(`/orchestrators/${id}`);
  await part(page, 'Waiting for you').getByLabel('Your own answer').fill('In euros');
  await expectAccessible(page);
  await part(page, 'Waiting for you')
    .getByRole('button', { name: /^Answer/ })
    .click();
  await expect(part(page, 'Timeline')).toContainText('Euros it is.');
  await button(page, 'Run now').click();
  await expect(part(page, 'Timeline')).toContainText('Fired: Run now');
  await button(page, 'Pause').click();
  await expect(button(page, 'Resume')).toBeVisible();
  const changed = await cli.json('orchestrator', 'set', 'Prices', '--daily', '9am', '--watchdog', '0');
  expect(changed).toMatchObject({ paused: true, schedule: { value: '09:00' }, watchdogMinutes: null });
  expect((await cli.run(['orchestrator', 'dry-run', id])).stdout).toContain('## Goal\nConvert');
  await cli.json('orchestrator', 'delete', id);
  await expect(page.getByText('There is no such orchestrator')).toBeVisible();
});

test('a repeating task is added as people type times, and is run, edited and paused', async ({ app, page }) => {
  await app.furnish();
  await app.open('/automate');
  await button(page, 'New task').click();
  await page.getByLabel('Prompt').fill('Check the stock');
  await page.getByLabel('Provider').selectOption('scripted');
  await page.getByLabel('Schedule').selectOption('Weekly');
  await page.getByLabel('On', { exact: true }).fill('Funday 9am');
  await expect(page.getByRole('dialog')).toContainText('Try mon@09:00');
  await page.getByLabel('On', { exact: true }).fill('Tuesday 5pm');
  await expect(page.getByRole('dialog')).toContainText(/Next: Tue.*17:00/);
  await button(page, 'Add task').click();
  await expect(part(page, 'Repeating tasks')).toContainText('Tue at 17:00');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Check the stock' }).click();
  await expect(part(page, 'Next runs').getByRole('listitem')).toHaveCount(5);
  await button(page, 'Run now').click();
  await expect(part(page, 'History')).toContainText(/Completed.*Run now.*Check the stock/);
  await button(page, 'More for Check the stock').click();
  await page.getByRole('menuitem', { name: 'Edit' }).click();
  await page.getByLabel('Schedule', { exact: true }).and(page.locator('select')).selectOption('At an interval');
  await button(page, 'Save').click();
  await expect(part(page, 'Schedule')).toContainText('Every 90 min');
  await app.user.call('repeat.update', {
    id: page.url().split('/').at(-1),
    prompt: script({ write: 'stock.txt', text: '7' }),
  });
  await button(page, 'Run now').click();
  await answer(part(page, 'History'), 'Allow');
  await expect(part(page, 'History').getByText('Completed')).toHaveCount(2);
  await button(page, 'Pause').click();
  await expect(part(page, 'Next runs')).toContainText('None while it is paused');
  await expectAccessible(page);

  const cli = cliOf(app.world);
  const add = ['repeat', 'add', '--prompt', 'Hello', '--provider', 'scripted'];
  const { id } = await cli.json(...add, '--daily', '1:30', '--tz', 'America/New_York');
  expect(await cli.json('repeat', 'next', id, '--from', '2030-11-03T00:00:00Z', '--count', '2')).toEqual([
    '2030-11-03T05:30:00.000Z',
    '2030-11-04T06:30:00.000Z',
  ]);
  const refused = await Promise.all([add, [...add, '--daily', '25:00']].map((args) => cli.run(args)));
  expect(refused.map(({ code }) => code)).toEqual([2, 1]);
});
