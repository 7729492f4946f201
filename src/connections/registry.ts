import { setMaxListeners } from 'node:events';
import { eq, or, sql } from 'drizzle-orm';
import { type Connection, type Handlers, type ParsedInput, Refusal } from '../contract/index.ts';
import { newId, type Store, unlessInUse } from '../store/index.ts';
import { tlsOptionsOf } from './databases/server.ts';
import type { Secrets } from './secrets.ts';
import { connections } from './tables.ts';
import { type Address, parseUrl } from './url.ts';

type Row = typeof connections.$inferSelect;

/** All that it takes to connect, secrets included. It must reach no reply, event or error. */
export type Target = Address &
  Pick<Connection, 'id' | 'name' | 'via' | 'identityFile'> & { password?: string; passphrase?: string };

export type Registry = ReturnType<typeof createRegistry>;

const view = ({ password, passphrase, ...row }: Row): Connection => ({
  ...row,
  hasPassword: password !== null,
  hasPassphrase: passphrase !== null,
});

const misplaced = (field: string, why: string) => new Refusal('invalid', `${field}: ${why}.`, field);

/** The stored connections. `ref` is an id or a name. */
export function createRegistry(store: Store, secrets: Secrets) {
  const { db } = store;
  const lifetimes = new Map<string, AbortController>();
  /** These run inside the transaction that removes a connection, before its row goes. */
  const removing: ((id: string) => void)[] = [];
  let revision = 0;
  const list = () => db.select().from(connections).orderBy(sql`name collate nocase`).all().map(view);
  const find = (ref: string) =>
    db
      .select()
      .from(connections)
      .where(or(eq(connections.id, ref), sql`${connections.name} = ${ref.normalize()} collate nocase`))
      .get();

  function row(ref: string, field = 'connection'): Row {
    const found = find(ref);
    if (!found) throw new Refusal('not_found', `${field}: there is no connection "${ref}".`, field);
    return found;
  }

  function end(id: string, why: string): void {
    lifetimes.get(id)?.abort(new Refusal('conflict', why));
    lifetimes.delete(id);
  }

  function changed({ id, name }: Row, how: string): void {
    revision++;
    const tunnelled = list().filter(({ via }) => via === id);
    store.afterCommit(() => {
      for (const each of [{ id }, ...tunnelled]) end(each.id, `The connection ${name} was ${how}.`);
    });
    store.emit('board', { type: 'list.changed', resource: 'connection' });
  }

  function save(before: Row, input: Omit<ParsedInput<'connection.update'>, 'connection'>): Connection {
    const { address, url, password } = parseUrl(input.url ?? before.url);
    const { kind } = address;
    if (kind !== before.kind) throw misplaced('url', `${before.name} must stay a ${before.kind} connection`);
    if (address.kind === 'postgres' || address.kind === 'mysql') tlsOptionsOf(address.options);
    const sealed = (given: string | null | undefined, kept: Row['password']) =>
      given === undefined ? kept : given === null ? null : secrets.seal(given);
    const tunnel = input.via ? row(input.via, 'via') : undefined;
    const after: Row = {
      ...before,
      url,
      via: input.via === undefined ? before.via : (tunnel?.id ?? null),
      identityFile: input.identityFile === undefined ? before.identityFile : input.identityFile,
      password: sealed(input.password ?? password ?? input.password, before.password),
      passphrase: sealed(input.passphrase, before.passphrase),
    };
    if (tunnel && kind === 'ssh') throw misplaced('via', 'give an SSH host its ProxyJump in ~/.ssh/config');
    if (tunnel && kind === 'sqlite') throw misplaced('via', 'a SQLite file must be on this machine');
    if (tunnel && tunnel.kind !== 'ssh') throw misplaced('via', `${tunnel.name} is not an SSH host`);
    if (after.password && kind === 'sqlite') throw misplaced('password', 'a SQLite file has none');
    for (const field of ['identityFile', 'passphrase'] as const) {
      if (after[field] && kind !== 'ssh') throw misplaced(field, 'only an SSH host has one');
    }
    if (after.identityFile && !/^~?\//.test(after.identityFile)) throw misplaced('identityFile', 'must be a full path');
    db.insert(connections).values(after).onConflictDoUpdate({ target: connections.id, set: after }).run();
    changed(after, 'changed');
    return view(after);
  }

  const handlers = {
    'connection.list': list,
    'connection.add': ({ name, ...input }) => {
      if (find(name)) throw new Refusal('conflict', `name: there is already a connection "${name}".`, 'name');
      const blank = { via: null, identityFile: null, password: null, passphrase: null };
      return save({ id: newId('cn'), name, kind: parseUrl(input.url).address.kind, url: '', ...blank }, input);
    },
    'connection.update': ({ connection, ...input }) => save(row(connection), input),
    'connection.remove': ({ connection }) => {
      const found = row(connection);
      for (const hook of removing) hook(found.id);
      unlessInUse(`A folder or a database's tunnel still uses ${found.name}. Remove that first.`, () =>
        db.delete(connections).where(eq(connections.id, found.id)).run(),
      );
      changed(found, 'removed');
      return null;
    },
  } satisfies Partial<Handlers>;

  return {
    handlers,
    removing,
    list,
    /** Differs once a connection has been added, changed or removed. */
    revision: () => revision,
    get: (ref: string, field?: string): Connection => view(row(ref, field)),
    target(ref: string): Target {
      const { url, kind: _, password, passphrase, ...rest } = row(ref);
      return {
        ...rest,
        ...parseUrl(url).address,
        password: password ? secrets.open(password, `The password of ${rest.name}`) : undefined,
        passphrase: passphrase ? secrets.open(passphrase, `The passphrase of ${rest.name}`) : undefined,
      };
    },
    /** Aborts, with a Refusal, once the connection or its tunnel is changed or removed, or the hub closes. */
    lifetime(ref: string): AbortSignal {
      const { id } = row(ref);
      const controller = lifetimes.get(id) ?? new AbortController();
      // Every live link of the connection listens.
      setMaxListeners(0, controller.signal);
      lifetimes.set(id, controller);
      return controller.signal;
    },
    close(): void {
      for (const id of lifetimes.keys()) end(id, 'The hub is closing.');
    },
  };
}
