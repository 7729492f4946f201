import { renameSync } from 'node:fs';
import { expect, type Page } from '@playwright/test';

export const LONG =
  'Migrate the checkout, invoicing and subscription renewals from the legacy payment gateway to the new one';

export const NOTES = `## What was compared

Three carriers, on the **1,240 parcels** of last quarter. Prices come from \`rates/2026.csv\`.

| Carrier | Median price | Late | Remarks |
| --- | --- | --- | --- |
| Post | $4.10 | 3.1% | No pick-up on Saturdays, and tracking arrives a day late |
| Courier | $6.85 | 0.4% | Signature on delivery |

1. Keep the post for parcels under 2 kg.
2. Offer the courier at checkout.

\`\`\`ts
export const carrierFor = (parcel: Parcel): Carrier => (parcel.grams < 2000 && !parcel.express ? post : courier);
\`\`\`
`;

export const spend = (costUsd?: number, input = 180_000) => ({ usage: { input, output: 9000, costUsd } });

/** A shot after clicks on the buttons, menu items, radio buttons or tree items that have these names. */
export const after = (name: string, ...names: (string | RegExp)[]) => ({
  name,
  async act(page: Page) {
    for (const label of names) {
      const [first, ...others] = (['button', 'menuitem', 'radio', 'treeitem'] as const).map((role) =>
        page.getByRole(role, { name: label, exact: true }),
      );
      await others
        .reduce((all, one) => all.or(one), first)
        .first()
        .click();
    }
  },
});

/** Goes to a button with Tab, and presses it with Enter. */
export async function tabTo(page: Page, name: string | RegExp) {
  const button = page.getByRole('button', { name, exact: true });
  await button.waitFor();
  for (let presses = 0; presses < 100; presses++) {
    if (await button.evaluate((element) => element === document.activeElement)) return page.keyboard.press('Enter');
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab does not reach ${name}`);
}

/** Presses a button by keyboard, and waits until its dialog has the focus. */
export async function openByKeys(page: Page, name: string | RegExp) {
  await tabTo(page, name);
  await expect(page.locator('[role=dialog]:focus-within')).toBeVisible();
}

/** A shot after the desktop has completed a dialog with the keyboard alone. The phone only watches. */
export const byKeys = (name: string, work: (page: Page) => Promise<unknown>) => ({
  name,
  async act(page: Page, phone: boolean) {
    if (phone) return;
    await work(page);
    await expect(page.locator('[role=dialog] form')).toBeHidden();
    await expect(page.locator('body :focus'), 'The focus is lost').toBeVisible();
  },
});

export const loseFolder = ({ world }) => renameSync(world.folder, `${world.folder}-moved`);

export const shopId = async ({ user }) => (await user.call('folder.list', {}))[0].id;
