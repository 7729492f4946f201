import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Command } from 'commander';
import { type Call, describeTable, type QueryPage, queryLimits } from '../../contract/index.ts';
import { type Globals, onHub, textArgument, wholeNumber } from '../action.ts';
import { connect } from '../connection.ts';
import { formatTime, grid, note, printExactly, table } from '../output.ts';
import { dataDirOf } from '../paths.ts';
import { onSignal } from '../signals.ts';

const timeLimit = ['--seconds <n>', `the time limit (default: ${queryLimits.seconds})`, wholeNumber] as const;

/** Lends a live connection to one command. Ctrl-C cancels its statement. */
async function withLink<T>(
  call: Call,
  connection: string,
  work: (link: { connection: string; client: string }) => Promise<T>,
): Promise<T> {
  const link = { connection, client: randomUUID() };
  const close = () => call('database.close', link).catch(() => {});
  const restoreSignals = onSignal(close);
  try {
    return await work(link);
  } finally {
    restoreSignals();
    await close();
  }
}

function describePage({ columns, rows, affected }: QueryPage): string {
  if (columns.length === 0) return affected ? `${affected} ${affected === 1 ? 'row' : 'rows'} changed.` : 'Done.';
  return grid(
    columns,
    rows.map((row) => row.map((cell) => String(cell ?? 'NULL'))),
  );
}

async function exportCsv(this: Command, connection: string, text: string): Promise<void> {
  const options = this.optsWithGlobals<Globals & { seconds?: number }>();
  if (options.json) this.error('error: export prints CSV. For JSON, use `connection query`.');
  const { call } = connect(dataDirOf(options));
  const statement = { sql: await textArgument(text), seconds: options.seconds };
  await withLink(call, connection, async (link) => {
    let next: string | undefined;
    do {
      const part = await call('database.export', { ...link, ...statement, next });
      printExactly(part.csv);
      // An error on standard output means that its reader has seen enough.
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => {});
      next = part.next ?? undefined;
    } while (next && process.stdout.writable);
  });
}

export function addDatabaseCommands(connection: Command): void {
  connection
    .command('query <name> <sql>')
    .description('run SQL on a database, read-only unless --write; - reads it from standard input')
    .option('--write', 'allow changes, and several statements')
    .option('--limit <rows>', `the most rows to print (default: ${queryLimits.pageRows})`, wholeNumber)
    .option(...timeLimit)
    .action(
      onHub(async (call, options: { write?: boolean; limit?: number; seconds?: number }, name: string, sql: string) => {
        const statement = { sql: await textArgument(sql), limit: options.limit, seconds: options.seconds };
        const page = await withLink(call, name, (link) =>
          call(options.write ? 'database.write' : 'database.read', { ...link, ...statement }),
        );
        const { columns, types, rows, affected } = page;
        const truncated = page.truncated || page.next !== null;
        if (truncated) note(`These are the first ${rows.length} rows. \`connection export\` gives them all.`);
        if (page.inTransaction) note('The transaction was left open, and has been rolled back.');
        return [{ columns, rows, types, affected, truncated }, describePage(page)];
      }),
    );
  connection
    .command('export <name> <sql>')
    .description('print every row of a read-only statement as CSV')
    .option(...timeLimit)
    .action(exportCsv);
  connection
    .command('schema <name>')
    .description("list a database's tables and views with their columns")
    .action(
      onHub(async (call, _, name: string) => {
        const tables = await call('database.schema', { connection: name });
        return [tables, tables.map(describeTable).join('\n') || 'No tables.'];
      }),
    );
  connection
    .command('history <name>')
    .description('list the latest statements that you and your agents ran on a database')
    .option('--clear', 'forget them')
    .action(
      onHub(async (call, { clear }: { clear?: boolean }, name: string) => {
        if (clear) await call('statement.clear', { connection: name });
        const past = await call('statement.list', { connection: name });
        const rows = past.map(({ at, agent, write, error, sql }) => ({
          when: formatTime(at),
          by: agent ?? 'you',
          access: write ? 'write' : 'read',
          result: error ? 'failed' : 'ok',
          sql,
        }));
        return [past, table(rows, 'No statements.')];
      }),
    );
}
