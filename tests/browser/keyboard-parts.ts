import { expect, type Locator, type Page } from '@playwright/test';

export function keysOf(page: Page) {
  async function press(...keys: string[]) {
    for (const key of keys) await page.keyboard.press(key);
  }
  /** Waits for the focus to get there by itself. */
  async function at(target: Locator, ...keys: string[]) {
    await expect(target).toBeFocused();
    await press(...keys);
  }
  /** Fails if it takes more presses than a person would put up with. */
  async function walk(key: string, target: Locator, ...keys: string[]) {
    for (let left = 14; left > 0 && !(await target.evaluate((one) => one === document.activeElement)); left--) {
      await press(key);
    }
    await at(target, ...keys);
  }
  return {
    press,
    at,
    walk,
    async write(field: Locator, text: string, ...keys: string[]) {
      await at(field);
      await page.keyboard.insertText(text);
      await press(...keys);
    },
    async choose(menu: Locator, name: string, key = 'Tab') {
      await walk(key, menu, 'Enter');
      await at(page.getByRole('menuitem').first());
      await walk('ArrowDown', page.getByRole('menuitem', { name, exact: true }), 'Enter');
    },
  };
}
