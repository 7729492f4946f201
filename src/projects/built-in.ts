import { blankStep, type Workflow, type WorkflowStep } from '../contract/index.ts';

const step = (name: string, instructions: string, more: Partial<WorkflowStep> = {}): WorkflowStep => ({
  ...blankStep,
  name,
  instructions,
  ...more,
});

const implement = step(
  'Implement',
  'Do what the card asks, following the conventions of the code around it. Add or update tests, and run them.',
);

export const builtIn: Omit<Workflow, 'origin'>[] = [
  { name: 'task', description: 'One worker does the card.', steps: [implement] },
  {
    name: 'review',
    description: 'One worker implements; a fresh one reviews the diff and may send it back.',
    steps: [
      implement,
      step(
        'Review',
        'Review the changes as someone who did not write them. Check that they do all that the card asks and nothing else, that they are correct, and that tests cover them; run the tests. If something must change, call send_back and say exactly what, rather than changing it yourself.',
        { column: 'review', required: true },
      ),
    ],
  },
  {
    name: 'research',
    description: 'Ends in a report.',
    steps: [
      step(
        'Research',
        'Find the answer to the card without changing the code. Save it with write_report: the answer first, then the evidence, then what you could not establish.',
        { produces: 'report' },
      ),
    ],
  },
  {
    name: 'breakdown',
    description: 'Ends in new cards.',
    steps: [
      step(
        'Break down',
        'Study the code, and split the card into small cards with create_card, without doing the work. Each must make sense to a worker who knows nothing else, and must leave the tests passing. Use dependsOn where one needs another, or where two would change the same lines.',
        { produces: 'cards' },
      ),
    ],
  },
];
