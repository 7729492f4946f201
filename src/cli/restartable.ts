import { messageOf } from '../contract/index.ts';
import { type Hub, type HubOptions, startHub } from '../server/index.ts';
import { note } from './output.ts';

/** A hub that `hub.restart` replaces with another on the same port. Closing it closes whichever is running. */
export async function startRestartable(options: HubOptions): Promise<Hub> {
  let current = startHub({ ...options, tidy: true, restart });
  function restart(): void {
    current = current.then(async (hub) => {
      await hub.close();
      return startHub({ ...options, tidy: true, port: hub.port, restart });
    });
    current.catch((error: unknown) => {
      note(`crewdeck: ${messageOf(error)}`);
      process.exit(1);
    });
  }
  return { ...(await current), close: async () => (await current).close() };
}
