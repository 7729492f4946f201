import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../src/server/index.ts';
import { fakeClock } from '../support/clock.ts';
import { worldForTest } from '../support/deck.ts';
import { connectUser } from '../support/user.ts';
import { checkout } from '../support/world.ts';
import { countRows, unpack } from './open.ts';

const here = join(checkout, 'tests/stored');

test.each(readdirSync(here).filter((name) => name.endsWith('.tar.gz')))(
  'the data folder of %s opens whole',
  async (name) => {
    const world = await worldForTest();
    const { at, token, rows, replies } = unpack(join(here, name), world.dataDir);
    const hub = await startHub({ dataDir: world.dataDir, port: 0, env: world.env, clock: fakeClock(at) });
    onTestFinished(hub.close);
    expect(countRows(world.dataDir)).toMatchObject(rows);
    const user = await connectUser({ url: hub.url, token });
    onTestFinished(user.close);
    for (const { name, input, reply } of replies) expect(await user.call(name, input), name).toMatchObject(reply);

    // Its secrets still open, and it takes new work.
    for (const { id } of await user.call('session.list', { workers: true }))
      await user.call('session.update', { id, archived: true });
    await user.call('budget.set', { scope: 'day', usd: 1000 });
    await user.call('pause.set', { paused: false });
    await user.call('folder.add', { path: world.folder, name: 'today' });
    await user.call('rule.add', { folder: 'today', grant: { kind: 'all_commands' } });
    const { id } = await user.call('session.create', { folder: 'today', provider: 'kept' });
    await user.turn(id, [{ run: 'echo "$KEPT" > kept' }]);
    expect(world.read('kept')).toBe('sealed value\n');
  },
);
