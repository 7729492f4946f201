import { setMaxListeners } from 'node:events';
import { and, eq, sql } from 'drizzle-orm';
import { type Connections, connections as connectionTable } from '../connections/index.ts';
import { type ConnectionGrant, describeAccess, type Handlers, Refusal } from '../contract/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Store } from '../store/index.ts';
import { connectionGrants } from './tables.ts';

/** A grant in use. It stays the same object until `ended` aborts, so a session's live link can be kept under it. */
export interface Access extends ConnectionGrant {
  /**
   * Aborts, with a Refusal, when the grant is revoked or changed, the connection is changed or removed, the session is
   * stopped, or the hub closes. Whatever runs under the grant must end then, and its link close.
   */
  ended: AbortSignal;
  /** Takes a command, or SQL that may write, through the gate. It refuses the call unless that may run. */
  permit(tool: string, text: string, cwd?: string | null): Promise<void>;
}

export type Grants = ReturnType<typeof createGrants>;

const missing = (name: string) =>
  new Refusal(
    'not_found',
    `connection: there is no connection "${name}". connection_list gives the names.`,
    'connection',
  );

/** Which session may use which connection. Nothing is inherited: a grant names one session. */
export function createGrants(store: Store, connections: Connections, directory: Directory) {
  const { db } = store;
  const { sessionId, connectionId, write } = connectionGrants;
  const inUse = new Map<Access, (reason: Refusal) => void>();

  const list = (of?: string): ConnectionGrant[] =>
    db
      .select({ sessionId, connectionId, write, name: connectionTable.name, kind: connectionTable.kind })
      .from(connectionGrants)
      .innerJoin(connectionTable, eq(connectionTable.id, connectionId))
      .where(of === undefined ? undefined : eq(sessionId, of))
      .orderBy(sql`name collate nocase`)
      .all();
  const changed = () => store.emitLatest('grants', () => ({ type: 'grants.changed', grants: list() }));

  function end(session: string, connection: string | undefined, why: string): void {
    for (const [access, abort] of inUse) {
      if (access.sessionId === session && access.connectionId === (connection ?? access.connectionId))
        abort(new Refusal('forbidden', why));
    }
  }

  function begin(grant: ConnectionGrant): Access {
    const controller = new AbortController();
    const { signal: ended } = controller;
    const { name, kind, connectionId } = grant;
    setMaxListeners(0, ended);
    const access: Access = {
      ...grant,
      ended,
      async permit(tool, text, cwd = null) {
        const language = kind === 'ssh' ? 'shell' : 'sql';
        await directory.permitOn(
          grant.sessionId,
          tool,
          { kind: 'connection', connectionId, name, language, text, cwd },
          ended,
        );
      },
    };
    const abort = (reason: Refusal) => {
      inUse.delete(access);
      controller.abort(reason);
    };
    const lifetime = connections.lifetime(connectionId);
    lifetime.addEventListener('abort', () => abort(lifetime.reason), { signal: ended });
    inUse.set(access, abort);
    return access;
  }

  const { hooks } = directory;
  hooks.connections.push(list);
  hooks.stopping.push((id) => void end(id, undefined, 'The session was stopped.'));
  hooks.deleted.push((id) => list(id).length > 0 && changed());
  connections.removing.push((id) => {
    directory.dropRulesOn(id);
    changed();
  });

  const handlers = {
    'connection.grants': () => list(),
    'connection.grant': (input) => {
      const { id, name, kind } = connections.get(input.connection);
      if (input.write && kind === 'ssh') {
        throw new Refusal('invalid', 'write: that is for databases. On an SSH host every command asks.', 'write');
      }
      const grant = { sessionId: directory.get(input.sessionId).id, connectionId: id, write: input.write };
      if (!list(grant.sessionId).some((held) => held.connectionId === id && held.write === grant.write)) {
        db.insert(connectionGrants)
          .values(grant)
          .onConflictDoUpdate({ target: [sessionId, connectionId], set: grant })
          .run();
        store.afterCommit(() => end(grant.sessionId, id, `The user has changed your access to ${name}.`));
        changed();
      }
      return { ...grant, name, kind };
    },
    'connection.revoke': (input) => {
      const { id, name } = connections.get(input.connection);
      const session = directory.get(input.sessionId).id;
      db.delete(connectionGrants)
        .where(and(eq(sessionId, session), eq(connectionId, id)))
        .run();
      store.afterCommit(() => end(session, id, `The user has revoked your access to ${name}.`));
      changed();
      return null;
    },
    connection_list: (_, call) =>
      list(call.sessionId).map((grant) => ({ name: grant.name, kind: grant.kind, access: describeAccess(grant) })),
  } satisfies Partial<Handlers>;

  return {
    handlers,
    list,
    /** For a tool: the session's access to the connection of this name. One that it was not granted does not exist. */
    use(session: string, name: string, wanted: 'ssh' | 'database'): Access {
      const grant = list(session).find((held) => held.name.toLowerCase() === name.normalize().toLowerCase());
      if (!grant) throw missing(name);
      if ((grant.kind === 'ssh') !== (wanted === 'ssh')) {
        const instead = wanted === 'ssh' ? 'a database. Use db_query' : 'an SSH host. Use ssh_exec';
        throw new Refusal('invalid', `connection: ${grant.name} is ${instead}.`, 'connection');
      }
      const same = (access: Access) => access.sessionId === session && access.connectionId === grant.connectionId;
      return [...inUse.keys()].find(same) ?? begin(grant);
    },
  };
}
