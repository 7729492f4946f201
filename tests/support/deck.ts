import { onTestFinished } from 'vitest';
import type { Input } from '../../src/contract/index.ts';
import { type HubOptions, startHub } from '../../src/server/index.ts';
import { connectUser } from './user.ts';
import { createWorld, type World } from './world.ts';

export async function worldForTest() {
  const world = await createWorld();
  onTestFinished(world.dispose);
  return world;
}

/**
 * A hub in this process, with the folder `shop`, a provider `scripted` and a connected user. It ends with the test.
 * Pass the `world` of a deck that has been closed to start again on its data.
 */
export async function openDeck({ world: given, ...options }: Partial<HubOptions> & { world?: World } = {}) {
  const world = given ?? (await worldForTest());
  const hub = await startHub({ dataDir: world.dataDir, port: 0, env: world.env, ...options });
  const user = await connectUser(hub);
  const close = async () => {
    user.close();
    await hub.close();
  };
  onTestFinished(close);
  await user.call('folder.add', { path: world.folder });
  if (!(await user.call('provider.list', {})).some(({ id }) => id === 'scripted')) {
    await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
  }
  return {
    ...user,
    world,
    hub,
    close,
    /** Creates a session and gives its id. */
    agent: async (settings: Partial<Input<'session.create'>> = {}) =>
      (await user.call('session.create', { folder: 'shop', provider: 'scripted', ...settings })).id,
  };
}

export type Deck = Awaited<ReturnType<typeof openDeck>>;
