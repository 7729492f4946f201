import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { DATABASE_PASSWORD, startMariadb, startPostgres } from '../../../tests/support/databases.ts';
import { openDeck } from '../../../tests/support/deck.ts';
import { startSshd } from '../../../tests/support/sshd.ts';

const servers = {};
beforeAll(async () => {
  [servers.postgres, servers.mysql] = await Promise.all([startPostgres({ tls: true }), startMariadb({ tls: true })]);
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

let databases = 0;

/** A hub with the connection `db` to a new database, whose table `items` holds two rows. */
async function open(kind, options = {}) {
  const deck = await openDeck(options);
  const { call } = deck;
  const as = (client, connection = 'db') => ({
    read: (sql, more = {}) => call('database.read', { connection, client, sql, ...more }),
    write: (sql, more = {}) => call('database.write', { connection, client, sql, ...more }),
    next: (next, limit) => call('database.next', { connection, client, next, limit }),
    cancel: () => call('database.cancel', { connection, client }),
  });
  let url = `sqlite:${deck.world.path('shop.db')}`;
  if (kind === 'sqlite') deck.world.write({ 'shop.db': '' });
  else {
    await call('connection.add', { name: 'admin', url: servers[kind].url });
    await as('setup', 'admin').write(`CREATE DATABASE db${++databases}`);
    url = servers[kind].url.replace(/\w+$/, `db${databases}`);
  }
  await call('connection.add', { name: 'db', url });
  const other = as('other');
  await other.write("CREATE TABLE items (id int PRIMARY KEY, name text); INSERT INTO items VALUES (1, 'a;'), (2, 'b')");
  const lastCall = async (id) => (await deck.items(id)).findLast(({ type }) => type === 'tool');
  return {
    ...deck,
    url,
    as,
    ...as('panel'),
    other,
    count: async () => (await other.read('SELECT count(*) FROM items')).rows[0][0],
    async granted(write, settings = {}) {
      const sessionId = await deck.agent(settings);
      await call('connection.grant', { connection: 'db', sessionId, write });
      return sessionId;
    },
    /** Runs a tool as an agent, allowing what it asks if `allow`. Gives its result, or its refusal as text. */
    async tool(id, input, { name = 'db_query', allow = false } = {}) {
      const turn = deck.turn(id, [{ call: name, input: { connection: 'db', ...input } }]);
      if (allow) await call('approval.allow', { id: (await deck.nextApproval(id)).id, always: 'session' });
      await turn;
      const { output } = await lastCall(id);
      return output.startsWith('{') ? JSON.parse(output) : output;
    },
    lastCall,
  };
}

const WRITES = ['DELETE FROM items', 'COMMIT; DELETE FROM items', 'DROP TABLE items', 'CREATE TABLE made (a int)'];
const ENGINES = {
  postgres: {
    setup: `CREATE PROCEDURE wipe() LANGUAGE plpgsql AS $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; DELETE FROM items; END $$;
      CREATE SEQUENCE counter`,
    writes: [
      'WITH gone AS (DELETE FROM items RETURNING *) SELECT * FROM gone',
      'EXPLAIN ANALYZE DELETE FROM items',
      'SELECT * INTO made FROM items',
      'TRUNCATE items',
      "SELECT nextval('counter')",
      'CALL wipe()',
      'DO $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; DELETE FROM items; END $$',
      "DO $$ BEGIN PERFORM set_config('transaction_read_only', 'off', true); DELETE FROM items; END $$",
      'DO $$ BEGIN RESET transaction_read_only; DELETE FROM items; END $$',
      'COPY items FROM STDIN',
    ],
    lifts: [
      'SET TRANSACTION READ WRITE',
      'SET default_transaction_read_only = off',
      'SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE',
      "SELECT set_config('default_transaction_read_only', 'off', false)",
      'BEGIN READ WRITE',
      'RESET transaction_read_only',
      'COMMIT AND CHAIN',
      'COMMIT',
    ],
    values: `9223372036854775807::int8, 0.10000000000000000001::numeric, 1.5::float8, DATE '2027-01-31',
      TIMESTAMP '2027-03-28 02:30:00.123456', '\\x00ff'::bytea`,
    many: 'SELECT generate_series(1, 10000000)',
    slow: 'SELECT pg_sleep(600)',
    running: "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query = 'SELECT pg_sleep(600)'",
    setting: ["SET app.note = 'mine'", "SELECT current_setting('app.note', true)", 'mine', null],
  },
  mysql: {
    setup: `CREATE PROCEDURE wipe() BEGIN COMMIT; SET SESSION TRANSACTION READ WRITE; DELETE FROM items; COMMIT; END;
      CREATE TABLE plain (a int) ENGINE = MyISAM; CREATE SEQUENCE counter`,
    writes: [
      'SET STATEMENT tx_read_only = 0 FOR DELETE FROM items',
      'SET STATEMENT tx_read_only = 0 FOR DROP TABLE items',
      'SET STATEMENT tx_read_only = 0 FOR INSERT INTO plain VALUES (1)',
      'SET SESSION tx_read_only = 0; INSERT INTO plain VALUES (1)',
      'SET @@tx_read_only = 0; INSERT INTO plain VALUES (1)',
      'ROLLBACK; START TRANSACTION READ WRITE; DELETE FROM items; COMMIT',
      'SET autocommit = 0; SET autocommit = 1; DELETE FROM items',
      'BEGIN NOT ATOMIC DECLARE CONTINUE HANDLER FOR 1399 DO 0; COMMIT; SET tx_read_only = 0; DELETE FROM items; END',
      "EXECUTE IMMEDIATE 'TRUNCATE items'",
      'CALL wipe()',
      'SELECT NEXTVAL(counter)',
      'LOCK TABLES items WRITE',
      'CREATE USER intruder',
      "SET PASSWORD = PASSWORD('changed')",
    ],
    lifts: ['SET SESSION TRANSACTION READ WRITE', 'SET tx_read_only = 0'],
    values: `9223372036854775807, 0.10000000000000000001, 1.5e0, DATE '2027-01-31',
      TIMESTAMP '2027-03-28 02:30:00.123456', x'00ff'`,
    many: 'SELECT seq FROM seq_1_to_10000000',
    slow: 'SELECT SLEEP(600)',
    running: "SELECT count(*) FROM information_schema.processlist WHERE info = 'SELECT SLEEP(600)'",
    setting: ["SET @note = 'mine'", 'SELECT CAST(@note AS char)', 'mine', null],
  },
  sqlite: {
    setup: 'CREATE TRIGGER keep BEFORE UPDATE ON items BEGIN SELECT 1; SELECT 2; END; -- done; really',
    writes: [
      'WITH one AS (SELECT 1) DELETE FROM items RETURNING *',
      'PRAGMA user_version = 7',
      'PRAGMA journal_mode = WAL',
      'VACUUM',
      'BEGIN IMMEDIATE',
    ],
    lifts: ['PRAGMA query_only = OFF', 'PRAGMA writable_schema = ON'],
    values: "9223372036854775807, '0.10000000000000000001', 1.5, '2027-01-31', '2027-03-28 02:30:00.123456', x'00ff'",
    many: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 10000000',
    slow: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n',
    setting: ['PRAGMA busy_timeout = 7', 'PRAGMA busy_timeout', 7, 5000],
  },
};

describe.each(Object.entries(ENGINES))('%s', (kind, engine) => {
  test('no statement of a read changes anything, whatever came before it', async () => {
    const db = await open(kind);
    await db.other.write(engine.setup);
    const before = await db.call('database.schema', { connection: 'db' });
    const expectRefused = async () => {
      for (const sql of [...WRITES, ...engine.writes])
        await expect(db.read(sql), sql).rejects.toThrow(/read.?only|more than one|transaction/i);
    };
    await expectRefused();
    for (const sql of engine.lifts) {
      await db.read(sql);
      await expect(db.read('DELETE FROM items'), sql).rejects.toThrow(/read-?only.*Allow writes/);
    }
    await db.write('BEGIN');
    await expectRefused();
    await db.write('COMMIT');
    expect(await db.count()).toBe(2);
    expect(await db.call('database.schema', { connection: 'db' })).toEqual(before);
    expect(await db.write('BEGIN; DELETE FROM items WHERE id = 1; COMMIT')).toMatchObject({
      affected: 1,
      inTransaction: false,
    });
    expect(await db.count()).toBe(1);
  });

  test('values come back exact, in pages of a result that is never held whole', async () => {
    const db = await open(kind);
    const exact = ['9223372036854775807', '0.10000000000000000001', 1.5, '2027-01-31', '2027-03-28 02:30:00.123456'];
    const sql = `SELECT ${engine.values}, NULL, '', 7 AS a, 'é😀' AS a`;
    for (const run of [db.read, db.write]) {
      const { rows, columns } = await run(sql);
      expect(rows).toEqual([[...exact, '\\x00ff', null, '', 7, 'é😀']]);
      expect(columns.slice(-2)).toEqual(['a', 'a']);
    }
    expect(await db.read('SELECT * FROM items WHERE id = 9')).toMatchObject({ columns: ['id', 'name'], rows: [] });
    expect(await db.read('SELECT * FROM items', { limit: 2 })).toMatchObject({ next: null });
    expect(await db.write('SELECT id FROM items', { limit: 1 })).toMatchObject({ rows: [[1]], truncated: true });

    const first = await db.read(engine.many, { limit: 3 });
    expect(first.inTransaction).toBe(false);
    const second = await db.next(first.next, 5000);
    expect([...first.rows, ...second.rows].flat()).toEqual(Array.from({ length: 5003 }, (_, at) => at + 1));
    await expect(db.next(first.next)).rejects.toThrow('This result is closed');
    expect((await db.read('SELECT 1')).rows).toEqual([[1]]);
    await expect(db.next(second.next)).rejects.toThrow('This result is closed');

    const odd = "SELECT 9223372036854775807 AS n, -1 AS m, '=1+1' AS \"=f\", '007' AS z, NULL AS x, '' AS e";
    expect(await db.call('database.export', { connection: 'db', client: 'export', sql: odd })).toEqual({
      csv: `"n","m","'=f","z","x","e"\r\n9223372036854775807,-1,"'=1+1","'007",,""\r\n`,
      next: null,
    });
  });

  test("a session's transaction, temporary table and setting last for it, and show in no other", async () => {
    const db = await open(kind);
    const [writer, reader] = [await db.granted(true), await db.granted(false)];
    const [set, get, changed, usual] = engine.setting;
    await db.tool(reader, { sql: set });
    expect((await db.tool(reader, { sql: get })).rows).toEqual([[changed]]);
    expect((await db.tool(writer, { sql: get })).rows).toEqual([[usual]]);

    const temporary = 'CREATE TEMPORARY TABLE scratch (a int); INSERT INTO scratch VALUES (5)';
    await db.tool(writer, { sql: temporary, write: true }, { allow: true });
    expect((await db.tool(writer, { sql: 'SELECT a FROM scratch' })).rows).toEqual([[5]]);
    expect(await db.tool(reader, { sql: 'SELECT a FROM scratch' })).toMatch(/scratch/);

    const opened = await db.tool(writer, { sql: "BEGIN; INSERT INTO items VALUES (3, 'c')", write: true });
    expect(opened).toMatchObject({ affected: 1, inTransaction: true });
    const count = { sql: 'SELECT count(*) FROM items' };
    expect(await db.tool(writer, count)).toMatchObject({ rows: [[3]], inTransaction: true });
    expect((await db.tool(reader, count)).rows).toEqual([[2]]);
    expect(await db.tool(reader, { sql: 'DELETE FROM items' })).toMatch(/Your access is read-only/);

    await db.call('session.stop', { id: writer });
    expect(await db.tool(writer, { sql: 'DELETE FROM items', write: true })).toMatch(/rolled its transaction back/);
    expect((await db.tool(writer, count)).rows).toEqual([[2]]);

    await db.other.write('CREATE TABLE parts (item int NOT NULL, FOREIGN KEY (item) REFERENCES items (id))');
    const { tables } = await db.tool(reader, { table: 'PART' }, { name: 'db_schema' });
    expect(tables).toEqual([expect.stringMatching(/\.parts \(item int\S* not null references items\)$/i)]);
  });

  test('a statement ends at a cancel, at its time limit and at a revoke', async () => {
    const clock = fakeClock();
    const db = await open(kind, { clock });
    const running = async (count) =>
      engine.running && (await expect.poll(async () => (await db.other.read(engine.running)).rows).toEqual([[count]]));
    /** Nothing tells when a statement has begun, so `end` is repeated until it has an effect. */
    async function endedBy(end, call) {
      let message = '';
      call.catch((error) => (message = error.message));
      await running(1);
      await expect.poll(() => Promise.resolve(end()).then(() => message), { timeout: 30_000 }).not.toBe('');
      await running(0);
      return message;
    }
    await db.read('SELECT 1');
    expect(await endedBy(db.cancel, db.read(engine.slow))).toMatch(/^The statement was cancelled\./);
    await db.read('SELECT 1');
    const timed = db.read(engine.slow, { seconds: 1 });
    expect(await endedBy(() => clock.advance(500), timed)).toMatch(/time limit of 1 s/);

    const id = await db.granted(false);
    const call = db.tool(id, { sql: engine.slow });
    await db.until(() => db.transcript(id).items.some(({ type }) => type === 'tool'));
    await running(1);
    await db.call('connection.revoke', { connection: 'db', sessionId: id });
    expect(await call).toMatch(/revoked your access|no connection "db"/);
    await running(0);
  });
});

test('a write takes a grant and the gate, and is in the history', async () => {
  const db = await open('sqlite');
  const wipe = { sql: 'DELETE FROM items', write: true };
  const stranger = await db.agent();
  const hidden = await db.tool(stranger, wipe);
  expect(hidden).toBe((await db.tool(stranger, { ...wipe, connection: 'xx' })).replace('xx', 'db'));
  expect(await db.tool(await db.granted(false), wipe)).toMatch(/read-only. Only the user/);
  expect(await db.tool(await db.granted(true, { mode: 'chat' }), wipe)).toMatch(/chat mode/);

  const id = await db.granted(true, { approval: 'instant', title: 'Tidy' });
  const denied = db.tool(id, wipe);
  const approval = await db.nextApproval(id);
  expect(approval.request.action).toMatchObject({ name: 'db', text: wipe.sql });
  await db.call('approval.deny', { id: approval.id, reason: 'not now' });
  expect(await denied).toMatch(/not now/);
  expect(await db.count()).toBe(2);
  expect(await db.tool(id, wipe, { allow: true })).toMatchObject({ affected: 2 });
  const [latest] = await db.call('statement.list', { connection: 'db' });
  expect(latest).toMatchObject({ ...wipe, agent: 'Tidy', error: null });

  const wide = await db.tool(id, { sql: "SELECT printf('%.100000c', 'x') FROM pragma_function_list" });
  expect(JSON.stringify(wide).length).toBeLessThan(40_000);
  expect(wide).toMatchObject({ note: expect.stringMatching(/first 3 rows/) });
  expect(wide.rows[0][0]).toMatch(/cut from 100000/);
});

test('an idle result lets go of its locks, and an idle transaction is rolled back and reported', async () => {
  const clock = fakeClock();
  const db = await open('postgres', { clock });
  const { next } = await db.read('SELECT generate_series(1, 100000) FROM items', { limit: 1 });
  clock.advance(61_000);
  await db.other.write('ALTER TABLE items ADD note text');
  await expect(db.next(next)).rejects.toThrow('This result is closed');

  await db.write('BEGIN; DELETE FROM items');
  await expect(db.read('SELECT nothing')).rejects.toThrow('does not exist');
  await expect(db.read('COPY (SELECT 1) TO STDOUT')).rejects.toThrow('Use SELECT');
  await db.read('SAVEPOINT mine');
  await expect(db.write('SELECT 1 / 0')).rejects.toThrow('division by zero');
  await db.read('ROLLBACK TO mine');
  expect(await db.read('SELECT count(*) FROM items')).toMatchObject({ rows: [[0]], inTransaction: true });
  clock.advance(16 * 60_000);
  await expect(db.write('DELETE FROM items')).rejects.toThrow('rolled its transaction back');
  expect((await db.read('SELECT count(*) FROM items')).rows).toEqual([[2]]);
});

test("a SQLite connection reaches one file, and never the hub's", async () => {
  const db = await open('sqlite');
  const [own, copy] = [join(db.world.dataDir, 'crewdeck.db'), db.world.path('copy.db')];
  expect(existsSync(own)).toBe(true);
  for (const sql of [`ATTACH '${own}' AS hub`, `/* */ VACUUM INTO '${copy}'`]) {
    await expect(db.read(sql)).rejects.toThrow(/other files|readonly/);
    await expect(db.write(`SELECT 1;; ${sql}`)).rejects.toThrow('other files');
  }
  expect(existsSync(copy)).toBe(false);
  symlinkSync(own, db.world.path('link.db'));
  writeFileSync(db.world.path('text.db'), 'not a database '.repeat(20));
  const problems = { 'link.db': 'own data folder', 'none.db': 'does not exist', 'text.db': 'not a database' };
  for (const [name, problem] of Object.entries(problems)) {
    await db.call('connection.add', { name, url: `sqlite:${db.world.path(name)}` });
    await expect(db.as('panel', name).read('SELECT 1')).rejects.toThrow(problem);
  }
});

test("a MySQL server gets none of the hub's files", async () => {
  const db = await open('mysql');
  db.world.write({ 'rows.txt': '3\tc\n' });
  const load = `LOAD DATA LOCAL INFILE '${db.world.path('rows.txt')}' INTO TABLE items`;
  await expect(db.write(load)).rejects.toThrow(/not allowed|disabled/);
  expect(await db.count()).toBe(2);
});

test.each([
  ['postgres', "CREATE ROLE agent LOGIN PASSWORD 'x'; GRANT pg_read_all_data TO agent", 'COPY items TO'],
  ['mysql', "CREATE USER agent IDENTIFIED BY 'x'; GRANT SELECT ON * TO agent", 'SELECT * FROM items INTO OUTFILE'],
])("only a restricted user keeps a read from writing the %s server's files", async (kind, createUser, copyTo) => {
  const db = await open(kind);
  const [file, refused] = ['copied', 'refused'].map((name) => join(servers[kind].folder, name));
  await db.read(`${copyTo} '${file}'`);
  await db.write(createUser);
  await db.call('connection.update', { connection: 'db', url: db.url.replace(/app:.*@/, 'agent:x@') });
  await expect(db.read(`${copyTo} '${refused}'`)).rejects.toThrow(/denied|superuser/);
  expect([file, refused].map(existsSync)).toEqual([true, false]);
  expect(await db.count()).toBe(2);
});

test.each(['postgres', 'mysql'])('%s is reached with TLS, and through SSH', async (kind) => {
  const db = await open(kind);
  const sshd = await startSshd();
  onTestFinished(sshd.close);
  await sshd.register(db.call, db.world.home);
  const cipher = {
    postgres: 'SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
    mysql: "SHOW STATUS LIKE 'Ssl_cipher'",
  };
  async function cipherWith(url, via = null) {
    await db.call('connection.update', { connection: 'db', url, via });
    return (await db.read(cipher[kind])).rows[0].at(-1) ?? '';
  }
  const trusted = `?sslmode=verify-full&sslrootcert=${servers[kind].certificate}`;
  expect(await cipherWith(db.url)).toMatch(/TLS/);
  expect(await cipherWith(`${db.url}?ssl-mode=DISABLED`)).toBe('');
  expect(await cipherWith(db.url + trusted)).toMatch(/TLS/);
  await expect(cipherWith(`${db.url}?sslmode=verify-full`)).rejects.toThrow(/self-signed.*sslrootcert/);
  await expect(cipherWith(db.url.replace('127.0.0.1', 'localhost') + trusted)).rejects.toThrow(/does not match/);
  await expect(cipherWith(`${db.url}?sslmod=require`)).rejects.toThrow('no option "sslmod"');
  await expect(cipherWith(db.url.replace('word-7', 'wrong'))).rejects.toThrow(/Cannot connect to db.*password/);

  for (const options of [trusted, '?sslmode=disable']) {
    await cipherWith(db.url + options, 'box');
    expect(sshd.links()).toBe(1);
    expect((await db.read(ENGINES[kind].many)).rows).toHaveLength(1000);
    expect((await db.read('SELECT 1')).rows).toEqual([[1]]);
    await expect(db.read(ENGINES[kind].slow, { seconds: 1 })).rejects.toThrow(/time limit of 1 s\.$/);
    await db.write('BEGIN; DELETE FROM items');
    sshd.drop();
    await expect(db.write('COMMIT')).rejects.toThrow(/connection has closed/);
    expect(await db.count()).toBe(2);
  }
  expect(readFileSync(join(db.world.dataDir, 'crewdeck.db-wal')).includes(DATABASE_PASSWORD)).toBe(false);
});
