import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { App } from '../browser/fixtures.ts';
import { forever } from '../support/steps.ts';
import { relay, spawn, tool } from '../support/team.ts';
import { writeFiles } from '../support/world.ts';

const LONG_FOLDER = 'customer-billing-reconciliation-service-eu-west';
const spent = (costUsd: number) => ({ usage: { input: 48_000, output: 3100, costUsd } });
const CART = `export function total(lines: Line[], rate: number): number {
  const net = Math.round(lines.reduce((sum, line) => sum + line.price * line.count, 0));
  return Math.round(net * (1 + rate));
}
`;
const FINDINGS = `## Why totals were a cent off

The total was rounded **twice**: in \`cart.ts\`, and again after tax. See [the rule](https://example.test/vat).

| basket | before | after | the payment provider's own figure |
| --- | --- | --- | --- |
| 3 × 0.335 | 1.19 | 1.20 | 1.20 |
| 7 × 12.495 with a voucher | 103.53 | 104.08 | 104.08 |

\`\`\`ts
export const total = (lines: Line[], rate: number): number => roundToCents(netOf(lines) * (1 + rate)); // once
\`\`\`

1. Stored orders keep their totals.
2. Refunds use the same helper.`;
const PLAN = `1. Add \`orders.currency\`, filled from the shop's default.
2. Convert at checkout, and store the rate with the order.
3. Show both amounts on the invoice.`;

/** What a scripted agent does on being told each of these. */
const JOBS = {
  'Totals are sometimes a cent off. Find out why, and fix it.': [
    { think: 'Rounding is the likely cause, so the cart comes first.' },
    { read: 'src/cart.ts' },
    { run: 'grep -rn Math.round src' },
    { edit: 'src/cart.ts', from: 'Math.round(lines', to: '(lines' },
    { say: FINDINGS },
    spent(0.61),
  ],
  'Now cover it with tests.': [
    {
      todos: [
        { text: 'Test baskets that end in half a cent', status: 'completed' },
        { text: 'Test refunds of orders that were paid partly with a voucher', status: 'in_progress' },
        { text: 'Run the whole suite', status: 'pending' },
      ],
    },
    { write: 'src/cart.test.ts', text: "test('rounds once', () => expect(total(basket, 0.19)).toBe(120));\n" },
    { run: 'npm run migrate -- --database postgres://localhost/shop_test --to 20270102_add_currency_to_orders' },
  ],
  'Ship order history with your team.': [
    tool('workspace_note', { action: 'append', topic: 'Order history API', text: `${PLAN}\n\n${FINDINGS}` }),
    relay('$chat:web', 'Build the order history page.'),
    tool('agent_read', { chatId: '$chat:checkout' }),
    spawn('scout', 'List every caller of the orders table.'),
    tool('task_spawn', {
      command: 'for n in $(seq 80); do echo "PASS src/orders/case-$n.test.ts (12 ms)"; done; sleep 3600',
    }),
    { say: 'The page is with web, and scout is listing the callers.' },
    spent(1.42),
  ],
  'Build the order history page.': [{ say: 'The table is in; paging is next.' }, spent(0.38), { run: 'sleep 3600' }],
  'List every caller of the orders table.': [
    { say: 'Eleven callers so far, three of them raw SQL.' },
    spent(0.07),
    forever,
  ],
  'Plan prices in several currencies.': [{ plan: PLAN }],
  'Choose a queue for the receipts.': [
    { ask: 'Which queue should send the receipts?', options: ['Postgres, with SKIP LOCKED', 'Redis', 'Amazon SQS'] },
  ],
  'Say in the README how to run it.': [
    { edit: 'README.md', from: 'A shop.', to: 'A shop.\n\nRun it with `npm start`.' },
  ],
  'Upgrade the payment library.': [
    { run: 'grep -r stripe missing-folder' },
    { fail: 'API Error: 529 {"type":"overloaded_error","message":"Overloaded"}. Try again in a few minutes.' },
  ],
  'Rebuild the search index.': [{ say: 'Reading 40,000 products.' }, { crash: 'JavaScript heap out of memory' }],
  'Translate the storefront.': [{ rateLimitMs: 3_600_000 }],
  'Build the release.': [
    tool('task_spawn', { command: 'echo "src/cart.ts(2,9): error TS2304: Cannot find name Line" >&2; exit 2' }),
  ],
};

