import { join } from 'node:path';
import Database from 'better-sqlite3';
import { DATABASE_FILE } from '../../../src/store/schema-version.ts';
import type { Entry } from '../stage.ts';
import { after, LONG, spend } from './parts.ts';

async function spendSome(app, usd: number) {
  await app.furnish();
  await app.user.call('project.create', { name: LONG, folder: 'shop', provider: 'scripted' });
  for (const [model, cost] of [['claude-opus-4-5-20251101', 14.2], ['gpt-5-codex', 3.75], ['homemade']])
    await app.user.turn(await app.agent({ model }), [spend(cost as number)]);
  await app.user.call('budget.set', { scope: 'day', per: 'day', usd, tokens: null });
}

/** No operation dates spending back, and the scripted provider has no allowance, so both are written to the database. */
async function addPast(app) {
  await app.stop();
  const db = new Database(join(app.world.dataDir, DATABASE_FILE));
  db.exec(`WITH RECURSIVE ago(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ago LIMIT 85)
    INSERT INTO usage SELECT date(day, -n || ' days'), session_id, model, folder_id, input, output, cache_read, cache_write,
      cost_usd * (n * 37 % 23 + 2) / 12, tokens, unpriced_tokens
    FROM usage, ago WHERE n % 7 < 5 AND (unpriced_tokens = 0 OR n % 9 = 0)`);
  const report = db.prepare(
    'INSERT INTO rate_windows (provider_id, name, used_percent, resets_at, reported_at) VALUES (?, ?, ?, ?, ?)',
  );
  for (const [provider, name, used, hours] of [
    ['claude', '5 hours', 100, 2],
    ['claude', '7 days', 86, 70],
    ['claude', '7 days, Opus', null, 70],
    ['codex', '5 hours', 25, 4],
  ] as const) {
    report.run(provider, name, used, Date.now() + hours * 3_600_000, Date.now());
  }
  db.close();
  await app.restart();
}

export const usageViews: Record<string, Entry> = {
  usage: {
    empty: ({ shoot }) => shoot('/usage'),
    async busy({ app, shoot }) {
      await spendSome(app, 50);
      await shoot('/usage');
      await shoot('/usage', after('limit', /^Change the limit for .*Migrate/));
      await addPast(app);
      await shoot('/usage', after('days', '90 days'));
      await shoot('/usage', {
        name: 'rates',
        act: (page) => page.getByText('codex · 5 hours').scrollIntoViewIfNeeded(),
      });
    },
    async failing({ app, shoot }) {
      await spendSome(app, 10);
      await shoot('/usage', { act: (page) => page.getByLabel('To', { exact: true }).fill('2020-01-31') });
    },
  },
};
