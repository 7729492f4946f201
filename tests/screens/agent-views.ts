import type { Entry } from './stage.ts';

export const agentViews: Record<string, Entry> = {
  sessions: {
    empty: ({ shoot }) => shoot('/sessions'),
    async busy({ app, shoot }) {
      await app.furnish();
      for (const title of ['api', 'web']) await app.user.turn(await app.agent({ title }), 'Add POST /orders');
      await shoot('/sessions');
      await shoot('/sessions', { name: 'palette', act: (page) => page.keyboard.press('Control+k') });
    },
    async failing({ app, shoot }) {
      await app.furnish();
      await app.user.turn(await app.agent({ title: 'api' }), [{ fail: 'The model is overloaded' }]);
      await shoot('/sessions');
    },
  },
};
