import { expect } from '@playwright/test';
import { openProject } from '../../browser/projects-parts.ts';
import { startRunner, startTemporal } from '../../support/fleet.ts';
import { forever } from '../../support/steps.ts';
import type { Entry } from '../stage.ts';
import { after, LONG } from './parts.ts';

async function joinTemporal(app) {
  const temporal = await startTemporal(app.world);
  Object.assign(app.world.env, temporal.env);
  await app.restart();
  return temporal;
}

export const machinesViews: Record<string, Entry> = {
  machines: {
    async empty({ shoot }) {
      await shoot('/machines');
      await shoot('/machines', after('new', 'Add a runner'));
      await shoot('/machines', {
        name: 'start',
        async act(page, phone) {
          await after('', 'Add a runner').act(page);
          await page.getByLabel('Token name').fill(phone ? 'laptop' : 'rack');
          await page.getByLabel('Pool').fill('farm');
          await page.keyboard.press('Enter');
        },
      });
    },
    async busy({ app, shoot }) {
      const temporal = await joinTemporal(app);
      const runners = [];
      try {
        const project = await openProject(app, { pool: 'farm', workers: 6 }, { '': [forever] });
        const { token } = await app.user.call('token.create', { name: 'farm', runner: true });
        for (const name of ['build-1', 'build-2.eu-central.internal.example.test'])
          runners.push(startRunner(app.world, { name, hub: app.url, token }));
        await Promise.all(runners.map((runner) => runner.says('has joined')));
        for (const title of [LONG, 'Orders', 'Refunds', 'Invoices', 'Search']) await project.add(title);
        await app.user.until(() => app.user.board().sessions.filter(({ machine }) => machine).length === 4);
        await shoot('/machines');
      } finally {
        for (const runner of runners) await runner.dispose();
        await temporal.stop();
      }
    },
    async failing({ app, shoot }) {
      await (await joinTemporal(app)).stop();
      await (await openProject(app, { pool: 'farm' })).add('Orders');
      await expect
        .poll(() => app.user.call('machine.list', {}), { timeout: 60_000 })
        .toMatchObject([{ trouble: expect.stringContaining('does not answer') }]);
      await shoot('/machines');
    },
  },
};
