import { startMariadb, startPostgres } from '../tests/support/databases.ts';
import type { World } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { median, pss, type Row, timed } from './measure.ts';

const ROWS = 10_000_000;
const SAMPLE_EVERY = 20;

const NUMBERS = {
  PostgreSQL: (count: number) => `SELECT i, 'row ' || i FROM (SELECT generate_series(1, ${count}) i) n`,
  MariaDB: (count: number) => `SELECT seq, CONCAT('row ', seq) FROM seq_1_to_${count}`,
  SQLite: (count: number) =>
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count}) SELECT i, 'row ' || i FROM n`,
};

/** Ten million rows, against a tenth of that: the hub's memory must not follow the size of a result. */
export async function databases(world: World): Promise<Row[]> {
  const [postgres, mariadb] = await Promise.all([startPostgres(), startMariadb()]);
  world.write({ 'bench.db': '' });
  const urls = { PostgreSQL: postgres.url, MariaDB: mariadb.url, SQLite: `sqlite:${world.path('bench.db')}` };
  const rows: Row[] = [];
  try {
    for (const [name, numbers] of Object.entries(NUMBERS)) {
      const hub = await openHub(world);
      const link = { connection: name, client: 'bench' };
      async function exportAll(count: number) {
        let [lines, peak, parts] = [0, 0, 0];
        const ms = await timed(async () => {
          let next: string | undefined;
          do {
            const part = await hub.call('database.export', { ...link, sql: numbers(count), next });
            lines += part.csv.split('\n').length - 1;
            if (parts++ % SAMPLE_EVERY === 0) peak = Math.max(peak, await pss(hub.pid));
            next = part.next ?? undefined;
          } while (next);
        });
        if (lines !== count + 1) throw new Error(`${name} exported ${lines} lines for ${count} rows`);
        return { ms, peak };
      }
      try {
        await hub.call('connection.add', { name, url: urls[name] });
        const read = (sql: string) => () => timed(() => hub.call('database.read', { ...link, sql }));
        const [small, firstPage] = [await median(read('SELECT 1'), 21), await median(read(numbers(ROWS)))];
        const [tenth, whole] = [await exportAll(ROWS / 10), await exportAll(ROWS)];
        rows.push(
          { measure: `${name}: SELECT 1, ms`, value: small },
          { measure: `${name}: first page of ten million rows, ms`, value: firstPage },
          { measure: `${name}: exporting them, s`, value: whole.ms / 1000 },
          {
            measure: `${name}: the hub's peak meanwhile, PSS MiB`,
            value: whole.peak,
            baseline: { name: 'one million rows', value: tenth.peak },
            target: 1.5,
          },
        );
      } finally {
        await hub.close();
      }
    }
    return rows;
  } finally {
    await Promise.all([postgres.stop(), mariadb.stop()]);
  }
}
