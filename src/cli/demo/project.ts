import type { Call, Input } from '../../contract/index.ts';
import type { Scenes } from '../../providers/index.ts';

type Steps = Scenes[number]['steps'];

/** The folder of the demo's project. It is apart from the shop, so that its commits disturb no other agent. */
export const projectFiles: Record<string, string> = {
  'package.json': '{\n  "name": "shipping",\n  "private": true,\n  "type": "module"\n}\n',
  'src/zones.js': "export const zones = { US: 'home', CA: 'near', DE: 'far' };\n",
};

const say = (text: string) => ({ say: text, everyMs: 180 });
const spend = (costUsd: number) => ({ usage: { input: costUsd * 90_000, output: costUsd * 3000, costUsd } });
const done = (summary: string) => ({ call: 'complete_step', input: { summary } });
const tested = (name: string, code: string, actual: string, expected: number): Steps => [
  { write: `src/${name}.js`, text: code },
  {
    write: `test/${name}.test.js`,
    text: `import assert from 'node:assert';\nimport test from 'node:test';\nimport { ${name} } from '../src/${name}.js';\n\ntest('${name}', () => assert.equal(${actual}, ${expected}));\n`,
  },
];

const REPORT = `Ship with **the post** at home and with **the courier** abroad. The figures are made up for the demo.

## Prices for one kilogram

| zone | post | courier |
| --- | --- | --- |
| home | $5.00 | $8.50 |
| near | $12.00 | $9.00 |
| far | $24.00 | $16.00 |

## Not established

- Whether either carrier insures an iron teapot.`;

/** Numbered from 1 in this order, each with what its first worker plays. The costs are made up. */
const cards: (Omit<Input<'card.add'>, 'project'> & { steps: Steps })[] = [
  {
    title: 'Weigh a parcel',
    description: 'Add `weigh(items)`, in **whole kilograms**. Carriers round up.',
    priority: 'high',
    steps: [
      say('I will sum the grams of the items and turn the sum into whole kilograms, with a test beside it.'),
      ...tested(
        'weigh',
        'export const weigh = (items) => Math.round(items.reduce((sum, { grams }) => sum + grams, 0) / 1000);\n',
        'weigh([{ grams: 1200 }])',
        2,
      ),
      spend(0.12),
      done('Added `weigh(items)` and a test.'),
    ],
  },
  {
    title: 'Price each zone',
    description: 'Add `rate(country)`: cents per kilogram for the zone of that country.',
    steps: [
      { read: 'src/zones.js' },
      say(
        'There are three zones. Each gets one rate in cents, and the country picks the zone, so a new country needs no new price.',
      ),
      ...tested(
        'rate',
        "import { zones } from './zones.js';\n\nconst cents = { home: 500, near: 900, far: 1600 };\n\nexport const rate = (country) => cents[zones[country]];\n",
        "rate('CA')",
        900,
      ),
      spend(0.09),
      done('Added `rate(country)`, in cents per kilogram.'),
    ],
  },
  {
    title: 'Quote the shipping of an order',
    description: 'Add `quote(items, country)`, from the weight and the rate.',
    workflow: 'review',
    dependsOn: ['#1', '#2'],
    steps: [
      say(
        'Both of the cards that this one builds on have landed, so the quote is their product: the weight of the parcel times the rate of its zone.',
      ),
      ...tested(
        'quote',
        "import { rate } from './rate.js';\nimport { weigh } from './weigh.js';\n\nexport const quote = (items, country) => weigh(items) * rate(country);\n",
        "quote([{ grams: 1200 }], 'US')",
        1000,
      ),
      spend(0.15),
      done('Added `quote(items, country)`, in cents.'),
    ],
  },
  {
    title: 'Compare the carriers',
    workflow: 'research',
    priority: 'low',
    steps: [
      say('I am comparing the post and the courier for each of the three zones, and will put the answer in a report.'),
      { call: 'write_report', input: { title: 'Which carrier for which zone', markdown: REPORT } },
      spend(0.21),
      done('The post at home, the courier abroad. The report has the prices.'),
    ],
  },
  {
    title: 'Free shipping for large orders',
    dependsOn: ['#3'],
    blocked: 'From what amount? Unblock this card to see a worker take it.',
    steps: [
      say('Nobody has named an amount, so I take fifty dollars and keep it in one place.'),
      ...tested('fee', 'export const fee = (total, quoted) => (total >= 5000 ? 0 : quoted);\n', 'fee(5000, 900)', 0),
      spend(0.06),
      done('Shipping is free from $50.'),
    ],
  },
];

export const projectScenes: Scenes = [
  {
    when: 'The card did not land',
    steps: [
      say(
        'Verify is right: 1,200 grams must count as two kilograms, and I rounded to the nearest. It has to round up.',
      ),
      { edit: 'src/weigh.js', from: 'Math.round', to: 'Math.ceil' },
      spend(0.04),
      done('Added `weigh(items)`, which rounds up, and a test.'),
    ],
  },
  {
    when: 'Your step: Review',
    steps: [
      say(
        'I am reading the diff as somebody who did not write it. It does what the card asks and nothing else, and a test covers it.',
      ),
      spend(0.05),
      done('Correct, and tested.'),
    ],
  },
  ...cards.map(({ title, steps }, index) => ({ when: `Card #${index + 1} ${title}`, steps })),
  {
    steps: [
      { call: 'wont_do_card', input: { reason: 'I am a scripted worker and can play only the cards of the demo.' } },
    ],
  },
];

export async function startProject(call: Call, path: string, script: string): Promise<void> {
  const folder = await call('folder.add', { path, name: 'demo-shipping' });
  await call('provider.add', { id: 'demo-worker', kind: 'scripted', command: script });
  const { id } = await call('project.create', {
    name: 'Shipping',
    folder: folder.id,
    provider: 'demo-worker',
    context: 'Money is in whole cents. Every function has a test.',
    workers: 2,
    verify: 'node --test',
  });
  for (const { steps: _, ...card } of cards) await call('card.add', { project: id, ...card });
}
