import { renameSync } from 'node:fs';
import type { Page } from '@playwright/test';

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

export const loseFolder = ({ world }) => renameSync(world.folder, `${world.folder}-moved`);

export const shopId = async ({ user }) => (await user.call('folder.list', {}))[0].id;
