import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Call } from '../../contract/index.ts';
import type { Scenes } from '../../providers/index.ts';

const use = (call: string, input: object) => ({ call, input });
const say = (text: string) => ({ say: text, everyMs: 35 });
/** The costs are made up. */
const cost = (costUsd: number) => ({ usage: { input: 18_000, output: 400, costUsd } });
const report = (status: string, summary: string) => use('report_progress', { status, summary });
const send = (title: string, message: string) => use('agent_send', { targetChatId: `$chat:${title}`, message });
const answer = (message: string) => use('agent_send', { targetChatId: '$from', message });
const hire = (title: string, hat: string, scope: string) => [
  use('agent_create', { title }),
  use('assign_hat', { chatId: `$chat:${title}`, hat, scope }),
  use('watch_session', { chatId: `$chat:${title}` }),
];

const scenes: Scenes = [
  {
    when: 'The user has answered you',
    steps: [cost(0.04), report('done', '`docs/prices.md` is written and checked against the code.'), say('Done.')],
  },
  {
    when: 'has just set this goal',
    steps: [
      ...hire('guide', 'Writer', 'Writes the pages under docs/, and changes no code.'),
      ...hire('facts', 'Checker', 'Compares each claim in the guide with the code.'),
      send('guide', 'Draft the guide to prices.'),
      cost(0.09),
      report('working', 'The writer is drafting the guide. The checker reads it next.'),
    ],
  },
  {
    when: 'went idle: "guide"',
    steps: [
      send('facts', 'Check the draft against the code.'),
      cost(0.05),
      report('working', 'The draft is being checked.'),
    ],
  },
  {
    when: 'went idle: "facts"',
    steps: [
      cost(0.05),
      report(
        'blocked',
        'The guide is right, but the code does not say whether prices include tax. May the guide leave that open?',
      ),
    ],
  },
  { when: 'You are the brain', steps: [cost(0.02), say('Nothing new to hand out.')] },
  {
    when: 'Draft the guide',
    steps: [
      { read: 'src/catalog.js' },
      say('Prices are kept in the catalog, so the guide starts there.'),
      { write: 'docs/prices.md', text: '# Prices\n\nEvery price in `src/catalog.js` is a whole number of cents.\n' },
      cost(0.14),
      answer('The draft is in docs/prices.md.'),
    ],
  },
  {
    when: 'Check the draft',
    steps: [
      { read: 'docs/prices.md' },
      { read: 'src/catalog.js' },
      cost(0.08),
      answer('It agrees with the code. Neither mentions tax.'),
    ],
  },
  { steps: [{ read: 'src/catalog.js' }, cost(0.03), say('Every product has a name and a price in whole cents.')] },
];

/** The orchestrator starts paused, so that the board stays readable until the visitor resumes it. */
export async function addAutomation(call: Call, folder: string, base: string): Promise<void> {
  const command = join(base, 'automation.json');
  await writeFile(command, JSON.stringify(scenes));
  const { id: provider } = await call('provider.add', { id: 'demo-automation', kind: 'scripted', command });
  await call('orchestrator.create', {
    name: 'Price guide',
    goal: 'Write a guide to how the shop stores prices, and have a second agent check it against the code.',
    folder,
    provider,
    approval: 'instant',
    gapSeconds: 5,
    paused: true,
  });
  await call('repeat.add', {
    title: 'Catalog check',
    prompt: 'Check that every product in the catalog has a name and a price.',
    folder,
    provider,
    mode: 'chat',
    schedule: { type: 'weekly', value: 'weekdays 9am' },
  });
}
