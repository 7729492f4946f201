import { userInfo } from 'node:os';
import { Client, DatabaseError, type FieldDef, Query, type QueryResult, types } from 'pg';
import Cursor from 'pg-cursor';
import type { Cell, CellType, Rows } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import {
  BATCH,
  CONNECT_MS,
  charsOf,
  createKeeper,
  type Driver,
  exactFloat,
  exactInteger,
  ReadOnlyError,
} from './driver.ts';
import { type Server, withTls } from './server.ts';

const { builtins: oid } = types;
const asText = (text: string) => text;
const kind = (oids: number[], type: CellType, parse: (text: string) => Cell = asText) =>
  oids.map((id) => [id, { type, parse }] as const);
const KINDS = new Map([
  ...kind([oid.INT2, oid.INT4, oid.INT8, oid.OID], 'number', exactInteger),
  ...kind([oid.FLOAT4, oid.FLOAT8], 'number', exactFloat),
  ...kind([oid.NUMERIC], 'number'),
  ...kind([oid.BOOL], 'boolean', (text) => text === 't'),
  ...kind([oid.BYTEA], 'binary'),
  ...kind([oid.DATE, oid.TIME, oid.TIMETZ, oid.TIMESTAMP, oid.TIMESTAMPTZ], 'time'),
]);
const exactly = { rowMode: 'array', types: { getTypeParser: (id: number) => KINDS.get(id)?.parse ?? asText } } as const;

const FIRST_BATCH_ROWS = 8;
const CANCEL_REQUEST = 80877102;
const SYNTAX_ERROR = '42601';
const READ_ONLY_TRANSACTION = '25006';
/** The server's tags for statements that end the guard themselves, and for those whose whole effect it would undo. */
const LEAVES_GUARD = ['COMMIT', 'ROLLBACK', 'RELEASE'];
const SETS_STATE = ['BEGIN', 'START', 'SAVEPOINT', 'SET', 'RESET'];
const COUNTS_CHANGES = ['INSERT', 'UPDATE', 'DELETE', 'MERGE'];

const SCHEMA_SQL = `
SELECT n.nspname, c.relname, c.relkind IN ('v', 'm'), a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull,
  EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
  (SELECT min(k.confrelid::regclass::text) FROM pg_constraint k
    WHERE k.conrelid = c.oid AND k.contype = 'f' AND a.attnum = ANY (k.conkey))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
  AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND NOT pg_is_other_temp_schema(n.oid)
  AND has_column_privilege(c.oid, a.attnum, 'SELECT, INSERT, UPDATE')
ORDER BY n.nspname <> 'public', 1, 2, a.attnum`;

const headerOf = (fields: FieldDef[]): Omit<Rows, 'rows'> => ({
  columns: fields.map(({ name }) => name),
  types: fields.map(({ dataTypeID }) => KINDS.get(dataTypeID)?.type ?? 'text'),
});

/** pg-cursor has no handler for `COPY TO STDOUT`, and pg would throw outside any promise. */
class Portal extends Cursor<Cell[]> {
  copied = false;
  handleCopyData(): void {
    this.copied = true;
  }
  handleCopyInResponse(connection: { sendCopyFail(reason: string): void; sync(): void }): void {
    connection.sendCopyFail('there is no input to copy');
    connection.sync();
  }
}

const readFrom = (portal: Portal, count: number) =>
  new Promise<QueryResult<Cell[]>>((resolve, reject) =>
    portal.read(count, (error, rows, result) => (error ? reject(error) : resolve({ ...result, rows }))),
  );

async function login(server: Server, tls: boolean): Promise<Client> {
  const stream = await server.dial();
  // pg expects to connect a socket itself.
  const connected = Object.assign(stream, {
    setNoDelay() {},
    connect: () => process.nextTick(() => stream.emit('connect')),
  });
  const user = server.login.user ?? userInfo().username;
  const client = new Client({
    ...server.login,
    user,
    database: server.login.database ?? user,
    // A function, so that an empty one is not looked up in the environment.
    password: () => server.password,
    stream: () => connected,
    ssl: tls && { ...server.tls, ...(server.mode !== 'verify-full' && { checkServerIdentity: () => undefined }) },
    application_name: 'Crewdeck',
    connectionTimeoutMillis: CONNECT_MS,
  });
  client.on('error', () => stream.destroy());
  await client.connect().catch((error: unknown) => {
    stream.destroy();
    throw error;
  });
  return client;
}

