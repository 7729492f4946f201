import type { Entry } from '../stage.ts';
import { after, LONG, spend } from './parts.ts';

async function spendSome(app, usd: number) {
  await app.furnish();
  await app.user.call('project.create', { name: LONG, folder: 'shop', provider: 'scripted' });
  for (const [model, cost] of [['claude-opus-4-5-20251101', 14.2], ['gpt-5-codex', 3.75], ['homemade']])
    await app.user.turn(await app.agent({ model }), [spend(cost as number)]);
  await app.user.call('budget.set', { scope: 'day', per: 'day', usd, tokens: null });
}

export const usageViews: Record<string, Entry> = {
  usage: {
    empty: ({ shoot }) => shoot('/usage'),
    async busy({ app, shoot }) {
      await spendSome(app, 50);
      await shoot('/usage');
      await shoot('/usage', after('limit', /^Change the limit for .*Migrate/));
    },
    async failing({ app, shoot }) {
      await spendSome(app, 10);
      await shoot('/usage', { act: (page) => page.getByLabel('To', { exact: true }).fill('2020-01-31') });
    },
  },
};
