import { type Command, InvalidArgumentError } from 'commander';
import {
  type Call,
  type Card,
  type CardDetail,
  type Column,
  cardName,
  columnNames,
  columns,
  formatSpend,
  priorities,
  whyWaiting,
} from '../../contract/index.ts';
import { onHub, orNone, repeated, textArgument } from '../action.ts';
import { describeCommit, describeRevert } from '../describe-changes.ts';
import { fields, indent, table } from '../output.ts';

/** For more dependencies than this, one list of a large project is the quicker. */
const FETCHED_SINGLY = 40;

interface CardFlags {
  title?: string;
  description?: string;
  priority?: string;
  provider?: string;
  model?: string;
  workflow?: string;
  dependsOn?: string[];
}

/** Takes a name as the board shows it, too: "In Progress" or "Won't Do". */
const oneOf =
  <T extends string>(choices: readonly T[]) =>
  (typed: string): T => {
    const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, '');
    const choice = choices.find((name) => letters(name) === letters(typed));
    if (!choice) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    return choice;
  };

const withCardFlags = (command: Command) =>
  command
    .option('--description <markdown>', 'what is to be done, or - to read it from standard input')
    .option('--priority <priority>', priorities.join(', '), oneOf(priorities))
    .option('--provider <provider>', "in place of the project's")
    .option('--model <model>', "in place of the project's")
    .option('--workflow <workflow>', "in place of the project's")
    .option('--depends-on <cards...>', 'ids or numbers of cards that must be Done first; may be repeated', repeated);

const settingsOf = async ({ description, priority, provider, model, workflow, dependsOn }: CardFlags) => ({
  description: description && (await textArgument(description)),
  dependsOn: dependsOn?.flatMap((refs) => refs.split(',')).filter(Boolean),
  priority,
  provider: orNone(provider),
  model: orNone(model),
  workflow: orNone(workflow),
});

async function doing(call: Call, { phase, step, workerId }: Card): Promise<string> {
  if (phase !== 'working' || !step || !workerId) return '';
  const { hold, machine } = await call('session.get', { id: workerId });
  return hold?.gate === 'machine' ? hold.text : `Working: ${step.name}${machine ? ` on ${machine}` : ''}`;
}

function describeCard(card: CardDetail, state: string): string {
  const { id, priority, commit, note, description, runs, verifyRuns, changeSetIds } = card;
  const facts = {
    id,
    card: cardName(card),
    column: columnNames[card.column],
    priority,
    state: state || note,
    cost: formatSpend(card.spend),
    commit,
    changes: changeSetIds.join(' '),
    shelved: card.shelved ? 'yes' : null,
  };
  const history = runs.map(
    ({ step, sessionId, verdict, summary }) =>
      `${step} (${sessionId}): ${verdict?.replace('_', ' ') ?? 'no verdict'}${summary && `\n${indent(summary)}`}`,
  );
  const logs = verifyRuns
    .slice(-2)
    .map(
      ({ subject, passed, output }) => `Verify of the ${subject} ${passed ? 'passed' : 'failed'}:\n${indent(output)}`,
    );
  return [fields(facts), description, ...history, ...logs].filter(Boolean).join('\n\n');
}

export function addCardCommands(program: Command): void {
  const card = program.command('card').description("manage a project's cards");
  const onOne = (name: string, description: string) => card.command(name).description(description).argument('<id>');

  withCardFlags(
    card
      .command('add')
      .requiredOption('--project <project>', 'its id or name')
      .requiredOption('--title <title>', 'one line'),
  )
    .description('add a card and print its id; it starts as soon as it is ready')
    .action(
      onHub(async (call, flags: CardFlags & { project: string; title: string }) => {
        const added = await call('card.add', {
          project: flags.project,
          title: flags.title,
          ...(await settingsOf(flags)),
        });
        return [added, added.id];
      }),
    );
  card
    .command('list')
    .description('list the cards, oldest first')
    .requiredOption('--project <project>', 'its id or name')
    .action(
      onHub(async (call, input: { project: string }) => {
        const [project, cards] = await Promise.all([
          call('project.get', { project: input.project }),
          call('card.list', { project: input.project }),
        ]);
        const byId = new Map(cards.map((one) => [one.id, one]));
        const listed = cards.map((one) => ({ ...one, waiting: whyWaiting(one, project, (id) => byId.get(id)) }));
        const rows = listed.map(async (one) => ({
          id: one.id,
          column: columnNames[one.column],
          priority: one.priority,
          card: cardName(one),
          state: one.waiting ?? (await doing(call, one)),
        }));
        return [listed, table(await Promise.all(rows), 'No cards. Add one with `crewdeck card add`.')];
      }),
    );
  onOne('show', 'show a card with its hand-offs and verify log').action(
    onHub(async (call, _, id: string) => {
      const shown = await call('card.get', { id });
      const [own, { dependsOn }] = [{ project: shown.projectId }, shown];
      const [project, others] = await Promise.all([
        call('project.get', own),
        dependsOn.length > FETCHED_SINGLY
          ? call('card.list', own)
          : Promise.all(dependsOn.map((other) => call('card.get', { id: other }))),
      ]);
      const byId = new Map<string, Card>(others.map((one) => [one.id, one]));
      const waiting = whyWaiting(shown, project, (other) => byId.get(other));
      return [{ ...shown, waiting }, describeCard(shown, waiting ?? (await doing(call, shown)))];
    }),
  );
  withCardFlags(
    onOne('set', 'change a card; --depends-on replaces its dependencies, and "" drops a setting').option(
      '--title <title>',
      'one line',
    ),
  ).action(
    onHub(async (call, flags: CardFlags, id: string) => [
      await call('card.update', { id, title: flags.title, ...(await settingsOf(flags)) }),
      '',
    ]),
  );
  onOne('move', 'move a card, stopping its worker first')
    .argument('<column>', columns.join(', '), oneOf(columns))
    .action(onHub(async (call, _, id: string, column: Column) => [await call('card.move', { id, column }), '']));
  onOne('block', 'keep a card from running')
    .argument('<reason>')
    .action(onHub(async (call, _, id: string, blocked: string) => [await call('card.update', { id, blocked }), '']));
  onOne('unblock', 'let a card run again, with fresh tries').action(
    onHub(async (call, _, id: string) => [await call('card.update', { id, blocked: null }), '']),
  );
  onOne('unshelve', "put a card's shelved changes back in the folder").action(
    onHub(async (call, _, id: string) => {
      const result = await call('card.unshelve', { id });
      if (result.status !== 'done') process.exitCode = 1;
      return [result, describeRevert(result, () => 'Put back:')];
    }),
  );
  onOne('revert', "take a card's changes back, with a commit if it had landed")
    .option('--yes', 'also revert files that are inferred')
    .action(
      onHub(async (call, { yes }: { yes?: boolean }, id: string) => {
        const result = await call('card.revert', { id, confirmed: yes });
        if (result.revert.status !== 'done') process.exitCode = 1;
        return [
          result,
          [
            describeRevert(result.revert, () => 'Reverted:'),
            ...(result.commit ? [describeCommit(result.commit)] : []),
          ].join('\n'),
        ];
      }),
    );
  onOne('delete', 'stop and delete a card; its ChangeSets stay')
    .requiredOption('--yes', 'confirm')
    .action(onHub(async (call, _, id: string) => [await call('card.delete', { id }), '']));
}
