import { expect } from '@playwright/test';
import { orchestrate, withScenes } from '../../support/automation.ts';
import { forever } from '../../support/steps.ts';
import type { Entry } from '../stage.ts';
import { after, LONG, spend } from './parts.ts';

const progress = (status: string, summary: string) => ({ call: 'report_progress', input: { status, summary } });
const hire = (title: string, hat: string) => [
  { call: 'agent_create', input: { title } },
  {
    call: 'assign_hat',
    input: { chatId: `$chat:${title}`, hat, scope: 'Owns src/checkout, and asks before it touches the schema.' },
  },
];

async function openCast(app) {
  await app.furnish();
  await withScenes({ ...app.user, world: app.world }, [
    {
      when: 'Move every customer',
      steps: [
        spend(2.4),
        ...hire('checkout', 'Implementer'),
        ...hire('Review of the renewals and their invoices', 'Reviewer'),
        progress('working', 'Checkout uses the new gateway. Renewals are next; `invoice.ts` still calls the old one.'),
      ],
    },
    { when: 'Convert the prices', steps: [progress('blocked', 'Which currency should the catalogue use?')] },
    { when: 'flaky', steps: [spend(0.3), { fail: 'The model is overloaded. Try again later.' }] },
    {
      when: 'dependencies',
      steps: [spend(0.12), { say: 'Three packages have updates, and none fixes a known hole.' }],
    },
    { when: 'migrations', steps: [{ run: 'echo migrated > schema.txt' }] },
    { when: 'backups', steps: [forever] },
  ]);
  return {
    async orchestrator(name: string, goal: string, until: object, settings = {}) {
      const { id } = await orchestrate(app.user, { name, goal, approval: 'instant', ...settings });
      await expect
        .poll(() => app.user.call('orchestrator.timeline', { id }), { timeout: 60_000 })
        .toContainEqual(expect.objectContaining(until));
      return id;
    },
    async task(prompt: string, ...runs: string[]) {
      const schedule = { type: 'weekly', value: 'mon@09:00', tz: 'Europe/Berlin' };
      const { id } = await app.user.call('repeat.add', { prompt, schedule, folder: 'shop', provider: 'cast' });
      for (const status of runs) {
        await app.user.call('repeat.run', { id });
        await expect
          .poll(async () => (await app.user.call('repeat.get', { id })).lastRun?.status, { timeout: 60_000 })
          .toBe(status);
      }
      return id;
    },
  };
}

const GOAL = 'Move every customer to the new gateway.\nDone when no code calls the old one and the tests pass.';
const CHECK = 'Check the dependencies for updates and known holes, and write a report on those that matter';

export const automationViews: Record<string, Entry> = {
  automate: {
    async empty({ shoot }) {
      await shoot('/automate');
      await shoot('/automate', after('orchestrator', 'New orchestrator'));
      await shoot('/automate', after('task', 'New task'));
    },
    async busy({ app, shoot }) {
      const cast = await openCast(app);
      await cast.orchestrator(LONG, GOAL, { type: 'report' });
      await orchestrate(app.user, { paused: true });
      await cast.task(CHECK, 'completed');
      await cast.task('Restore the backups', 'running');
      await shoot('/automate');
      await shoot('/automate', after('edit', 'More for Ship', /^Edit/));
    },
    async failing({ app, shoot }) {
      const cast = await openCast(app);
      await cast.orchestrator('Prices', 'Convert the prices', { type: 'report' });
      await cast.orchestrator('Tests', 'Mend the flaky tests', { status: 'failed' });
      await cast.task('Find flaky tests', 'failed');
      await cast.task('Apply the migrations', 'running');
      await shoot('/automate');
    },
  },
  orchestrator: {
    async empty({ app, shoot }) {
      await openCast(app);
      const path = `/orchestrators/${(await orchestrate(app.user, { paused: true })).id}`;
      await shoot(path);
      await shoot(path, after('dry-run', 'Dry run'));
    },
    busy: async ({ app, shoot }) =>
      shoot(`/orchestrators/${await (await openCast(app)).orchestrator(LONG, GOAL, { type: 'report' })}`),
    async failing({ app, shoot }) {
      const cast = await openCast(app);
      await shoot(`/orchestrators/${await cast.orchestrator('Tests', 'Mend the flaky tests', { status: 'failed' })}`);
      await shoot(`/orchestrators/${await cast.orchestrator('Prices', 'Convert the prices', { type: 'report' })}`, {
        name: 'blocked',
      });
    },
  },
  repeat: {
    empty: async ({ app, shoot }) => shoot(`/repeats/${await (await openCast(app)).task('Check the stock')}`),
    busy: async ({ app, shoot }) =>
      shoot(`/repeats/${await (await openCast(app)).task(CHECK, ...Array(6).fill('completed'))}`),
    async failing({ app, shoot }) {
      const cast = await openCast(app);
      await shoot(`/repeats/${await cast.task('Find flaky tests', 'failed', 'failed')}`);
      await shoot(`/repeats/${await cast.task('Apply the migrations', 'running')}`, { name: 'asking' });
    },
  },
};
