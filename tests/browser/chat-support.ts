import type { Page } from '@playwright/test';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** A command that keeps its turn running until the test writes the file `go`. */
export const UNTIL_GO = { run: 'until [ -e go ]; do sleep 0.05; done; rm go' };

/** Opens the panel of a new session whose edits and commands need no approval. */
export async function openChat(app, page: Page, settings = {}) {
  await app.furnish();
  for (const kind of ['edits', 'all_commands']) await app.user.call('rule.add', { folder: 'shop', grant: { kind } });
  const id = await app.agent({ title: 'api', ...settings });
  await app.open(`/sessions/${id}`);
  const field = page.getByRole('textbox', { name: 'Message api' });
  await field.waitFor();
  return {
    id,
    field,
    log: page.getByRole('log', { name: 'Transcript' }),
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    async say(text: string, key = 'Enter') {
      await field.fill(text);
      await field.press(key);
    },
  };
}
