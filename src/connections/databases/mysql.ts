import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import mysql, { type Connection, type FieldPacket, type ResultSetHeader } from 'mysql2';
import type { Cell, CellType, Rows } from '../../contract/index.ts';
import {
  BATCH,
  CONNECT_MS,
  charsOf,
  createKeeper,
  type Driver,
  exactFloat,
  exactInteger,
  noRows,
  ReadOnlyError,
} from './driver.ts';
import { type Server, withTls } from './server.ts';

const { Types: T } = mysql;
const INTEGERS = [T.TINY, T.SHORT, T.INT24, T.LONG, T.LONGLONG, T.YEAR];
const TIMES = [T.DATE, T.NEWDATE, T.TIME, T.DATETIME, T.TIMESTAMP];
const BINARY_CHARSET = 63;
const IN_TRANSACTION = 1;
/** "Cannot execute statement in a READ ONLY transaction", and the refusal to end an XA transaction. */
const READ_ONLY_ERRORS = [1792, 1399];

const SCHEMA_SQL = `
SELECT c.table_schema, c.table_name, t.table_type = 'VIEW', c.column_name, c.column_type, c.is_nullable = 'YES',
  c.column_key = 'PRI', k.target
FROM information_schema.columns c
JOIN information_schema.tables t ON t.table_schema = c.table_schema AND t.table_name = c.table_name
LEFT JOIN (
  SELECT table_schema AS s, table_name AS t, column_name AS c, MIN(referenced_table_name) AS target
  FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL GROUP BY 1, 2, 3
) k ON k.s = c.table_schema AND k.t = c.table_name AND k.c = c.column_name
WHERE c.table_schema = DATABASE()
  OR DATABASE() IS NULL AND c.table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
ORDER BY 1, 2, c.ordinal_position`;

function kindOf({ columnType = 0, characterSet }: FieldPacket): [CellType, (bytes: Buffer) => Cell] {
  if (INTEGERS.includes(columnType)) return ['number', (bytes) => exactInteger(bytes.toString())];
  if ([T.FLOAT, T.DOUBLE].includes(columnType)) return ['number', (bytes) => exactFloat(bytes.toString())];
  if ([T.DECIMAL, T.NEWDECIMAL].includes(columnType)) return ['number', String];
  if (TIMES.includes(columnType)) return ['time', String];
  const isText = characterSet !== BINARY_CHARSET || columnType === T.JSON;
  return isText ? ['text', String] : ['binary', (bytes) => `\\x${bytes.toString('hex')}`];
}

async function login(server: Server, tls: boolean): Promise<Connection> {
  const stream = await server.dial();
  const connection = mysql.createConnection({
    ...server.login,
    password: server.password,
    // mysql2 names no host to TLS where that is an address, and TLS then checks the certificate against this one.
    stream: Object.assign(stream, { _host: server.login.host }),
    ssl: tls ? { ...server.tls, verifyIdentity: server.mode === 'verify-full' } : undefined,
    charset: 'utf8mb4',
    multipleStatements: true,
    flags: ['-LOCAL_FILES'],
    connectTimeout: CONNECT_MS,
  });
  connection.on('error', () => stream.destroy());
  await once(connection, 'connect').catch((error: unknown) => {
    stream.destroy();
    throw error;
  });
  return connection;
}

