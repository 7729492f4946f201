import type { Page } from '@playwright/test';
import { allowCommands } from '../support/team.ts';

export const graphOf = (page: Page) => page.getByRole('region', { name: 'Graph' });
export const nodeOf = (page: Page, title: string) => graphOf(page).locator(`[data-node][aria-label^="${title}:"]`);
export const showAs = (page: Page, name: 'List' | 'Graph') => page.getByRole('radio', { name }).check();
export const wireOf = (page: Page, label: string) => page.locator(`[data-link="${label}"]`);

/** The links that the list or the graph draws, in words. */
export const drawnLinks = (page: Page, filter = '') =>
  page.locator(`[data-link]${filter}`).evaluateAll((wires) => wires.map((wire) => wire.dataset.link).sort());

/** Scripted agents with these titles, whose commands need no approval. Gives their ids. */
export async function crew(app, ...titles: string[]) {
  await app.furnish();
  await allowCommands(app.user);
  const ids: string[] = [];
  for (const title of titles) ids.push(await app.agent({ title }));
  return ids;
}
