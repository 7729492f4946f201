import type { Input } from '../../contract/index.ts';
import type { Scenes } from '../../providers/index.ts';

type Role = Omit<Input<'session.create'>, 'folder'> & { prompt: string; steps: Scenes[number]['steps'] };

const say = (text: string, everyMs = 35) => ({ say: text, everyMs });
const todos = (done: number, ...texts: string[]) => ({
  todos: texts.map(
    (text, index) =>
      ({ text, status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending' }) as const,
  ),
});
const orderTasks = ['Write the order logic', 'Add the route', 'Run the tests'];

/** The demo's agents, each with its first message and what it plays in answer. The costs are made up. */
export const cast: Role[] = [
  {
    title: 'review',
    mode: 'chat',
    prompt: 'How are prices stored, and is anything wrong with that?',
    steps: [
      { read: 'src/catalog.js' },
      { read: 'src/money.js' },
      say(
        'Prices are **whole cents**, which is right: sums never pick up floating-point error.\n\n| value | shown | expected |\n| --- | --- | --- |\n| `450` | $4.5 | $4.50 |\n| `3900` | $39 | $39.00 |\n\n```js\nformat(450); // "$4.5"\n```\n\nStorage is sound; only `format` is wrong, as it drops trailing zeros.',
        10,
      ),
      { usage: { input: 14_200, output: 310, costUsd: 0.07 } },
    ],
  },
  {
    title: 'search',
    mode: 'plan',
    prompt: 'Plan a product search.',
    steps: [
      { read: 'src/routes.js' },
      { usage: { input: 21_000, output: 640, costUsd: 0.12 } },
      { waitMs: 1500 },
      {
        plan: '1. Add `search(query)` in `src/search.js`, matching names without regard to case.\n2. Leave the routes to the api agent, which is editing them.',
      },
      {
        write: 'src/search.js',
        text: "import { products } from './catalog.js';\n\nexport const search = (query) =>\n  [...products.values()].filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));\n",
      },
      say('Added `search(query)`.'),
    ],
  },
  {
    title: 'web',
    approval: 'instant',
    prompt: 'Add a checkout button to the cart page.',
    steps: [
      { read: 'web/cart.html' },
      {
        edit: 'web/cart.html',
        from: '  <ul id="lines"></ul>\n',
        to: '  <ul id="lines"></ul>\n  <p>Total: <output id="total"></output></p>\n  <button id="checkout" disabled>Check out</button>\n',
      },
      { usage: { input: 32_500, output: 980, costUsd: 0.34 } },
      say(
        'The cart page now has a total and a checkout button. The button starts disabled, because an empty cart has nothing to order, and the total is an output element, so that a screen reader announces each change. I kept the markup inside the existing section, which means that the current styles apply without any new rules. The button will post to the orders route that the api agent is adding, so I have left that file alone.\n\nAdded a total and a checkout button to the cart page.',
        160,
      ),
    ],
  },
  {
    title: 'prices',
    prompt: 'Fix the price format: 450 shows as $4.5.',
    steps: [
      { think: 'Dividing by 100 drops trailing zeros. Intl.NumberFormat also handles thousands.', everyMs: 30 },
      { read: 'src/money.js' },
      say('Plain division drops the trailing zero.'),
      { usage: { input: 18_300, output: 420, costUsd: 0.18 } },
      {
        edit: 'src/money.js',
        from: "'$' + cents / 100",
        to: "(cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' })",
      },
      { ask: 'Should whole amounts keep their cents?', options: ['Yes: $39.00', 'No: $39'] },
    ],
  },
  {
    title: 'api',
    approval: 'instant',
    stepBudget: 20,
    prompt: 'Add POST /orders, with a test.',
    steps: [
      todos(0, ...orderTasks),
      { read: 'src/routes.js' },
      {
        write: 'src/orders.js',
        text: "import { products } from './catalog.js';\n\nexport function createOrder(lines) {\n  const cents = lines.reduce((sum, { id, count }) => sum + products.get(id).cents * count, 0);\n  return { lines, cents };\n}\n",
      },
      todos(1, ...orderTasks),
      {
        edit: 'src/routes.js',
        from: '\n\nexport const routes = {\n',
        to: "\nimport { createOrder } from './orders.js';\n\nexport const routes = {\n  'POST /orders': ({ lines }) => createOrder(lines),\n",
      },
      {
        write: 'test/orders.test.js',
        text: "import assert from 'node:assert';\nimport test from 'node:test';\nimport { createOrder } from '../src/orders.js';\n\ntest('an order sums its lines', () => {\n  assert.equal(createOrder([{ id: 'tea', count: 2 }]).cents, 900);\n});\n",
      },
      todos(2, ...orderTasks),
      say('Added `POST /orders` and a test for the total.'),
      { usage: { input: 58_000, output: 2100, costUsd: 0.61 } },
      { run: 'npm test', reason: 'Check the new route before reporting back' },
      todos(3, ...orderTasks),
      say('`POST /orders` is in. The test run is above.'),
    ],
  },
  {
    title: 'docs',
    approval: 'instant',
    prompt: 'Describe the routes in the README.',
    steps: [
      { read: 'README.md' },
      {
        edit: 'README.md',
        from: 'demo stops.\n',
        to: 'demo stops.\n\n## Routes\n\n- `GET /products` lists the catalog.\n- `POST /orders` takes `lines` and answers with the total in cents.\n',
      },
      { usage: { input: 9400, output: 260, costUsd: 0.05 } },
      say(
        'The README now lists both routes. My turn holds that file until it ends, so the release agent, which wants it too, waits instead of writing over my work. Afterwards each of us has a ChangeSet of our own, and you can revert or commit either one without touching the lines of the other.\n\nDescribed the routes in the README.',
        220,
      ),
    ],
  },
  {
    title: 'release',
    approval: 'instant',
    prompt: 'Prepare version 1.0.0.',
    steps: [
      say('I will name the version in the README, and then let npm set it.', 120),
      { edit: 'README.md', from: '# Shop\n', to: '# Shop 1.0.0\n' },
      { run: 'npm pkg set version=1.0.0 --no-update-notifier', reason: 'Set the version in package.json' },
      { usage: { input: 7800, output: 190, costUsd: 0.04 } },
      say('Version 1.0.0 is set. A command changed `package.json`, so my ChangeSet marks that file as inferred.'),
    ],
  },
];

export const scenes: Scenes = [
  ...cast.map(({ prompt, steps }) => ({ when: prompt, steps })),
  {
    steps: [
      say('I am a scripted agent and can play only my own scene. Run `crewdeck` to work with Claude Code or Codex.'),
    ],
  },
];
