// One SQLite connection, in a process of its own: a statement cannot be interrupted, but a process can be killed.
// Plain JavaScript, so that Node runs it from the source as from the bundle.
import Database from 'better-sqlite3';

/** @typedef {import('./sqlite.ts').Request} Request */
/** @typedef {import('./sqlite.ts').Reply} Reply */

/** Semicolons, and what may hide one. */
const TOKENS = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|;|$/g;

/** @type {Database.Database} */
let db;
/** @type {{ columns: string[], rows: IterableIterator<unknown> } | undefined} */
let open;

/**
 * Compiles each statement once the one before it has run. The body of a trigger holds semicolons too.
 * @param {string} script
 */
function* statementsOf(script) {
  let start = 0;
  for (const { 0: token, index } of script.matchAll(TOKENS)) {
    if (token !== ';' && token !== '') continue;
    const sql = script.slice(start, index);
    try {
      if (/\S/.test(sql.replace(TOKENS, (other) => (/^[-/]/.test(other) ? '' : other)))) yield db.prepare(sql);
      start = index + 1;
    } catch (error) {
      if (token === '' || /** @type {Error} */ (error).message !== 'incomplete input') throw error;
    }
  }
}

/**
 * A connection is to one file. better-sqlite3 has no authorizer, so this looks at the program that SQLite compiled.
 * @param {Database.Statement} statement
 */
function assertStaysInFile({ reader, source }) {
  if (reader) return;
  const program = /** @type {{ opcode: string, p2: bigint, p4: unknown }[]} */ (db.prepare(`EXPLAIN ${source}`).all());
  const leaves = program.some(
    ({ opcode, p2, p4 }) => (opcode === 'Function' && p4 === 'sqlite_attach(3)') || (opcode === 'Vacuum' && p2),
  );
  if (leaves) throw new Error('ATTACH and VACUUM INTO reach other files. Add a connection for each file.');
}

/** @param {Database.Statement} statement */
function start(statement) {
  assertStaysInFile(statement);
  if (!statement.reader) return statement.run().changes;
  open = { columns: statement.columns().map(({ name }) => name), rows: statement.raw().iterate() };
  return 0;
}

/** @param {{ rows: number, chars: number }} most */
function take(most) {
  const rows = [];
  let done = !open;
  for (let chars = 0; open && !done && rows.length < most.rows && chars < most.chars; ) {
    const next = open.rows.next();
    done = !!next.done;
    if (done) break;
    const row = /** @type {import('./sqlite.ts').Value[]} */ (next.value);
    for (const value of row) chars += typeof value === 'string' || Buffer.isBuffer(value) ? value.length + 8 : 8;
    rows.push(row);
  }
  return { columns: open?.columns ?? [], rows, done };
}

function finish() {
  open?.rows.return?.();
  open = undefined;
}

/** @param {Request} request */
function handle(request) {
  if (request.type === 'more') return take(request.most);
  finish();
  if (request.type === 'open') {
    db = new Database(request.path, { readonly: !request.writable, fileMustExist: true }).defaultSafeIntegers();
    db.pragma('schema_version');
  }
  if (request.type === 'read') {
    db.pragma('query_only = ON');
    const statement = db.prepare(request.sql);
    // `query_only` misses a checkpoint and a change of journal; SQLite's verdict on the compiled statement does not.
    if (!statement.readonly)
      throw Object.assign(new Error('attempt to write a readonly database'), { code: 'SQLITE_READONLY' });
    start(statement);
    return take(request.most);
  }
  if (request.type !== 'write') return {};
  db.pragma('query_only = OFF');
  let affected = 0;
  let last = take(request.most);
  for (const statement of statementsOf(request.sql)) {
    affected += start(statement);
    if (!open) continue;
    last = take(request.most);
    // A statement with RETURNING commits at its end, where a deferred constraint may yet fail it.
    if (!statement.readonly) {
      affected += last.rows.length;
      for (const _ of open.rows) affected++;
    }
    finish();
  }
  return { ...last, affected };
}

process.on('message', (/** @type {Request} */ request) => {
  /** @type {Partial<Reply>} */
  let reply;
  try {
    reply = handle(request);
  } catch (error) {
    finish();
    const { message, code } = /** @type {Error & { code?: string }} */ (error);
    reply = { error: { message, code } };
  }
  process.send?.({ ...reply, inTransaction: db?.inTransaction ?? false });
});
