import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeClock } from '../../tests/support/clock.ts';
import { openWorkshop } from '../../tests/support/workshop.ts';

const DAY_MS = 24 * 3_600_000;

const checkpointsOf = ({ dataDir }) => readdirSync(join(dataDir, 'checkpoints'));

test('a folder that is removed takes its checkpoints along', async () => {
  const shop = await openWorkshop({ a: 'a' });
  const id = await shop.agent('A');
  await shop.work(id, { run: 'touch b' });
  await shop.call('session.delete', { id });
  await shop.call('folder.remove', { folder: 'shop' });
  await shop.close();
  expect(checkpointsOf(shop.world)).toEqual([]);
});

test("a folder that is gone does not keep the others' checkpoints from being dropped", async () => {
  const clock = fakeClock();
  const shop = await openWorkshop({ 'one/a': 'a', 'two/a': 'a', 'three/a': 'a' }, { clock, git: false });
  const agents = [];
  for (const folder of ['one', 'two', 'three']) {
    await shop.call('folder.add', { path: shop.world.path(folder) });
    agents.push(await shop.agent(folder, { folder }));
    await shop.work(agents.at(-1), { write: 'b', text: 'b' });
  }
  clock.advance(2 * DAY_MS);
  for (const id of agents.slice(0, 2)) await shop.work(id, { write: 'c', text: 'c' });
  for (const folder of ['one', 'two']) rmSync(shop.world.path(folder), { recursive: true });
  await shop.call('settings.update', { keepDays: 1 });
  await shop.close();
  expect(checkpointsOf(shop.world)).toHaveLength(2);
});