export async function openPostgres(server: Server): Promise<Driver> {
  const client = await withTls(server, (tls) => login(server, tls));
  const { stream } = client.connection;
  const savepoint = `"${newId('crewdeck')}"`;
  /** The open transaction is the guard's own. */
  let onlyGuarded = false;
  const close = () => void stream.destroy();
  /** A failure is reported before the transaction's status is, so this waits a round trip. */
  const settled = () => client.query('').then(() => {}, close);

  /** The portal takes one statement only, and inside a transaction a procedure cannot commit. */
  function guard() {
    const status = client.getTransactionStatus();
    if (status === 'I') return { enter: 'BEGIN READ ONLY', leave: 'ROLLBACK' };
    // A failed transaction runs nothing but its own end.
    if (status === 'E') return { enter: '', leave: '' };
    return {
      enter: `SAVEPOINT ${savepoint}; SET LOCAL transaction_read_only = on`,
      leave: `ROLLBACK TO ${savepoint}; RELEASE ${savepoint}`,
    };
  }

  /** A read-only transaction may write to temporary tables. What the rollback undoes must not look as if it was done. */
  async function wouldWrite(command: string): Promise<boolean> {
    if (!['DO', 'CALL'].includes(command)) return COUNTS_CHANGES.includes(command);
    return (await client.query('SHOW transaction_read_only')).rows[0].transaction_read_only === 'off';
  }

  async function* read(sql: string): AsyncGenerator<Rows, void> {
    const { enter, leave } = guard();
    onlyGuarded = client.getTransactionStatus() === 'I';
    const portal = new Portal(sql, undefined, exactly);
    let command = '';
    try {
      await client.query(enter);
      client.query(portal);
      for (let count = FIRST_BATCH_ROWS; !command; ) {
        const result = await readFrom(portal, count);
        if (portal.copied) throw new Error('COPY TO STDOUT gives no rows. Use SELECT.');
        command = result.command ?? '';
        if (await wouldWrite(command)) throw new ReadOnlyError('cannot run this in a read-only transaction');
        yield { ...headerOf(result.fields), rows: result.rows };
        if (result.rows.length < count) break;
        const widest = Math.max(...result.rows.map(charsOf));
        count = Math.min(count * 8, BATCH.rows, Math.ceil(BATCH.chars / widest));
      }
    } catch (error) {
      // Its own words speak of a prepared statement, which the user never made.
      if (error instanceof DatabaseError && error.code === SYNTAX_ERROR && error.routine === 'exec_parse_message')
        throw new Error('This is more than one statement. Run one at a time.');
      throw error instanceof DatabaseError && error.code === READ_ONLY_TRANSACTION
        ? new ReadOnlyError(error.message)
        : error;
    } finally {
      portal.close(() => {});
      // Always a rollback: up to version 15, `RESET transaction_read_only` lifts the flag inside a statement.
      if (!LEAVES_GUARD.includes(command)) await client.query(leave).catch(close);
      onlyGuarded = false;
    }
    if (SETS_STATE.includes(command)) await client.query(sql).finally(settled);
  }

  return {
    read,
    async write(sql, limit) {
      const keeper = createKeeper(limit);
      let current: QueryResult | undefined;
      const begin = (result: QueryResult) => {
        if (result !== current) keeper.start(headerOf(result.fields));
        current = result;
      };
      const results = await new Promise<QueryResult[]>((resolve, reject) => {
        client
          .query(new Query<Cell[]>({ text: sql, ...exactly }))
          .on('row', (row, result) => {
            begin(result as QueryResult);
            keeper.add(row);
          })
          .on('end', (all) => resolve([all].flat()))
          .on('error', (error) => settled().then(() => reject(error)));
      });
      const last = results.findLast(({ fields }) => fields.length > 0);
      if (last) begin(last);
      for (const { command, rowCount } of results) if (COUNTS_CHANGES.includes(command)) keeper.count(rowCount ?? 0);
      return keeper.written;
    },
    async cancel() {
      const { processID, secretKey } = client as unknown as { processID: number; secretKey: number };
      const request = Buffer.alloc(16);
      for (const [index, value] of [16, CANCEL_REQUEST, processID, secretKey].entries())
        request.writeInt32BE(value, index * 4);
      const side = await server.dial();
      // The server hangs up once it has passed the request on.
      await new Promise((resolve) => side.on('error', resolve).on('close', resolve).resume().write(request));
    },
    close,
    get closed() {
      return stream.destroyed;
    },
    get inTransaction() {
      return !onlyGuarded && client.getTransactionStatus() !== 'I';
    },
    canRead: true,
    schemaSql: SCHEMA_SQL,
  };
}
