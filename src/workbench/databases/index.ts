import type { Grants } from '../grants.ts';
import type { Dependencies } from '../index.ts';
import { databaseHandlers } from './handlers.ts';
import { createHistory } from './history.ts';
import type { Link } from './link.ts';
import { databaseTools } from './tools.ts';

export interface Context extends Dependencies {
  grants: Grants;
  history: ReturnType<typeof createHistory>;
  /** Every link, the user's and the sessions'. */
  links: Set<Link>;
}

export function createDatabases(dependencies: Dependencies, grants: Grants) {
  const history = createHistory(dependencies.store, dependencies.clock);
  const context: Context = { ...dependencies, grants, history, links: new Set() };
  return {
    handlers: { ...databaseHandlers(context), ...databaseTools(context) },
    /** A server goes on with a statement whose client has merely gone, so this waits for the cancels. */
    close: () => Promise.all([...context.links].map((link) => link.close())),
  };
}
