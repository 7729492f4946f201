import { readFileSync } from 'node:fs';
import { cliOf } from '../support/cli.ts';
import { expect, expectAccessible, test } from './fixtures.ts';

const SETUP = `CREATE TABLE customers (id integer PRIMARY KEY, nickname text, balance integer);
  INSERT INTO customers VALUES (1, '=cmd|<b>x</b>', 9223372036854775807), (2, NULL, -5)`;
const COUNTING = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const CSV = `"id","nickname","balance"\r\n1,"'=cmd|<b>x</b>",9223372036854775807\r\n2,,-5\r\n`;

test('a database is queried from the command line and from its panel', async ({ page, app }) => {
  const cli = cliOf(app.world);
  app.world.write({ 'shop.db': '' });
  await app.user.call('connection.add', { name: 'shop', url: `sqlite:${app.world.path('shop.db')}` });
  const editor = page.getByRole('textbox', { name: 'SQL' });
  const grid = page.getByRole('grid', { name: 'Result' });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  async function run(sql: string) {
    await expect(button('Run')).toBeEnabled();
    await editor.fill(sql);
    await editor.press('ControlOrMeta+Enter');
  }

  await test.step('the commands', async () => {
    expect(await cli.json('connection', 'query', 'shop', SETUP, '--write')).toMatchObject({ affected: 2 });
    const [read, refused, exported, schema] = await Promise.all([
      cli.json('connection', 'query', 'shop', 'SELECT balance FROM customers'),
      cli.run(['connection', 'query', 'shop', 'DELETE FROM customers']),
      cli.run(['connection', 'export', 'shop', '-'], { input: 'SELECT * FROM customers' }),
      cli.run(['connection', 'schema', 'shop']),
    ]);
    expect(read).toMatchObject({ columns: ['balance'], rows: [['9223372036854775807'], [-5]] });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--write') });
    expect(exported.stdout).toBe(CSV);
    expect(schema.stdout).toContain('main.customers (id INTEGER primary key, nickname TEXT');
    expect(await cli.json('connection', 'history', 'shop')).toHaveLength(4);
  });

  await test.step('the schema, the grid and the export', async () => {
    await app.open('/workbench');
    await button('Query shop').click();
    await button('customers').click();
    await expect(page.getByRole('list', { name: 'Columns of customers' })).toContainText('nickname');
    await button('Show the rows of customers').click();
    await expect(grid.getByRole('gridcell')).toHaveText([
      '1',
      '=cmd|<b>x</b>',
      '9223372036854775807',
      '2',
      'NULL',
      '-5',
    ]);
    await grid.press('ArrowDown');
    await grid.press('End');
    await expect(page.getByRole('region', { name: 'Selected value' })).toContainText('9223372036854775807');
    await expectAccessible(page);
    const [download] = await Promise.all([page.waitForEvent('download'), button('Export CSV').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(`\ufeff${CSV}`);
  });

  await test.step('completion, paging and cancelling', async () => {
    await editor.fill('SELECT id FROM customers WHERE ');
    await editor.pressSequentially('nickn');
    await page.getByRole('option', { name: 'nickname' }).click();
    await expect(editor).toHaveText('SELECT id FROM customers WHERE nickname');

    await run(`${COUNTING} SELECT i FROM n`);
    await expect(page.getByText('First 1,000 rows')).toBeVisible();
    await grid.press('Control+End');
    await expect(page.getByText('First 2,000 rows')).toBeVisible();
    expect(await grid.getByRole('row').count()).toBeLessThan(100);

    await run(`${COUNTING} SELECT count(*) FROM n`);
    await button('Cancel').click();
    await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('was cancelled');
  });

  await test.step('a transaction outlasts a change of tabs, and the history brings a statement back', async () => {
    await run('DELETE FROM customers');
    await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('Allow writes');
    await page.getByRole('radio', { name: 'Write' }).check();
    await run('BEGIN; DELETE FROM customers');
    await expect(page.getByText('A transaction is open')).toBeVisible();
    await page.getByRole('tab', { name: 'Workbench' }).click();
    await page.getByRole('tab', { name: 'shop' }).click();
    await run('SELECT count(*) FROM customers');
    await expect(grid.getByRole('gridcell')).toHaveText(['0']);
    await button('Roll back').click();
    await expect(page.getByText('A transaction is open')).toBeHidden();

    await page.getByRole('radio', { name: 'History' }).check();
    await page.getByRole('button', { name: 'SELECT balance FROM customers' }).click();
    await button('Run').click();
    await expect(grid.getByRole('gridcell')).toHaveText(['9223372036854775807', '-5']);
    await button('Clear history').click();
    await button('Clear').click();
    await expect(page.getByRole('list', { name: 'History' }).getByRole('listitem')).toHaveCount(0);
  });
});
