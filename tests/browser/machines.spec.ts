import { join } from 'node:path';
import { startRunner, startTemporal } from '../support/fleet.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

test('a project is pointed at a pool, says that it is empty, and is worked by the runner that is added', async ({
  page,
  app,
}) => {
  const { world } = app;
  const temporal = await startTemporal(world);
  let runner: ReturnType<typeof startRunner>;
  try {
    Object.assign(world.env, temporal.env);
    await app.restart();
    await app.furnish();
    const steps = [{ run: 'touch made' }, { call: 'complete_step', input: { summary: 'Made.' } }];
    world.write({ '../scenes.json': JSON.stringify([{ steps }]) });
    for (const args of [['init'], ['commit', '--allow-empty', '-m', 'First']]) world.git(...args);
    await app.user.call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
    const { id } = await app.user.call('project.create', { name: 'Shop', folder: 'shop', provider: 'scripted' });

    await app.open(`/projects/${id}`);
    await page.getByRole('button', { name: 'Actions for Shop' }).click();
    await page.getByRole('menuitem', { name: 'Settings' }).click();
    await page.getByText('time limit and pool').click();
    await page.getByLabel('Pool').fill('farm');
    await page.getByRole('button', { name: 'Save' }).click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await app.user.call('card.add', { project: id, title: 'Make it' });
    await page.getByRole('link', { name: 'Waiting for a runner: the pool farm is empty' }).click();

    const pool = page.getByRole('region', { name: 'Pool farm' });
    await expect(pool).toContainText('1 card waiting');
    await page.getByRole('button', { name: 'New runner' }).click();
    await page.getByLabel('Token name').fill('farm');
    await page.getByRole('button', { name: 'Make token' }).click();
    const command = await page.getByText('CREWDECK_TOKEN=').textContent();
    const [, token, hub] = /=(\S+) crewdeck runner --pool farm --hub (\S+)$/.exec(command);
    await page.getByRole('button', { name: 'Done' }).click();
    runner = startRunner(world, { name: 'build-1', hub, token });
    await runner.says('has joined');

    await expect(pool.getByRole('listitem', { name: 'build-1' })).toContainText(
      /Version \d.*Slots 1 of 2Load \d+%#1 Make itAwaiting approval/,
    );
    await expectAccessible(page);
    await pool.getByRole('link', { name: '#1 Make it' }).click();
    await expect(page.getByText('on build-1', { exact: true })).toBeVisible();
    await expect(page.getByText('Bash in shop on build-1')).toBeVisible();
  } finally {
    await runner?.dispose();
    await temporal.stop();
  }
});
