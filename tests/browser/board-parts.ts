import type { Locator, Page } from '@playwright/test';

export const script = (...steps: object[]) => JSON.stringify(steps);
export const FOREVER = { waitMs: 600_000 };

export const cardList = (page: Page) => page.getByRole('list', { name: 'Agents' });
export const cardOf = (page: Page, title: string) => cardList(page).getByRole('article', { name: title, exact: true });
export const inboxOf = (page: Page) => page.getByRole('region', { name: 'Inbox' });
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
