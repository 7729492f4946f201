import { eq, ne } from 'drizzle-orm';
import { type Credential, type CredentialKind, DEVICE_IDLE_DAYS, Refusal } from '../contract/index.ts';
import { type Clock, newId, newSecret, reportFault, type Store } from '../store/index.ts';
import { sha256 } from './hash.ts';
import { tokens } from './tables.ts';

type Row = typeof tokens.$inferSelect;

/** A socket, or the response to a call. */
export interface Connection {
  destroy(): void;
  once(event: 'close', listener: () => void): unknown;
}

const IDLE_MS = DEVICE_IDLE_DAYS * 24 * 60 * 60_000;
const USE_MS = 60_000;

/** `noun` names the kind in operations and errors. `prefix` starts its secrets, so that a scanner can know one. */
const KINDS = {
  device: { noun: 'device', idPrefix: 'dev', prefix: 'cdd_' },
  api: { noun: 'token', idPrefix: 'tok', prefix: 'cdt_' },
  runner: { noun: 'token', idPrefix: 'tok', prefix: 'cdr_' },
} as const satisfies Record<CredentialKind, object>;

/** The stored tokens and what each has open. Only hashes are stored. `onRemoved` runs in the removing transaction. */
export function createCredentials(store: Store, clock: Clock, onRemoved: (id: string) => void) {
  const { db } = store;
  const open = new Map<string, Set<Connection>>();
  let cancelSweep: (() => void) | undefined;
  let closed = false;

  /** Both kinds of named token are one list. */
  const all = (kind: CredentialKind) =>
    db
      .select()
      .from(tokens)
      .where((kind === 'device' ? eq : ne)(tokens.kind, 'device'))
      .all();
  const changed = (kind: CredentialKind) => store.emit('board', { type: 'list.changed', resource: KINDS[kind].noun });
  const expiryOf = ({ id, usedAt, createdAt }: Row) => (open.has(id) ? clock.now() : (usedAt ?? createdAt)) + IDLE_MS;

  function remove({ id, kind }: Row): void {
    store.transaction(() => {
      db.delete(tokens).where(eq(tokens.id, id)).run();
      onRemoved(id);
      changed(kind);
      // A device that signs itself out gets its answer first.
      store.afterCommit(() =>
        setImmediate(() => {
          for (const connection of open.get(id) ?? []) connection.destroy();
        }),
      );
    });
  }

  /** On time and not on next use, since an expired device must also stop getting notifications. */
  function sweep(): void {
    cancelSweep?.();
    let next = Number.POSITIVE_INFINITY;
    for (const row of all('device')) {
      if (expiryOf(row) > clock.now()) next = Math.min(next, expiryOf(row));
      else evenOnAFullDisk(() => remove(row));
    }
    cancelSweep = Number.isFinite(next) ? clock.after(next - clock.now(), sweep) : undefined;
  }

  function noteUse(id: string): void {
    evenOnAFullDisk(() => db.update(tokens).set({ usedAt: clock.now() }).where(eq(tokens.id, id)).run());
  }

  function find(kind: CredentialKind, idOrName: string): Row {
    const { noun } = KINDS[kind];
    const [row, ...others] = all(kind).filter(({ id, name }) => id === idOrName || name === idOrName.normalize());
    // What was given is not quoted, as it may be the secret itself.
    if (!row) throw new Refusal('not_found', `${noun}: there is no ${noun} with that id or name.`, noun);
    if (others.length === 0) return row;
    throw new Refusal('conflict', `${noun}: ${others.length + 1} are named "${row.name}". Give the id.`, noun);
  }

  sweep();

  return {
    create(kind: CredentialKind, name: string): { id: string; token: string } {
      if (kind !== 'device' && all(kind).some((other) => other.name === name)) {
        throw new Refusal(
          'conflict',
          `name: there is a token "${name}" already. Revoke it, or choose another.`,
          'name',
        );
      }
      const [id, token, now] = [newId(KINDS[kind].idPrefix), KINDS[kind].prefix + newSecret(), clock.now()];
      db.insert(tokens)
        .values({ id, kind, name, hash: sha256(token), createdAt: now, usedAt: kind === 'device' ? now : null })
        .run();
      changed(kind);
      store.afterCommit(sweep);
      return { id, token };
    },

    /** Finds a token by its hash and notes its use. `connection` is cut if the token is revoked while it is open. */
    use(hash: string, connection: Connection): Pick<Row, 'id' | 'kind'> | undefined {
      const row = db.select().from(tokens).where(eq(tokens.hash, hash)).get();
      // A machine that has slept is late with its sweep.
      if (!row || (row.kind === 'device' && expiryOf(row) <= clock.now())) return undefined;
      const { id, usedAt } = row;
      const since = clock.now();
      if (usedAt === null || since - usedAt >= USE_MS) noteUse(id);
      const connections = open.get(id) ?? new Set();
      open.set(id, connections.add(connection));
      connection.once('close', () => {
        connections.delete(connection);
        if (connections.size === 0) open.delete(id);
        if (!closed && clock.now() - since >= USE_MS) noteUse(id);
      });
      return row;
    },

    list: (kind: CredentialKind, askingId: string | undefined): Credential[] =>
      all(kind).map(({ id, kind: own, name, createdAt, usedAt }) => ({
        id,
        kind: own,
        name,
        createdAt,
        usedAt,
        connected: open.has(id),
        current: id === askingId,
      })),

    rename(kind: CredentialKind, idOrName: string, name: string): null {
      db.update(tokens)
        .set({ name })
        .where(eq(tokens.id, find(kind, idOrName).id))
        .run();
      changed(kind);
      return null;
    },

    revoke(kind: CredentialKind, idOrName: string): null {
      remove(find(kind, idOrName));
      return null;
    },

    close(): void {
      closed = true;
      cancelSweep?.();
      for (const id of open.keys()) noteUse(id);
    },
  };
}

/** Bookkeeping that fails must not keep the user out. */
function evenOnAFullDisk(write: () => unknown): void {
  try {
    write();
  } catch (error) {
    reportFault(error);
  }
}
