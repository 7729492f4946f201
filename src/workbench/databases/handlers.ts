import { type Handlers, type ParsedInput, queryLimits, Refusal } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import { toCsv } from './csv.ts';
import type { Context } from './index.ts';
import { closedResult, Link } from './link.ts';
import { schemaOf } from './schema.ts';

const MAX_CLIENTS = 50;
const EXPORT_ROWS = 10_000;

type Address = ParsedInput<'database.close'>;

/** The user's side: each panel and command names itself as a client, and so has a link of its own. */
export function databaseHandlers({ clock, connections, history, links }: Context) {
  const clients = new Map<string, Link>();
  const keyOf = ({ connection, client }: Address) => `${connections.get(connection).id} ${client}`;

  function linkOf(address: Address): Link {
    const key = keyOf(address);
    const kept = clients.get(key);
    if (kept) return kept;
    if (clients.size >= MAX_CLIENTS) {
      throw new Refusal(
        'conflict',
        `${MAX_CLIENTS} clients have a database open. Close one, or reuse its name.`,
        'client',
      );
    }
    const { id } = connections.get(address.connection);
    const lifetime = connections.lifetime(id);
    const end = () => void link.close(lifetime.reason);
    const link = new Link({
      clock,
      open: () => connections.openDatabase(id, true),
      toWrite: 'Allow writes to run it (--write on the command line).',
      onDone() {
        lifetime.removeEventListener('abort', end);
        if (clients.get(key) === link) clients.delete(key);
        links.delete(link);
      },
    });
    lifetime.addEventListener('abort', end);
    clients.set(key, link);
    links.add(link);
    return link;
  }

  function run(input: ParsedInput<'database.read'>, write: boolean, signal: AbortSignal) {
    const { sql, seconds, limit } = input;
    const { id } = connections.get(input.connection);
    const link = linkOf(input);
    const running = write
      ? link.write(sql, { seconds, limit, signal })
      : link.read(sql, { seconds, limit, signal }, true);
    return history.record({ connectionId: id, sql, write, agent: null }, connections.lifetime(id), running);
  }

  function turnPage(address: Address, token: string, limit: number, signal: AbortSignal) {
    const link = clients.get(keyOf(address));
    if (!link) throw closedResult();
    return link.next(token, { limit, signal });
  }

  return {
    'database.schema': ({ connection }, { signal }) => {
      const link = linkOf({ connection, client: newId('schema') });
      return schemaOf(link, signal).finally(() => link.close());
    },
    'database.read': (input, { signal }) => run(input, false, signal),
    'database.write': (input, { signal }) => run(input, true, signal),
    'database.next': ({ next, limit, ...address }, { signal }) => turnPage(address, next, limit, signal),
    'database.export': async ({ next, ...input }, { signal }) => {
      const page = await (next
        ? turnPage(input, next, EXPORT_ROWS, signal)
        : run({ ...input, limit: queryLimits.pageRows }, false, signal));
      return { csv: toCsv(page, !next), next: page.next };
    },
    'database.status': (address) => ({ inTransaction: clients.get(keyOf(address))?.inTransaction ?? false }),
    'database.cancel': (address) => {
      clients.get(keyOf(address))?.cancel();
      return null;
    },
    'database.close': async (address) => {
      await clients.get(keyOf(address))?.close();
      return null;
    },
    'statement.list': ({ connection }) => history.list(connections.get(connection).id),
    'statement.clear': ({ connection }) => {
      history.forget(connections.get(connection).id);
      return null;
    },
  } satisfies Partial<Handlers>;
}