/** The folders `shop` and one with a long name, and a provider that knows the jobs. */
async function furnish({ world, user }: App) {
  world.write({ 'src/cart.ts': CART, 'README.md': 'A shop.\n' });
  const command = join(world.base, 'jobs.json');
  writeFileSync(command, JSON.stringify(Object.entries(JOBS).map(([when, steps]) => ({ when, steps }))));
  const other = join(world.home, LONG_FOLDER);
  mkdirSync(other);
  for (const path of [world.folder, other]) await user.call('folder.add', { path });
  await user.call('provider.add', { id: 'scripted', kind: 'scripted', command, concurrency: 20 });
  for (const prefix of ['grep', 'sleep', 'echo', 'seq']) {
    await user.call('rule.add', { folder: 'shop', grant: { kind: 'command', prefix, sandboxedOnly: false } });
  }
  return other;
}

const [FIX, TEST, SHIP, , , CURRENCIES, QUEUE, DOCUMENT, UPGRADE, REINDEX, TRANSLATE, RELEASE] = Object.keys(JOBS);

/** A team at work, requests of each kind, and a backlog of stowed and archived sessions. */
export async function busyCrew(app: App) {
  const { user, world } = app;
  const other = await furnish(app);
  writeFiles(other, {
    '.mcp.json': '{\n  "mcpServers": { "ledger": { "command": "node", "args": ["ledger.js"] } }\n}\n',
  });
  for (let week = 1; week <= 24; week++) {
    const id = await app.agent({ title: `Reconcile the ledger of week ${week}`, folder: LONG_FOLDER });
    await user.call('session.update', { id, onBoard: false, archived: week % 4 === 0 });
  }
  const checkout = await app.agent({ title: 'checkout', approval: 'instant' });
  await user.turn(checkout, FIX);
  await user.send(checkout, TEST);
  await user.nextApproval(checkout);
  await user.send(checkout, 'When that is done, add a line to the changelog and tell me which orders were affected.');
  const [lead, web] = [await app.agent({ title: 'lead' }), await app.agent({ title: 'web' })];
  await user.call('team.add', { id: web, teamOf: lead, owns: 'src/pages' });
  await user.send(lead, SHIP);
  await user.call('approval.allow', { id: (await user.nextApproval(lead)).id });
  await user.sessionWhere(lead, ({ state }) => state === 'idle');
  const title = 'Prices in several currencies for the storefront, the invoices and the monthly export to accounting';
  for (const settings of [
    { title, folder: LONG_FOLDER, mode: 'plan', prompt: CURRENCIES },
    { title: 'receipts', prompt: QUEUE },
    { title: 'docs', prompt: DOCUMENT },
  ] as const) {
    await user.nextApproval(await app.agent(settings));
  }
  for (const topic of ['Release checklist', 'What accounting needs from the monthly export, and in which format']) {
    await user.call('note.append', { folder: LONG_FOLDER, topic, text: PLAN });
  }
  mkdirSync(join(world.home, 'website'));
  return { checkout, lead, task: user.board().tasks[0].id };
}

/** A failed turn, a crash, a rate limit, a failed task, a missing program and a folder that is gone. */
export async function failingCrew(app: App) {
  const { user } = app;
  const other = await furnish(app);
  await user.call('provider.add', { id: 'gateway', kind: 'claude', command: '/opt/gateway/bin/claude' });
  const ledger = await app.agent({ title: 'ledger', folder: LONG_FOLDER });
  rmSync(other, { recursive: true });
  const payments = await app.agent({ title: 'payments' });
  await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  for (const [id, job] of [
    [ledger, 'Reconcile December.'],
    [payments, UPGRADE],
    [await app.agent({ title: 'search' }), REINDEX],
    [await app.agent({ title: 'invoices', provider: 'gateway' }), 'Number the invoices by year.'],
  ]) {
    await user.send(id, job);
    await user.sessionWhere(id, ({ state }) => state === 'error');
  }
  await app.agent({ title: 'release', prompt: RELEASE });
  await app.agent({ title: 'translations', prompt: TRANSLATE });
  const task = await user.until(() => user.board().tasks.find(({ status }) => status !== 'running'));
  return { payments, ledger, task: task.id };
}
