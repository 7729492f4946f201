import type { Page } from '@playwright/test';
import { button, cardOf } from '../browser/board-parts.ts';
import { showAs } from '../browser/team-parts.ts';
import { outside } from '../support/outside.ts';
import { relay, tool } from '../support/team.ts';
import { busyCrew, failingCrew } from './crews.ts';
import type { Entry, Shot, Stage } from './stage.ts';

type Act = NonNullable<Shot['act']>;

/** Clicks each in turn: a button, or an item of the menu that the one before opened. */
const press =
  (...names: (string | RegExp)[]) =>
  async (page: Page) => {
    for (const name of names) {
      const [item, control] = (['menuitem', 'button'] as const).map((role) =>
        page.getByRole(role, { name, exact: true }),
      );
      await item.or(control).first().click();
    }
  };

const search = (text: string) => async (page: Page) => {
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill(text);
};

/** The view as it opens, and after each act. */
async function tour(shoot: Stage['shoot'], path: string, acts: Record<string, Act> = {}) {
  await shoot(path);
  for (const [name, act] of Object.entries(acts)) await shoot(path, { name, act });
}

/** A refusal for `operation`, as from a hub in trouble. */
const refuse = (page: Page, operation: string) =>
  page.route(`**/api/${operation}`, (route) => route.abort(), { times: 20 });

const sections = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name.toLowerCase(), press('Go to', name)]));

