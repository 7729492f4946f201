import type { Connections } from '../connections/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { createGrants } from './grants.ts';

export { createPanels, type Panels } from './panels.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  connections: Connections;
  directory: Directory;
}

export function createWorkbench({ store, connections, directory }: Dependencies) {
  const grants = createGrants(store, connections, directory);
  return {
    handlers: {
      ...grants.handlers,
    },
    board: () => ({ grants: grants.list() }),
  };
}
