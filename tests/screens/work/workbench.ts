import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { startDevServer } from '../../support/dev-server.ts';
import { startSshd } from '../../support/sshd.ts';
import { forever } from '../../support/steps.ts';
import { checkout } from '../../support/world.ts';
import type { Entry } from '../stage.ts';
import { after, byKeys, loseFolder, openByKeys, shopId, tabTo } from './parts.ts';

const leaveWith = 'Shift+Escape';
const TABLES = `CREATE TABLE customers (id integer PRIMARY KEY, name text, email text, note text, balance integer);
CREATE TABLE subscription_renewal_attempts_archive (id integer PRIMARY KEY, customer integer REFERENCES customers);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000)
INSERT INTO customers SELECT i, 'Customer ' || i, 'customer' || i || '@example.test', iif(i % 3, NULL, 'Wants invoices by post, and parcels left with the neighbour'), i * 37 % 9000 FROM n`;

async function openTerminal(app, text = '') {
  const { id } = await app.user.call('terminal.open', { folder: 'shop' });
  if (text) await app.user.call('terminal.type', { id, text: `${text}\r` });
  return `/terminals/${id}`;
}

async function openDatabase(app, sql?: string) {
  app.world.write({ 'shop.db': '' });
  const { id } = await app.user.call('connection.add', { name: 'shop', url: `sqlite:${app.world.path('shop.db')}` });
  if (sql) await app.user.call('database.write', { connection: id, client: 'setup', sql });
  return `/databases/${id}`;
}

const query = (sql: string) => ({
  async act(page) {
    await page.getByRole('textbox', { name: 'SQL' }).fill(sql);
    await page.keyboard.press('Control+Enter');
  },
});

/** Runs `work` with a preview of a dev server of its own. */
async function withPreview(app, page: string, work: (path: string, dev) => Promise<unknown>) {
  const dev = await startDevServer();
  await app.furnish();
  const { id } = await app.user.call('preview.add', { folder: 'shop', address: `127.0.0.1:${dev.port}${page}` });
  await work(`/previews/${id}`, dev).finally(dev.close);
}

