import type { Connections } from '../connections/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { createDatabases } from './databases/index.ts';
import { createGrants } from './grants.ts';
import { sshHandlers } from './ssh-exec.ts';

export { createPanels, type Panels } from './panels.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  connections: Connections;
  directory: Directory;
}

export function createWorkbench(dependencies: Dependencies) {
  const { store, connections, directory } = dependencies;
  const grants = createGrants(store, connections, directory);
  const databases = createDatabases(dependencies, grants);
  return {
    handlers: {
      ...grants.handlers,
      ...sshHandlers(dependencies, grants),
      ...databases.handlers,
    },
    closeDatabases: databases.close,
    board: () => ({ grants: grants.list() }),
  };
}