export async function openMysql(server: Server): Promise<Driver> {
  const open = () => withTls(server, (tls) => login(server, tls));
  const connection = await open();
  const lost = new AbortController();
  connection.on('error', (error) => lost.abort(error));
  let status = 0;
  /** As the last write left it: the transaction that guards a read does not count. */
  let inTransaction = false;

  function close(): void {
    lost.abort(new Error('The connection was closed.'));
    connection.destroy();
    (connection as unknown as { stream: { destroy(): void } }).stream.destroy();
  }

  /** Settles when the server has finished. mysql2 tells a streamed query nothing of a lost connection. */
  function run(sql: string, sink?: Omit<ReturnType<typeof createKeeper>, 'written'>): Promise<void> {
    return new Promise((resolve, reject) => {
      lost.signal.throwIfAborted();
      const abandon = () => reject(lost.signal.reason);
      lost.signal.addEventListener('abort', abandon);
      let kinds: ReturnType<typeof kindOf>[] = [];
      connection
        .query({ sql, rowsAsArray: true, typeCast: false })
        .on('fields', (fields: FieldPacket[] | undefined) => {
          if (!fields) return;
          kinds = fields.map(kindOf);
          sink?.start({ columns: fields.map(({ name }) => name), types: kinds.map(([type]) => type) });
        })
        .on('result', (result: ResultSetHeader | (Buffer | null)[]) => {
          if (Array.isArray(result))
            return sink?.add(kinds.map(([, parse], at) => (result[at] ? parse(result[at]) : null)));
          status = result.serverStatus;
          sink?.count(result.affectedRows);
        })
        .on('error', reject)
        .on('end', () => {
          lost.signal.removeEventListener('abort', abandon);
          resolve();
        });
    });
  }

  async function cancel(): Promise<void> {
    const side = (await open()).promise();
    await side.query(`KILL QUERY ${connection.threadId}`).finally(() => side.end());
  }

  /** The socket is paused while a batch waits for its reader. */
  async function* stream(sql: string): AsyncGenerator<Rows, void> {
    let batch = noRows();
    let chars = 0;
    let results = 0;
    let state = 'running' as 'running' | 'abandoned' | 'ended';
    let wake = () => {};
    const finished = run(sql, {
      start(header) {
        if (++results === 1) batch = { ...header, rows: [] };
      },
      add(row) {
        if (results > 1 || state === 'abandoned') return;
        chars += charsOf(row);
        if (batch.rows.push(row) < BATCH.rows && chars < BATCH.chars) return;
        connection.pause();
        wake();
      },
      count() {},
    }).finally(() => {
      state = 'ended';
    });
    const ended = finished.catch(() => {}).then(() => wake());
    try {
      while (state === 'running') {
        await new Promise<void>((resolve) => {
          wake = resolve;
          connection.resume();
        });
        if (state !== 'running') break;
        const full = batch;
        [batch, chars] = [{ ...batch, rows: [] }, 0];
        yield full;
      }
      await finished;
      if (results > 1) throw new Error('This gives several results. Run one statement at a time.');
      yield batch;
    } finally {
      if (state === 'running') {
        state = 'abandoned';
        await cancel().catch(close);
        connection.resume();
        await ended;
      }
    }
  }

  // A result that waits for its reader must outlast the server's patience, which is a minute by default.
  await run('SET SESSION net_write_timeout = 600');

  return {
    /**
     * A plain read-only transaction is not enough: COMMIT ends it, and so does any DDL. An XA transaction can be ended
     * only by its name, which the statement does not know.
     */
    async *read(sql) {
      const name = `'${randomUUID()}'`;
      await run(`SET TRANSACTION READ ONLY; XA START ${name}`);
      try {
        yield* stream(sql);
      } catch (error) {
        const { errno = 0 } = error as { errno?: number };
        throw READ_ONLY_ERRORS.includes(errno)
          ? new ReadOnlyError('cannot run this in a read-only transaction')
          : error;
      } finally {
        await run(`XA END ${name}; XA ROLLBACK ${name}`).catch(close);
      }
    },
    async write(sql, limit) {
      const keeper = createKeeper(limit);
      // Neither an error nor a result set says whether a transaction is open.
      await run(sql, keeper).finally(async () => {
        await run('DO 0').catch(close);
        inTransaction = (status & IN_TRANSACTION) !== 0;
      });
      return keeper.written;
    },
    cancel,
    close,
    get closed() {
      return lost.signal.aborted;
    },
    get inTransaction() {
      return inTransaction;
    },
    get canRead() {
      return !inTransaction;
    },
    schemaSql: SCHEMA_SQL,
  };
}