export const agentViews: Record<string, Entry> = {
  board: {
    async empty({ app, shoot }) {
      await tour(shoot, '/', {
        'new-agent': press('Start an agent'),
        'add-folder': press('Add folder'),
        keys: (page) => page.keyboard.press('?'),
        async 'sign-in'(page) {
          await page.evaluate(() => localStorage.clear());
          await page.reload();
          await page.getByLabel('Code or link').fill('WRONG-CODE');
          await button(page, 'Sign in').click();
        },
      });
      await app.furnish();
      await app.user.call('session.update', { id: await app.agent(), onBoard: false });
      await shoot('/', { name: 'stowed' });
      await shoot('/', {
        name: 'places',
        act: (page, phone) => (phone ? press('More') : press('Tabs and layouts', 'Layouts…'))(page),
      });
    },
    async busy({ app, shoot }) {
      await busyCrew(app);
      await tour(shoot, '/', {
        'new-agent': press('New agent'),
        palette: search(''),
        search: search('order'),
        attach: press(/^Attach/),
        recipients: press(/^To:/),
        deny: press('Deny'),
        async requests(page) {
          await page.keyboard.press('Alt+i');
          for (const key of 'jjj') await page.keyboard.press(key);
        },
        menu: (page) => button(page.getByRole('article').first(), 'More').click(),
        async rename(page) {
          await button(page.getByRole('article').first(), 'More').click();
          await press('Rename…')(page);
        },
        async graph(page, phone) {
          await showAs(page, 'Graph');
          if (phone) await press('Fold the inbox')(page);
        },
        async relays(page) {
          await showAs(page, 'Graph');
          await button(page, 'pipe from lead to web: 1').press('Enter');
        },
        async compact(page) {
          await showAs(page, 'List');
          await press('Compact')(page);
          await page.getByLabel('Broadcast message').fill('Commit what you have.');
          await press('Preamble')(page);
        },
        expanded: (page) => button(cardOf(page, 'checkout'), 'checkout').click(),
      });
    },
    async failing({ app, shoot }) {
      await failingCrew(app);
      await tour(shoot, '/', {
        async 'new-agent'(page) {
          await press('New agent')(page);
          await page.getByLabel('Provider').selectOption('gateway');
        },
        graph: (page) => showAs(page, 'Graph'),
      });
      await app.user.call('settings.update', { relaysOneWay: 1 });
      const [api, web] = [await app.agent({ title: 'api' }), await app.agent({ title: 'web' })];
      const news = ['The orders endpoint is ready.', 'It now pages by cursor; use `next` from each reply.'];
      await app.user.turn(
        api,
        news.map((text) => relay(web, text, { expectReport: false })),
      );
      await shoot('/', { name: 'held', act: (page) => showAs(page, 'List') });
    },
  },

  sessions: {
    empty: ({ shoot }) => tour(shoot, '/sessions', { import: press('Import') }),
    async busy({ app, shoot }) {
      await busyCrew(app);
      await tour(shoot, '/sessions', {
        menu: press('Actions for docs'),
        delete: press(/^Actions for Prices/, 'Delete…'),
        async import(page, phone) {
          if (!phone) await outside(app.world).claude('Why does the export to accounting leave out refunded orders?');
          await press('Import')(page);
        },
        split: async (page, phone) => phone || press('Actions for checkout', 'Open to the right')(page),
      });
    },
    async failing({ app, shoot }) {
      await failingCrew(app);
      await tour(shoot, '/sessions', {
        async archive(page) {
          await refuse(page, 'session.list');
          await page.getByRole('radio', { name: 'Archived' }).check();
          await button(page, 'Try again').waitFor();
        },
      });
    },
  },

  chat: {
    async empty({ app, shoot }) {
      await app.furnish();
      await shoot(`/sessions/${await app.agent()}`);
    },
    async busy({ app, shoot }) {
      const { checkout, lead } = await busyCrew(app);
      const toTop = async (page: Page) => {
        await page.getByRole('log').press('Home');
        await page.getByText('Totals are sometimes').waitFor();
      };
      await tour(shoot, `/sessions/${checkout}`, {
        start: toTop,
        menu: press('Session menu'),
        rewind: (page) => toTop(page).then(() => press('Rewind to before this message')(page)),
        'hand-over': press('Session menu', 'Continue on another provider…'),
        subchat: press('Session menu', 'Start a subchat…'),
        team: press('Session menu', 'Join a team…'),
        mode: press(/^Mode:/),
        budget: press('Session menu', 'Step budget…'),
        files: (page) => page.getByRole('textbox', { name: /^Message/ }).pressSequentially('@ca'),
      });
      await shoot(`/sessions/${lead}`, { name: 'panes' });
      const fork = await app.user.call('session.fork', { id: lead });
      await shoot(`/sessions/${fork.id}`, { name: 'fork' });
      await app.user.call('session.update', { id: fork.id, archived: true });
      await shoot(`/sessions/${fork.id}`, { name: 'archived' });
      await app.user.call('session.stop', { id: checkout });
      await shoot(`/sessions/${checkout}`, { name: 'stopped' });
      const claude = await app.agent({ provider: 'claude' });
      await app.user.turn(claude, 'Why is the basket empty after signing in?');
      const attach = (page: Page) => page.locator('input[type=file]').setInputFiles(['docs/board.png', 'README.md']);
      for (const [name, act] of Object.entries<Act>({
        model: press(/^Model:/),
        terminal: press('Session menu', 'Resume in a terminal…'),
        attachments: attach,
        attached: (page) => attach(page).then(() => press('Send')(page)),
      }))
        await shoot(`/sessions/${claude}`, { name, act });
    },
    async failing({ app, shoot }) {
      const { payments, ledger } = await failingCrew(app);
      await shoot(`/sessions/${payments}`);
      await shoot(`/sessions/${ledger}`, { name: 'no-folder' });
    },
  },

  task: {
    async empty({ app, shoot }) {
      await app.furnish();
      await app.user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
      await app.user.turn(await app.agent({ title: 'api' }), [tool('task_spawn', { command: 'sleep 3600' })]);
      await shoot(`/tasks/${(await app.user.until(() => app.user.board().tasks[0])).id}`);
    },
    busy: async ({ app, shoot }) => shoot(`/tasks/${(await busyCrew(app)).task}`),
    failing: async ({ app, shoot }) => shoot(`/tasks/${(await failingCrew(app)).task}`),
  },

  notes: {
    empty: ({ shoot }) => tour(shoot, '/notes', { new: press('New note') }),
    async busy({ app, shoot }) {
      await busyCrew(app);
      await shoot('/notes');
    },
    async failing({ app, shoot }) {
      await app.furnish();
      const note = { folder: 'shop', topic: 'Prices' };
      await app.user.call('note.append', { ...note, text: 'Prices include VAT.' });
      await shoot('/notes', {
        async act(page, phone) {
          await press('Edit')(page);
          await page.getByRole('textbox', { name: 'Note' }).fill('Prices include VAT, except for businesses.');
          const { text: base } = await app.user.call('note.get', note);
          await app.user.call('note.save', { ...note, base, text: `Prices are net, since ${phone ? 'May' : 'June'}.` });
          await press('Save')(page);
        },
      });
    },
  },

  reference: {
    empty: ({ shoot }) => shoot('/reference', { act: (page) => page.getByRole('searchbox').fill('teleport') }),
    busy: ({ shoot }) =>
      tour(shoot, '/reference', {
        async operation(page) {
          await page.getByRole('searchbox').fill('session.create');
          await page.getByText('session.create', { exact: true }).click();
        },
      }),
    failing: ({ shoot }) =>
      shoot('/reference', { act: (page) => refuse(page, 'openapi.json').then(() => page.reload()) }),
  },

  settings: {
    empty: ({ shoot }) => tour(shoot, '/settings', sections('Notifications')),
    async busy({ app, shoot }) {
      await busyCrew(app);
      await app.user.call('token.create', { name: 'Nightly export to accounting' });
      await app.user.call('channel.addWebhook', { url: `${app.world.model.url}/hook`, format: 'slack' });
      await tour(shoot, '/settings', {
        ...sections('General', 'Notifications', 'Checks'),
        trust: press(/^Actions for customer/, 'Trust…'),
        provider: press('Add provider'),
        rule: press('Add rule'),
        webhook: press('Add webhook'),
        pair: press('Pair a device'),
        token: press('New token'),
        async secret(page, phone) {
          await press('New token')(page);
          await page.getByLabel('Name', { exact: true }).fill(phone ? 'Shortcuts' : 'CI');
          await press('Make token')(page);
        },
      });
      Object.assign(app.world.env, { CREWDECK_PUBLIC_URL: 'https://desk.localhost' });
      await app.restart();
      await shoot('/settings', { name: 'qr', act: press('Pair a device') });
    },
    async failing({ app, shoot }) {
      await failingCrew(app);
      await tour(shoot, '/settings', { ...sections('Checks'), locate: press('Locate…') });
    },
  },
};
