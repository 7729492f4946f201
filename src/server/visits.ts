import { once } from 'node:events';
import type { ServerResponse } from 'node:http';

export type Visits = ReturnType<typeof createVisits>;

/** The commands that need this hub until they end. Each keeps a request open, so one that is killed is not waited for. */
export function createVisits() {
  const open = new Set<ServerResponse>();
  return {
    admit(response: ServerResponse): void {
      open.add(response);
      response.once('close', () => open.delete(response));
      response.writeHead(200).flushHeaders();
    },
    async ended(): Promise<void> {
      for (const response of open) await once(response, 'close');
    },
  };
}