export const workbenchViews: Record<string, Entry> = {
  workbench: {
    async empty({ app, shoot }) {
      await shoot('/workbench');
      await shoot('/workbench', {
        name: 'connection',
        async act(page) {
          await after('', 'Add connection').act(page);
          await page.getByLabel('URL').fill(`ssh://deploy@${new URL(app.world.model.url).host}`);
        },
      });
    },
    busy: ({ app, shoot }) =>
      withPreview(app, '/cart', async () => {
        for (const text of ['', '', 'exit 1']) await openTerminal(app, text);
        await openDatabase(app);
        app.world.write({ '../clients/northern-wholesale/storefront-relaunch-spring-catalogue/a': '' });
        await app.user.call('folder.add', {
          path: join(app.world.home, 'clients/northern-wholesale/storefront-relaunch-spring-catalogue'),
        });
        await shoot('/workbench', after('', 'Test shop'));
        await shoot('/workbench', after('preview', 'Preview'));
      }),
    async failing({ app, shoot }) {
      await app.furnish();
      await openDatabase(app);
      loseFolder(app);
      await shoot('/workbench', after('', 'Test shop'));
      const sshd = await startSshd();
      try {
        await app.user.call('connection.add', { name: 'staging', url: sshd.url, identityFile: sshd.identityFile });
        await shoot('/workbench', after('host-key', 'Test staging', /^Confirm the host key/));
        await shoot(
          `/sessions/${await app.agent({ title: 'deploy' })}`,
          after('grants', 'Session menu', 'Connections…'),
        );
        await app.user.call('connection.update', { connection: 'staging', password: 'dummy-password' });
        await shoot('/workbench', after('edit', 'Edit staging'));
        await shoot(
          '/workbench',
          byKeys('edited', async (page) => {
            await openByKeys(page, 'Edit staging');
            await page.keyboard.press('Control+A');
            await page.keyboard.insertText(`ssh://release@${new URL(sshd.url).host}`);
            await page.keyboard.press('Enter');
            await expect(page.getByText('ssh://release@')).toBeVisible();
          }),
        );
        await shoot('/workbench', after('remove', 'Remove staging'));
        await shoot(
          '/workbench',
          byKeys('removed', async (page) => {
            await openByKeys(page, 'Remove staging');
            await tabTo(page, 'Remove');
            await expect.poll(() => app.user.call('connection.list', {})).toMatchObject([{ name: 'shop' }]);
          }),
        );
      } finally {
        await sshd.close();
      }
    },
  },
  terminal: {
    async empty({ app, shoot }) {
      await app.furnish();
      await shoot(await openTerminal(app), { leaveWith });
    },
    busy: ({ app, shoot }) =>
      withPreview(app, '/', async (_, { port }) => {
        await app.agent({ title: 'api' });
        const path = await openTerminal(app, `ls -l --color ${checkout}/src/*; echo Local: http://127.0.0.1:${port}/`);
        await shoot(path, { leaveWith });
        await shoot(path, after('send', 'Send the screen to an agent'));
        await shoot(path, {
          name: 'find',
          leaveWith,
          async act(page) {
            await after('', /^Find/).act(page);
            await page.keyboard.insertText('index');
          },
        });
        await shoot(path, after('close', 'Terminal actions', 'Close terminal'));
        await shoot(path, after('rename', 'Terminal actions', /^Rename/));
        await shoot(path, {
          leaveWith,
          ...byKeys('renamed', async (page) => {
            await page.keyboard.press(leaveWith);
            await tabTo(page, 'Terminal actions');
            await expect(page.getByRole('menuitem').first()).toBeFocused();
            await page.keyboard.press('r');
            await expect(page.getByRole('menuitem', { name: /^Rename/ })).toBeFocused();
            await page.keyboard.press('Enter');
            await expect(page.getByLabel('Name', { exact: true })).toBeFocused();
            await page.keyboard.type('Dev server\n');
            await expect.poll(() => app.user.call('terminal.list', {})).toMatchObject([{ title: 'Dev server' }]);
          }),
        });
        await shoot('/workbench', { name: 'keys', act: (page) => page.keyboard.press('?') });
      }),
    async failing({ app, shoot }) {
      await app.furnish();
      await shoot(await openTerminal(app, 'cat missing.txt; exit 1'), { leaveWith });
    },
  },
  files: {
    async empty({ app, shoot }) {
      await app.furnish();
      await shoot(`/files/${await shopId(app)}`);
    },
    async busy({ app, shoot }) {
      await app.furnish();
      cpSync(join(checkout, 'node_modules/commander'), app.world.folder, { recursive: true });
      const id = await app.agent({ title: 'Payments and renewals', approval: 'instant' });
      await app.user.send(id, [{ edit: 'lib/option.js', from: 'class Option {', to: 'class  Option {' }, forever]);
      const path = `/files/${await shopId(app)}`;
      await shoot(path, after('', /^lib/));
      await shoot(path, after('code', /^option\.js/));
      await shoot(path, {
        name: 'markdown',
        act: (page, phone) => after('', ...(phone ? ['Back to the files'] : []), 'Readme.md').act(page),
      });
    },
    async failing({ app, shoot }) {
      await app.furnish();
      loseFolder(app);
      await shoot(`/files/${await shopId(app)}`);
    },
  },
  preview: {
    empty: ({ app, shoot }) => withPreview(app, '/private', (path) => shoot(path)),
    busy: ({ app, shoot }) => withPreview(app, '/cart', (path) => shoot(path)),
    failing: ({ app, shoot }) =>
      withPreview(app, '/', (path, dev) => {
        dev.close();
        return shoot(path);
      }),
  },
  database: {
    empty: async ({ app, shoot }) => shoot(await openDatabase(app)),
    async busy({ app, shoot }) {
      const path = await openDatabase(app, TABLES);
      await shoot(path, query('SELECT * FROM customers ORDER BY balance DESC'));
      await shoot(path, after('schema', 'Schema', 'customers'));
      await shoot(path, after('history', 'History'));
      await shoot(path, after('clear', 'History', 'Clear history'));
      await shoot(
        path,
        byKeys('cleared', async (page) => {
          await after('', 'History').act(page);
          await openByKeys(page, 'Clear history');
          await tabTo(page, 'Clear');
          await expect(page.getByText('What you and your agents run here')).toBeVisible();
        }),
      );
      await shoot(path, {
        name: 'transaction',
        async act(page, phone) {
          await after('', 'Write').act(page);
          // The desktop's page holds the write lock.
          await query(phone ? 'BEGIN' : 'BEGIN; DELETE FROM customers WHERE balance < 100').act(page);
        },
      });
    },
    async failing({ app, shoot }) {
      const path = await openDatabase(app, TABLES);
      await shoot(path, query('SELECT nickname FROM customers'));
      loseFolder(app);
      await app.restart();
      await shoot(path, { name: 'gone' });
    },
  },
};
