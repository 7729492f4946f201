import WebSocket from 'ws';
import { postTo } from '../src/cli/connection.ts';
import { type BoardEvent, createClient, LiveClient } from '../src/contract/index.ts';
import { serve } from '../tests/support/serve.ts';
import type { World } from '../tests/support/world.ts';

/**
 * The built hub with the folder `shop` and a provider `scripted`, and a client that does as little as a client can.
 * `copied` is the folder's id in a data folder that comes from another world.
 */
export async function openHub(world: World, copied?: string) {
  const hub = await serve(world);
  const call = createClient(postTo(hub.url), () => hub.token);
  const live = new LiveClient({ ...hub, WebSocket });
  if (copied) await call('folder.move', { folder: copied, path: world.folder });
  else await call('folder.add', { path: world.folder });
  if (!(await call('provider.list', {})).some(({ id }) => id === 'scripted'))
    await call('provider.add', { id: 'scripted', kind: 'scripted' });
  return {
    pid: hub.pid,
    url: hub.url,
    token: hub.token,
    address: hub,
    call,
    live,
    /** Resolves once subscribed. */
    onBoard: (listener: (event: BoardEvent) => void) =>
      new Promise((resolve) =>
        live.subscribe('board', (frame) => (frame.type === 'event' ? listener(frame.event) : resolve(undefined))),
      ),
    turn: async (id: string, text: string) =>
      call('message.wait', { id: (await call('session.send', { id, text })).messageId }),
    async close() {
      live.close();
      await hub.stop();
    },
  };
}

export type Hub = Awaited<ReturnType<typeof openHub>>;
