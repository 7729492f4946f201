import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Cell, CellType, Rows } from '../../contract/index.ts';
import { BATCH, type Driver, exactFloat, exactInteger, PAGE_CHARS, ReadOnlyError } from './driver.ts';

export type Value = null | bigint | number | string | Buffer;

export type Request =
  | { type: 'open'; path: string; writable: boolean }
  | { type: 'read' | 'write'; sql: string; most: typeof BATCH }
  | { type: 'more'; most: typeof BATCH }
  | { type: 'finish' };

export interface Reply {
  columns: string[];
  rows: Value[][];
  done: boolean;
  affected: number;
  inTransaction: boolean;
  error?: { message: string; code?: string };
}

const SCHEMA_SQL = `
SELECT t.schema, t.name, t.type = 'view', c.name, c.type, NOT c."notnull" AND NOT c.pk, c.pk > 0,
  (SELECT min(k."table") FROM pragma_foreign_key_list(t.name, t.schema) k WHERE k."from" = c.name)
FROM pragma_table_list t JOIN pragma_table_xinfo(t.name, t.schema) c
WHERE t.type <> 'shadow' AND t.ncol > 0 AND t.name NOT LIKE 'sqlite\\_%' ESCAPE '\\' AND c.hidden <> 1
ORDER BY 1, 2, c.cid`;

function cellOf(value: Value): Cell {
  if (typeof value === 'bigint') return exactInteger(String(value));
  if (typeof value === 'number') return exactFloat(String(value));
  return Buffer.isBuffer(value) ? `\\x${value.toString('hex')}` : value;
}

/** In SQLite a value has a type and a column has none, so a column's is the one that its values share. */
function typeOf(values: (Value | undefined)[]): CellType {
  const present = values.filter((value) => value !== null);
  if (present.length === 0) return 'text';
  if (present.every((value) => typeof value === 'bigint' || typeof value === 'number')) return 'number';
  return present.every((value) => Buffer.isBuffer(value)) ? 'binary' : 'text';
}

const rowsOf = ({ columns, rows }: Reply): Rows => ({
  columns,
  types: columns.map((_, at) => typeOf(rows.map((row) => row[at]))),
  rows: rows.map((row) => row.map(cellOf)),
});

export async function openSqlite(path: string, writable: boolean, env: Record<string, string>): Promise<Driver> {
  const child = fork(fileURLToPath(new URL('./sqlite-worker.js', import.meta.url)), {
    env,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const gone = new AbortController();
  const close = () => {
    gone.abort();
    child.kill('SIGKILL');
  };
  child.on('exit', close).on('error', close);
  let inTransaction = false;

  async function ask(request: Request): Promise<Reply> {
    child.send(request);
    const [reply] = (await once(child, 'message', { signal: gone.signal }).catch(() => {
      throw new Error('The SQLite process has ended.');
    })) as [Reply];
    ({ inTransaction } = reply);
    if (!reply.error) return reply;
    const readOnly = request.type === 'read' && reply.error.code === 'SQLITE_READONLY';
    throw new (readOnly ? ReadOnlyError : Error)(reply.error.message);
  }

  await ask({ type: 'open', path, writable }).catch((error: unknown) => {
    close();
    throw error;
  });
  return {
    async *read(sql) {
      let reply = await ask({ type: 'read', sql, most: BATCH });
      try {
        yield rowsOf(reply);
        while (!reply.done) {
          reply = await ask({ type: 'more', most: BATCH });
          yield rowsOf(reply);
        }
      } finally {
        if (!reply.done) await ask({ type: 'finish' }).catch(close);
      }
    },
    async write(sql, limit) {
      const reply = await ask({ type: 'write', sql, most: { rows: limit + 1, chars: PAGE_CHARS } });
      const kept = rowsOf({ ...reply, rows: reply.rows.slice(0, limit) });
      return { ...kept, affected: reply.affected, truncated: !reply.done };
    },
    cancel: async () => close(),
    close,
    get closed() {
      return gone.signal.aborted;
    },
    get inTransaction() {
      return inTransaction;
    },
    canRead: true,
    schemaSql: SCHEMA_SQL,
  };
}
