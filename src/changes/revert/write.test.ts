import { expect, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { localHost } from '../../folders/index.ts';
import { writeAll } from './write.ts';

test('on a full disk, the files that could not be put back are named', async () => {
  const world = await worldForTest();
  world.write({ added: 'new', edited: 'after' });
  const host = { ...localHost(world.dataDir, world.env), write: () => Promise.reject(new Error('no space left')) };
  const [added, edited] = await Promise.all(
    ['added', 'edited'].map(async (name) => ({ path: world.path(name), before: await host.read(world.path(name)) })),
  );
  const writes = [
    { ...added, after: null },
    { ...edited, after: added.before },
  ];
  await expect(writeAll({ host, timeline: { announce: () => () => {} } }, world.folder, writes)).rejects.toThrow(
    'edited could not be written, and added could not be put back',
  );
});
