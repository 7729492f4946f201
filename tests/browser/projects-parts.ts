import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { button } from './board-parts.ts';
import { openShop } from './changes-parts.ts';
import { expect } from './fixtures.ts';

export const done = (summary = 'Done.') => ({ call: 'complete_step', input: { summary } });

export const columnOf = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const tileOf = (within: Page | Locator, name: string) => within.getByRole('article', { name, exact: true });
export const titlesIn = (page: Page, name: string) => columnOf(page, name).locator('[data-card]');
export const goTo = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name }).click();

export async function confirm(page: Page, action: string) {
  await button(page.getByRole('dialog'), action).click();
}

/** Answers a request once it has stood still for long enough to take a click. */
export async function answer(within: Locator, name: string) {
  await expect(button(within, name)).toHaveAttribute('aria-disabled', 'false');
  await button(within, name).click();
}

/** The project `Shop`, whose scripted workers play the first scene named by words in their message, or else finish. */
export async function openProject(app, settings = {}, scenes: Record<string, object[]> = {}) {
  const { world, user } = app;
  await openShop(app, { 'README.md': 'Shop\n' });
  const listed = Object.entries(scenes).map(([when, steps]) => ({ when, steps }));
  world.write({ '../scenes.json': JSON.stringify([...listed, { steps: [done()] }]) });
  await user.call('provider.update', { id: 'scripted', command: join(world.home, 'scenes.json') });
  const { paused = false, ...rest } = settings as { paused?: boolean };
  const { id } = await user.call('project.create', { name: 'Shop', folder: 'shop', provider: 'scripted', ...rest });
  await user.call('project.update', { project: id, paused });
  const card = (cardId: string) => app.user.call('card.get', { id: cardId });
  return {
    id,
    card,
    show: () => app.open(`/projects/${id}`),
    add: async (title: string, more = {}) => (await app.user.call('card.add', { project: id, title, ...more })).id,
  };
}
