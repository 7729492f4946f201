import { heldReply } from '../fake-model/index.ts';
import { button } from './board-parts.ts';
import { openShop } from './changes-parts.ts';
import { expect, test } from './fixtures.ts';
import { columnOf, goTo, tileOf, titlesIn } from './projects-parts.ts';

const CHECK = `for file in *.txt; do
  if grep -q broken "$file"; then echo "$file is not mended"; exit 1; fi
done
if [ -e top.txt ]; then cat base.txt left.txt right.txt; fi
`;

test('Claude takes a diamond of four cards to Done with two workers, mends a failed verify and leaves four clean commits', async ({
  app,
  page,
}) => {
  test.slow();
  const { world } = app;
  await openShop(app, { 'check.sh': CHECK });
  const complete = (summary: string) => [
    { calls: [{ crewdeck: 'complete_step', input: { summary } }] },
    { say: 'Done.' },
  ];
  const write = (name: string, text: string) => ({ write: world.path(`${name}.txt`), text: `${text}\n` });
  const [left, right] = [heldReply('Working on the left.'), heldReply('Working on the right.')];
  world.model.on('brief-Base', { calls: [write('base', 'base')] }, ...complete('Laid the base.'));
  world.model.on('brief-Left', { ...left, calls: [write('left', 'broken')] }, ...complete('Built the left.'));
  world.model.on('brief-Right', { ...right, calls: [write('right', 'right')] }, ...complete('Built the right.'));
  world.model.on('brief-Top', { calls: [write('top', 'top')] }, ...complete('Joined both.'));
  world.model.on(
    'left.txt is not mended',
    { calls: [{ edit: world.path('left.txt'), from: 'broken', to: 'left' }] },
    ...complete('Mended the left.'),
  );
  world.write({ 'notes.md': 'mine\n' });

  await app.open('/projects');
  await button(page, 'New project').click();
  await page.getByLabel('Name').fill('Diamond');
  await page.getByLabel('Provider').selectOption('claude');
  await page.getByLabel('Worker limit').fill('2');
  await page.getByLabel('Verify command').fill('sh check.sh');
  await button(page, 'Create project').click();
  await button(page, 'Pause').click();
  await expect(button(page, 'Resume')).toBeVisible();
  for (const [title, ...needs] of [['Base'], ['Left', 'Base'], ['Right', 'Base'], ['Top', 'Left', 'Right']]) {
    await button(page, 'New card').click();
    await page.getByLabel('Title').fill(title);
    await page.getByLabel('Description').fill(`brief-${title}`);
    if (needs.length > 0) await page.getByLabel('Find a card').focus();
    for (const need of needs) await page.getByRole('checkbox', { name: need }).check();
    await button(page, 'Add card').click();
    await expect(titlesIn(page, 'Backlog').last()).toHaveText(title);
  }
  await button(page, 'Resume').click();

  const slow = { timeout: 120_000 };
  await expect(tileOf(page, '#2 Left')).toContainText('Working on the left.', slow);
  await expect(tileOf(page, '#3 Right')).toContainText('Working on the right.', slow);
  await expect(titlesIn(page, 'Done')).toHaveText(['Base']);
  await expect(tileOf(page, '#4 Top')).toContainText('Waiting for #');
  left.release();
  right.release();
  await expect(titlesIn(page, 'Done')).toHaveText(['Top', 'Right', 'Left', 'Base'], slow);

  const commits = world
    .git('log', '--reverse', '--format=%H %s')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(' '));
  expect(commits.map(([, subject]) => subject).join()).toMatch(/^Base,(Left,Right|Right,Left),Top$/);
  for (const [sha, subject] of commits) {
    const name = subject.toLowerCase();
    expect(world.git('show', '--format=', '--name-status', sha)).toBe(`A\t${name}.txt\n`);
    expect(world.git('show', `${sha}:${name}.txt`)).toBe(`${name}\n`);
    await expect(columnOf(page, 'Done').getByRole('article', { name: subject })).toContainText(sha.slice(0, 7));
  }
  expect(world.git('status', '--porcelain')).toBe('?? notes.md\n');

  await page.getByRole('link', { name: 'Left' }).click();
  const log = page.getByRole('region', { name: 'Verify log' }).getByRole('listitem');
  await expect(log.last()).toContainText(/Failed.*with this card.*left.txt is not mended/s);
  await expect(log.first()).toContainText(/Passed.*with this card/);
  await expect(page.getByRole('region', { name: 'Workers and hand-offs' })).toContainText('Mended the left.');
  await goTo(page, 'Projects');
  await expect(page.getByRole('list', { name: 'Projects' })).toContainText('4 of 4 done');
});
