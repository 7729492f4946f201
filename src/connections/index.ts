import type { Store } from '../store/index.ts';
import { checkHandlers } from './check.ts';
import { databaseOpener, type Local } from './databases/index.ts';
import { filesBehind } from './files.ts';
import { createRegistry } from './registry.ts';
import type { Secrets } from './secrets.ts';
import { createSsh } from './ssh/index.ts';

export { charsOf, type Driver, PAGE_CHARS, ReadOnlyError } from './databases/driver.ts';
export { createSecrets, KEY_FILE, type Sealed, type Secrets } from './secrets.ts';
export { runCommand } from './ssh/command.ts';
export { connections } from './tables.ts';

export type Connections = ReturnType<typeof createConnections>;

/** `env` gives the home that holds `.ssh`, and the SSH agent's socket. */
export function createConnections(store: Store, secrets: Secrets, env: Record<string, string>, local: Local) {
  const registry = createRegistry(store, secrets);
  const ssh = createSsh(registry, env);
  const openDatabase = databaseOpener(registry, ssh, local);
  return {
    ...registry,
    ssh,
    openDatabase,
    files: () => filesBehind(registry.list(), env),
    handlers: { ...registry.handlers, ...checkHandlers(registry, ssh, openDatabase) },
  };
}
