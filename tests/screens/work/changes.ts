import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { openShop } from '../../browser/changes-parts.ts';
import { forever } from '../../support/steps.ts';
import { checkout, writeFiles } from '../../support/world.ts';
import type { Entry } from '../stage.ts';
import { after, byKeys, LONG, loseFolder, openByKeys, shopId, tabTo } from './parts.ts';

const CODE = readFileSync(join(checkout, 'node_modules/commander/lib/option.js'), 'utf8');
const DEEP = 'src/checkout/payment-gateways/adapters/subscription-renewal-options.js';

async function busyShop(app, turns = 2) {
  const shop = await openShop(app, { [DEEP]: CODE, 'old.md': 'Old\n' });
  const scenes = [
    {
      when: 'Migrate',
      steps: [
        { write: DEEP, text: CODE.replaceAll('this.negate', 'this.isNegated') },
        { write: 'src/orders.ts', text: 'export const orders = [];\n' },
      ],
    },
    {
      when: 'Tidy',
      steps: [
        {
          run: `mv old.md new.md; cp ${checkout}/src/web/public/icon-192.png logo.png; for n in $(seq 30); do echo $n > page-$n.md; done`,
        },
      ],
    },
    { when: 'Count', steps: [{ run: 'echo 1 >> stock.csv' }] },
    { steps: [{ write: 'README.md', text: '# Shop\n' }, forever] },
  ];
  app.world.write({ '../scenes.json': JSON.stringify(scenes) });
  await app.user.call('provider.update', { id: 'scripted', command: join(app.world.home, 'scenes.json') });
  const [api, stock] = [await shop.agent('Payments and subscription renewals'), await shop.agent('stock')];
  const latest = async () => (await app.user.call('changes.summaries', { sessionId: api }))[0].id;
  for (let turn = 0; turn < turns; turn++) await app.user.turn(stock, `Count the stock in aisle ${turn + 1}`);
  await app.user.turn(api, 'Tidy the pages');
  const tidy = await latest();
  await app.user.turn(api, LONG);
  await app.user.call('changes.revert', {
    id: (await app.user.call('changes.summaries', { sessionId: stock }))[0].id,
    confirmed: true,
  });
  await app.user.send(await shop.agent('docs'), 'Write the README');
  return { api, tidy, set: await latest() };
}

/** A turn that overwrote a file which another holds, and wrote one too large to record. */
async function collision(app) {
  const shop = await openShop(app, { 'cart.ts': 'export const total = 0;\n' });
  const [api, web] = [await shop.agent('api'), await shop.agent('web')];
  await app.user.send(api, [{ edit: 'cart.ts', from: '0', to: '1' }, { ask: 'Go on?' }]);
  await app.user.nextApproval(api);
  return {
    web,
    set: await shop.work(web, { run: 'echo "export const total = 2;" > cart.ts; truncate -s 200M dump.sql' }),
  };
}

/** Gives the shop a remote and commits to push there. GitHub is out of reach, so a script stands in for gh. */
function readyToPublish({ world }) {
  writeFiles(world.base, { 'shims/gh': '#!/bin/sh\necho https://github.example/northern-wholesale/shop/pull/128\n' });
  chmodSync(join(world.base, 'shims/gh'), 0o755);
  world.git('init', '--bare', join(world.home, 'remote.git'));
  world.git('remote', 'add', 'origin', join(world.home, 'remote.git'));
  world.git('push', '-u', 'origin', 'main');
  for (const subject of ['Tidy the pages', LONG]) world.git('commit', '--allow-empty', '-m', subject);
}

