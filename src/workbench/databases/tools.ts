import {
  type Cell,
  connectionKindNames,
  describeTable,
  type Handlers,
  type QueryPage,
  Refusal,
} from '../../contract/index.ts';
import type { Access } from '../grants.ts';
import type { Context } from './index.ts';
import { Link, lostTransaction } from './link.ts';
import { schemaOf } from './schema.ts';

/** What one reply may take of a model's context. */
const REPLY_CHARS = 32_000;
const CELL_CHARS = 8000;

/** As many items from the start as fit in a reply, and at least one. */
function fitting<T>(items: T[]): T[] {
  let chars = 0;
  const end = items.findIndex((item, index) => {
    chars += JSON.stringify(item).length;
    return index > 0 && chars > REPLY_CHARS;
  });
  return end < 0 ? items : items.slice(0, end);
}

function replyOf({ columns, rows, truncated, affected, inTransaction }: QueryPage) {
  const most = Math.min(CELL_CHARS, Math.ceil((4 * REPLY_CHARS) / columns.length));
  const cut = (cell: Cell) =>
    typeof cell === 'string' && cell.length > most
      ? `${cell.slice(0, most).replace(/[\ud800-\udbff]$/, '')}… [cut from ${cell.length} characters]`
      : cell;
  const shown = fitting(rows.map((row) => row.map(cut)));
  const hasMore = truncated || shown.length < rows.length;
  return {
    columns,
    rows: shown,
    affected: affected ?? undefined,
    inTransaction: inTransaction || undefined,
    note: hasMore ? `These are the first ${shown.length} rows only. Narrow the query, or page with OFFSET.` : undefined,
  };
}

export function databaseTools({ clock, connections, directory, grants, history, links }: Context) {
  const own = new WeakMap<Access, Link>();
  /** The grants whose transaction was rolled back by a stop or a change, until their agent has been told. */
  const interrupted = new Set<string>();

  function linkOf(access: Access): Link {
    const kept = own.get(access);
    if (kept) return kept;
    const key = `${access.sessionId} ${access.connectionId}`;
    if (interrupted.delete(key)) throw lostTransaction();
    const link: Link = new Link({
      clock,
      open: () => connections.openDatabase(access.connectionId, access.write),
      toWrite: access.write ? 'Call again with write: true.' : 'Your access is read-only.',
      onDone: () => access.ended.aborted && links.delete(link),
    });
    own.set(access, link);
    links.add(link);
    access.ended.addEventListener('abort', () => {
      if (link.inTransaction) interrupted.add(key);
      void link.close(access.ended.reason);
    });
    return link;
  }

  return {
    db_schema: async ({ connection, table = '' }, { sessionId, signal }) => {
      const access = grants.use(sessionId, connection, 'database');
      const all = await schemaOf(linkOf(access), signal);
      const found = all.filter(({ schema, name }) => `${schema}.${name}`.toLowerCase().includes(table.toLowerCase()));
      const dialect = connectionKindNames[access.kind];
      const tables = fitting(found.map(describeTable));
      if (tables.length === found.length) return { dialect, tables };
      const names = fitting(found.map(({ schema, name }) => `${schema}.${name}`));
      return { dialect, tables: names, note: `${found.length} tables. Narrow them with \`table\` to see columns.` };
    },
    db_query: async ({ connection, sql, write: asked, limit, seconds }, { sessionId, signal }) => {
      const access = grants.use(sessionId, connection, 'database');
      const { connectionId, name } = access;
      const link = linkOf(access);
      const write = asked || !link.canRead;
      if (write && !access.write) {
        throw new Refusal('forbidden', `Your access to ${name} is read-only. Only the user can grant writes.`, 'write');
      }
      if (write) await access.permit('db_query', sql);
      access.ended.throwIfAborted();
      const bounds = { limit, seconds, signal };
      const entry = { connectionId, sql, write, agent: directory.get(sessionId).title };
      const running = write ? link.write(sql, bounds) : link.read(sql, bounds, false);
      return replyOf(await history.record(entry, connections.lifetime(connectionId), running));
    },
  } satisfies Partial<Handlers>;
}
