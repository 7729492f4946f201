import type { Duplex } from 'node:stream';
import type { Client } from 'ssh2';
import { Refusal } from '../../contract/index.ts';
import type { Registry } from '../registry.ts';

export type Ssh = ReturnType<typeof createSsh>;

/**
 * Signed-in clients whose host keys have been checked. Each emits `close` when its link drops, and when its connection
 * is changed or removed. A failure to connect is a Refusal that names the cause.
 */
export function createSsh(registry: Registry, env: Record<string, string>) {
  const pool = new Map<string, Promise<Client>>();

  /** A link of the caller's own, which lasts until it calls `end()` or `signal` aborts. */
  async function open(ref: string, signal?: AbortSignal): Promise<Client> {
    const target = registry.target(ref);
    if (target.kind !== 'ssh') throw new Refusal('invalid', `${target.name} is not an SSH host.`, 'connection');
    const lifetime = registry.lifetime(ref);
    const { connect } = await import('./connect.ts');
    return connect(target, env, signal ? [lifetime, signal] : [lifetime]);
  }

  /**
   * The link that all callers with this `purpose` share, made anew once it has dropped. Ask for it on each use, and
   * never end it. OpenSSH allows ten commands, shells and SFTP sessions at once on one link.
   */
  function shared(ref: string, purpose: string): Promise<Client> {
    const { id } = registry.get(ref);
    const key = `${id} ${purpose}`;
    let link = pool.get(key);
    if (!link) {
      const lifetime = registry.lifetime(id);
      const drop = () => {
        lifetime.removeEventListener('abort', drop);
        if (pool.get(key) === link) pool.delete(key);
      };
      lifetime.addEventListener('abort', drop);
      link = open(id);
      link.then((client) => client.once('end', drop).once('error', drop).once('close', drop), drop);
      pool.set(key, link);
    }
    return link;
  }

  return {
    open,
    shared,
    /** A stream to `host:port` as the SSH host sees it. */
    async tunnel(ref: string, host: string, port: number): Promise<Duplex> {
      const [client, { forward }] = await Promise.all([shared(ref, 'tunnels'), import('./connect.ts')]);
      return forward(client, host, port);
    },
  };
}