export const changesViews: Record<string, Entry> = {
  changes: {
    async empty({ shoot }) {
      await shoot('/changes');
      await shoot('/changes', after('folders', 'Folders'));
    },
    async busy({ app, shoot }) {
      await busyShop(app, 24);
      await shoot('/changes');
      await shoot('/changes', after('reverts', 'Reverts'));
      await shoot('/changes', after('sessions', 'Sessions'));
      await shoot('/changes', after('folders', 'Folders'));
    },
    async failing({ app, shoot }) {
      await collision(app);
      await shoot('/changes');
    },
  },
  changeSet: {
    async empty({ app, shoot }) {
      const shop = await openShop(app, {});
      await shoot(`/changes/${await shop.work(await shop.agent('api'), { write: '.gitkeep', text: '' })}`);
    },
    async busy({ app, shoot }) {
      const { set, tidy } = await busyShop(app);
      const path = `/changes/${set}`;
      await shoot(path);
      await shoot(`/changes/${tidy}`, after('image', /^logo/));
      await shoot(path, after('blame', 'Who wrote'));
      await shoot(path, after('commit', 'Commit…'));
      await shoot(path, {
        name: 'comment',
        async act(page, phone) {
          if (!phone) await after('', 'Split').act(page);
          await page.keyboard.press('j');
          await after('', /^Comment on line/).act(page);
          await page.keyboard.insertText('Keep the old name as an alias: plug-ins read it.');
        },
      });
      await shoot(path, after('send', 'Send 1 comment…'));
      await shoot(`/changes/${tidy}`, after('inferred', 'Revert turn'));
    },
    async failing({ app, shoot }) {
      await shoot(`/changes/${(await collision(app)).set}`);
      const id = await app.agent({ title: 'prices', approval: 'instant' });
      await app.user.turn(id, [{ write: 'price.ts', text: 'export const price = 450;\n' }]);
      const path = `/changes/${(await app.user.call('changes.summaries', { sessionId: id }))[0].id}`;
      app.world.write({
        'price.ts': 'export const price = 500;\n',
        '.git/hooks/pre-commit': '#!/bin/sh\necho "price.ts:1 no-magic-numbers"; exit 1\n',
      });
      chmodSync(app.world.path('.git/hooks/pre-commit'), 0o755);
      await shoot(path, after('conflict', 'Revert turn'));
      await shoot(path, after('hook', 'Commit…', 'Commit'));
      const rival = await app.agent({ title: 'build', approval: 'instant' });
      const building = await app.user.send(rival, [{ run: 'echo started; until [ -e ~/go ]; do sleep 0.02; done' }]);
      await app.user.until(() => app.user.transcript(rival).items.some(({ output }) => output?.includes('started')));
      await app.user.turn(id, [{ run: 'echo 450 > prices.csv' }]);
      app.world.write({ '../go': '' });
      await app.user.result(building);
      const [uncertain] = await app.user.call('changes.summaries', { sessionId: id });
      await shoot(`/changes/${uncertain.id}`, after('uncertain', 'Claim…'));
    },
  },
  sessionChanges: {
    async empty({ app, shoot }) {
      await app.furnish();
      await shoot(`/changes/session/${await app.agent()}`);
    },
    busy: async ({ app, shoot }) => shoot(`/changes/session/${(await busyShop(app)).api}`),
    failing: async ({ app, shoot }) => shoot(`/changes/session/${(await collision(app)).web}`),
  },
  folderChanges: {
    async empty({ app, shoot }) {
      await app.furnish();
      await shoot(`/changes/folder/${await shopId(app)}`);
    },
    async busy({ app, shoot }) {
      await busyShop(app);
      await shoot(`/changes/folder/${await shopId(app)}`);
      await shoot(`/changes/folder/${await shopId(app)}`, after('blame', 'Who wrote…'));
      readyToPublish(app);
      await shoot(`/changes/folder/${await shopId(app)}`, after('publish', 'Open a pull request…'));
      await shoot(
        `/changes/folder/${await shopId(app)}`,
        byKeys('published', async (page) => {
          await openByKeys(page, 'Open a pull request…');
          await tabTo(page, 'Push and open');
          await expect(page.getByRole('link', { name: 'pull/128' })).toBeVisible({ timeout: 20_000 });
        }),
      );
    },
    async failing({ app, shoot }) {
      await collision(app);
      loseFolder(app);
      await shoot(`/changes/folder/${await shopId(app)}`);
    },
  },
};
