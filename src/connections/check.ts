import { type ConnectionTest, type Handlers, messageOf, Refusal } from '../contract/index.ts';
import type { OpenDatabase } from './databases/index.ts';
import type { Registry } from './registry.ts';
import type { Ssh } from './ssh/index.ts';
import { UnknownHostKey } from './ssh/unknown-key.ts';

/** Testing a connection, and confirming the host key that a test has met. */
export function checkHandlers(registry: Registry, ssh: Ssh, openDatabase: OpenDatabase) {
  async function reach(ref: string, signal: AbortSignal): Promise<string> {
    const { id, kind } = registry.get(ref);
    if (kind === 'ssh') (await ssh.open(id, signal)).end();
    else (await openDatabase(id, false)).close();
    return kind === 'sqlite' ? 'Opened.' : 'Signed in.';
  }

  const test = (ref: string, signal: AbortSignal): Promise<ConnectionTest> =>
    reach(registry.get(ref).id, signal).then(
      (detail) => ({ status: 'ok', detail }),
      (error: unknown) =>
        error instanceof UnknownHostKey
          ? { status: 'unknown_key', key: error.key }
          : { status: 'failed', problem: messageOf(error) },
    );

  return {
    'connection.test': ({ connection }, { signal }) => test(connection, signal),
    'connection.trust': async ({ connection, fingerprint }, { signal }) => {
      await reach(registry.get(connection).id, signal).catch((error: unknown) => {
        if (!(error instanceof UnknownHostKey)) throw error;
        const { host, fingerprint: shown } = error.key;
        if (shown !== fingerprint) {
          throw new Refusal('conflict', `fingerprint: ${host} shows another key, ${shown}.`, 'fingerprint');
        }
        error.accept();
      });
      return test(connection, signal);
    },
  } satisfies Partial<Handlers>;
}
