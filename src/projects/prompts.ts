import { cardName, type WorkflowStep } from '../contract/index.ts';
import { quote } from '../sessions/index.ts';
import type { CardRow } from './card-records.ts';
import type { Context } from './context.ts';
import type { ProjectRow } from './project-records.ts';

const DIFF_CHARS = 100_000;
const OUTPUT_CHARS = 12_000;
const VERDICTS = {
  completed: 'completed',
  finished: 'finished',
  sent_back: 'sent the card back',
  wont_do: "said it won't be done",
};

export const GO_ON = 'Go on with your card, and call complete_step when your step is done.';
export const NUDGE =
  'Your turn ended without a verdict. If your step is done, call complete_step. If it is not, go on. If you need the user, call ask_user; if the card should not be done, call wont_do_card.';

export const landingFailed = (what: string, output: string): string =>
  `The card did not land: ${what}\n\n${quote(output.slice(-OUTPUT_CHARS).trimEnd())}\n\nMend this, then call complete_step again. The new summary replaces your last, in the commit too, so describe the whole step and not only the repair.`;

function rules(project: ProjectRow, stepIndex: number): string {
  const landing = project.verify
    ? `Before the card lands, \`${project.verify}\` must pass with only this card's changes.`
    : '';
  const company = project.pool
    ? "This folder is your card's own copy of the branch."
    : 'Other workers may be changing other files in this folder, so failures in code that is not yours may be theirs.';
  return [
    'You are a worker on this card, and nobody is watching: do not wait for a reply in the chat.',
    `${company} Do not commit. ${landing}`.trim(),
    `End with exactly one of these tools: complete_step when your step is done, finish_card if the later steps are needless, ${stepIndex > 0 ? 'send_back if the step before yours must be done again, ' : ''}or wont_do_card if the card should not be done. Use ask_user for what only the user can decide, and create_card for other work that you find.`,
  ].join('\n');
}

/** All that a fresh worker knows. */
export function brief(
  { cards, workOf }: Context,
  project: ProjectRow,
  card: CardRow,
  steps: WorkflowStep[],
  stepIndex: number,
): string {
  const step = steps[stepIndex];
  const runs = cards.runs(card.id);
  const handOffs = runs.flatMap(({ step: name, verdict, summary }) =>
    verdict ? `**${name}** ${VERDICTS[verdict]}: ${summary}` : [],
  );
  const foundations = cards
    .get(card.id)
    .dependsOn.map((id) => `- ${cardName(cards.row(id))}: ${cards.runs(id).at(-1)?.summary || 'done'}`);
  const diff = runs.length > 0 ? workOf(card.id).diff() : '';
  const cut = diff.length > DIFF_CHARS ? '\n\nThe diff goes on; read the files for the rest.' : '';
  const sections: [string, string | undefined][] = [
    [`The project: ${project.name}`, project.context],
    ['Cards that this one builds on', foundations.join('\n')],
    ['Hand-offs so far', handOffs.join('\n\n')],
    ["This card's changes so far", diff && quote(diff.slice(0, DIFF_CHARS).trimEnd()) + cut],
    [
      `Your step: ${step?.name}${steps.length > 1 ? ` (${stepIndex + 1} of ${steps.length})` : ''}`,
      step?.instructions || 'Do what the card asks.',
    ],
    ['How to work', rules(project, stepIndex)],
  ];
  const parts = [
    `Card ${cardName(card)}`,
    card.description,
    ...sections.map(([heading, text]) => text?.trim() && `## ${heading}\n\n${text}`),
    card.message,
  ];
  return parts.filter((part) => part?.trim()).join('\n\n');
}
