import type { Page } from '@playwright/test';
import { button } from './board-parts.ts';
import { expect } from './fixtures.ts';

export const edit = (path: string, line: number, to: string) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });

export const diffOf = (page: Page) => page.getByRole('region', { name: 'Diff' });
export const filesOf = (page: Page) => page.getByRole('list', { name: 'Files' }).getByRole('button');

/** A repository that holds `files`, in which agents work unasked. */
export async function openShop(app, files: Record<string, string | Buffer>) {
  const { world, user } = app;
  world.write(files);
  for (const args of [['init'], ['add', '.'], ['commit', '--allow-empty', '-m', 'First']]) world.git(...args);
  await app.furnish();
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  return {
    agent: (title: string, settings = {}) => app.agent({ title, approval: 'instant', ...settings }),
    /** Runs a turn and gives the id of the session's latest ChangeSet. */
    async work(sessionId: string, ...steps: object[]) {
      await user.turn(sessionId, steps);
      return (await user.call('changes.summaries', { sessionId }))[0]?.id;
    },
  };
}

export async function commitAs(page: Page, message: string) {
  await button(page, 'Commit…').click();
  await page.getByLabel('Message', { exact: true }).fill(message);
  await button(page, 'Commit').click();
  await expect(page.getByRole('dialog')).toBeHidden();
}
