import { expect } from '@playwright/test';
import { done, openProject } from '../../browser/projects-parts.ts';
import { forever } from '../../support/steps.ts';
import type { Entry } from '../stage.ts';
import { after, byKeys, LONG, loseFolder, NOTES, openByKeys, spend, tabTo } from './parts.ts';

const cardWhere = (project, id: string, wanted: object) =>
  expect.poll(() => project.card(id), { timeout: 60_000 }).toMatchObject(wanted);

async function busyProject(app) {
  const project = await openProject(
    app,
    { name: 'Storefront relaunch for the spring catalogue', workers: 3, verify: 'echo 48 tests passed' },
    {
      'Add POST /orders': [
        { write: 'src/orders.ts', text: 'export const orders: Order[] = [];\n' },
        { call: 'write_report', input: { title: 'How orders are stored', markdown: NOTES } },
        spend(0.61),
        done('Added `POST /orders`, with tests for an empty cart and a declined card.'),
      ],
      'Gift cards': [{ call: 'wont_do_card', input: { reason: 'The payment provider offers them already.' } }],
      'Round prices': [{ ask: 'Round half up, or to even?', options: ['Half up', 'To even'] }],
      '': [spend(1.2), { say: 'Reading the gateway’s adapter.' }, forever],
    },
  );
  const landed = await project.add('Add POST /orders', { description: NOTES });
  await cardWhere(project, landed, { column: 'done' });
  await cardWhere(project, await project.add('Gift cards'), { column: 'wont_do' });
  const working = await project.add(LONG, { priority: 'critical' });
  const asking = await project.add('Round prices');
  await project.add('Search by colour', { workflow: 'review' });
  for (let at = 0; at < 60; at++) {
    const priority = ['high', 'medium', 'low'][at % 3];
    await project.add(`Translate page ${at + 1} of the catalogue`, {
      priority,
      dependsOn: at < 6 ? [at % 2 ? working : landed] : [],
    });
  }
  await cardWhere(project, asking, { phase: 'working' });
  return { ...project, landed, asking };
}

/** A card whose check fails until it is blocked, and one that waits for a card that won't be done. */
async function failingProject(app) {
  const verify = 'if [ -e total.ts ]; then echo "FAIL cart.test.ts: expected 1250, got 12.5"; exit 1; fi';
  const project = await openProject(
    app,
    { verify },
    { '': [{ write: 'total.ts', text: 'export {};\n' }, spend(0.4), done()] },
  );
  const failed = await project.add('Keep totals in cents');
  await cardWhere(project, failed, { blocked: expect.any(String) });
  await app.user.call('project.update', { project: project.id, paused: true });
  const dropped = await project.add('Gift cards');
  await project.add('Gift card balance page', { dependsOn: [dropped] });
  await app.user.call('card.move', { id: dropped, column: 'wont_do' });
  return { ...project, failed };
}

export const projectsViews: Record<string, Entry> = {
  projects: {
    async empty({ shoot }) {
      await shoot('/projects');
      await shoot('/projects', after('new', 'Create a project'));
    },
    async busy({ app, shoot }) {
      await busyProject(app);
      for (const name of [LONG, 'Docs'])
        await app.user.call('project.create', { name, folder: 'shop', provider: 'scripted' });
      await shoot('/projects');
      await shoot('/projects', after('settings', 'Actions for Docs', 'Project settings…'));
      await shoot('/projects', after('delete', /^Actions for Store/, 'Delete project…'));
    },
    async failing({ app, shoot }) {
      const project = await openProject(
        app,
        { verify: 'echo "npm: missing script: test"; exit 1' },
        { '': [{ write: 'a', text: 'a' }, done()] },
      );
      await project.add('Orders');
      await expect.poll(() => app.user.call('project.list', {}), { timeout: 60_000 }).toMatchObject([{ paused: true }]);
      await shoot('/projects');
      await shoot(`/projects/${project.id}`, { name: 'board' });
    },
  },
  project: {
    async empty({ app, shoot }) {
      const path = `/projects/${(await openProject(app)).id}`;
      await shoot(path);
      await shoot(path, after('graph', 'Graph'));
    },
    async busy({ app, shoot }) {
      const path = `/projects/${(await busyProject(app)).id}`;
      await shoot(path);
      await shoot(path, after('graph', 'Graph'));
      await shoot(path, after('new', 'New card'));
      await shoot(path, after('menu', 'Actions for #6'));
      await shoot(path, { name: 'no-match', act: (page) => page.getByLabel('Filter cards').fill('zebra') });
    },
    async failing({ app, shoot }) {
      const project = await failingProject(app);
      await app.user.call('budget.set', { scope: 'project', id: project.id, per: 'total', usd: 0.25, tokens: null });
      await app.user.call('project.update', { project: project.id, paused: false });
      await project.add('Invoices');
      await shoot(`/projects/${project.id}`);
      await app.user.call('budget.set', { scope: 'project', id: project.id, per: 'total', usd: null, tokens: null });
      loseFolder(app);
      await project.add('Refunds');
      await shoot(`/projects/${project.id}`, { name: 'folder-gone' });
    },
  },
  card: {
    async empty({ app, shoot }) {
      const path = `/cards/${await (await openProject(app, { paused: true })).add('Add POST /orders')}`;
      await shoot(path);
      await shoot(path, after('diff', 'Diff'));
      await shoot(path, after('block', 'Block…'));
    },
    async busy({ app, shoot }) {
      const { landed, asking } = await busyProject(app);
      await shoot(`/cards/${landed}`);
      await shoot(`/cards/${landed}`, after('diff', 'Diff'));
      await shoot(`/cards/${landed}`, after('revert', 'Revert…'));
      await shoot(`/cards/${asking}`, {
        name: 'move',
        async act(page) {
          await after('', 'In Progress').act(page);
          await page.getByRole('menuitemradio', { name: 'Done' }).click();
        },
      });
      await shoot(`/cards/${asking}`, {
        name: 'edited',
        async act(page) {
          await after('', 'Edit').act(page);
          await page.keyboard.insertText('Prices are kept in **cents**.');
        },
      });
    },
    failing: async ({ app, shoot }) => shoot(`/cards/${(await failingProject(app)).failed}`),
  },
  workflows: {
    empty: ({ shoot }) => shoot('/workflows', after('', 'New workflow')),
    async busy({ app, shoot }) {
      const { steps } = (await app.user.call('workflow.list', {})).find(({ name }) => name === 'review');
      for (const name of ['Security review before a release to production', 'hotfix'])
        await app.user.call('workflow.save', { name, description: LONG, steps });
      await shoot('/workflows', after('', /^Security review/));
      await shoot('/workflows', after('delete', /^Security review/, 'Delete…'));
      await shoot(
        '/workflows',
        byKeys('deleted', async (page) => {
          await tabTo(page, /^Security review/);
          await openByKeys(page, 'Delete…');
          await tabTo(page, 'Delete');
          await expect(page.getByText(/^Security review/)).toHaveCount(0);
        }),
      );
    },
    failing: ({ shoot }) =>
      shoot('/workflows', {
        async act(page) {
          await after('', 'New workflow').act(page);
          await page.getByLabel('Name', { exact: true }).fill('review');
          await page.getByLabel('Step name').fill('Read');
          await page.keyboard.press('Enter');
        },
      }),
  },
};
