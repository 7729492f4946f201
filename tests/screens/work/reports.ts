import type { Entry } from '../stage.ts';
import { after, LONG, NOTES } from './parts.ts';

/** Gives the path of the last one. */
async function write(app, titles: string[], markdown = NOTES) {
  await app.furnish();
  const author = await app.agent({ title: 'Research into carriers and their prices' });
  await app.user.turn(
    author,
    titles.map((title) => ({ call: 'write_report', input: { title, markdown } })),
  );
  return { author, path: `/reports/${(await app.user.call('report.list', {}))[0].id}` };
}

export const reportsViews: Record<string, Entry> = {
  reports: {
    empty: ({ shoot }) => shoot('/reports'),
    async busy({ app, shoot }) {
      await write(app, [...Array.from({ length: 40 }, (_, week) => `Dependencies, week ${week + 1}`), LONG]);
      await shoot('/reports');
    },
    async failing({ app, shoot }) {
      await write(app, ['Carriers']);
      await shoot('/reports', { act: (page) => page.getByLabel('Filter reports').fill('zebra') });
    },
  },
  report: {
    empty: async ({ app, shoot }) => shoot((await write(app, ['Stock'], 'Nothing to report.')).path),
    busy: async ({ app, shoot }) => shoot((await write(app, [LONG], NOTES.repeat(4))).path),
    async failing({ app, shoot }) {
      const { author, path } = await write(app, ['Carriers']);
      await app.user.call('session.delete', { id: author });
      await shoot(path, after('', 'Delete report'));
    },
  },
};
