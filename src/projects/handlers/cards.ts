import { eq } from 'drizzle-orm';
import {
  type Card,
  type Column,
  columnNames,
  type Handlers,
  type ParsedInput,
  priorities,
  Refusal,
} from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import { type CardRow, isFinished } from '../card-records.ts';
import type { Context } from '../context.ts';
import { setDependencies } from '../dependencies.ts';
import { assertEnforced } from '../enforced.ts';
import { assertOnBranch, repositoryOf } from '../landing/land.ts';
import { FRESH_TRIES, followSettings, leaveStep, stepsOf } from '../progress.ts';
import { cardDependencies, cards as cardTable, verifyRuns } from '../tables.ts';
import { halt } from './halt.ts';

type Settings = Omit<ParsedInput<'card.update'>, 'id'>;

const FROM_THE_START = { ...FRESH_TRIES, steps: null, stepIndex: null };

function change(
  context: Context,
  card: CardRow,
  { priority, provider, workflow, dependsOn, ...plain }: Settings,
): void {
  const { cards, providers, workflows } = context;
  const name = workflow && workflows.get(workflow).name;
  if (name !== undefined && name !== card.workflow && card.steps && !isFinished(card)) {
    throw new Refusal(
      'conflict',
      'workflow: the card has started. Move it to the backlog to give it another.',
      'workflow',
    );
  }
  cards.update(card, {
    ...plain,
    urgency: priority && priorities.indexOf(priority),
    providerId: provider && providers.get(provider).id,
    workflow: name,
    ...(plain.blocked === null && card.blocked !== null && FRESH_TRIES),
  });
  if (provider || workflow) assertEnforced(context, card.projectId);
  if (dependsOn) setDependencies(context, card, dependsOn);
}

export function addCard(
  context: Context,
  { project: ref, ...settings }: ParsedInput<'card.add'>,
  origin: Partial<CardRow> = {},
): Card {
  const { store, projects, cards, clock } = context;
  return store.transaction(() => {
    const project = projects.row(ref);
    const number = project.lastNumber + 1;
    const values = {
      id: newId('k'),
      projectId: project.id,
      number,
      title: settings.title,
      urgency: priorities.indexOf('medium'),
      createdAt: clock.now(),
    };
    const card = store.db
      .insert(cardTable)
      .values({ ...values, ...origin })
      .returning()
      .get();
    projects.update(project.id, { lastNumber: number });
    change(context, card, settings);
    return cards.get(card.id);
  });
}

/** What becomes of a card at rest that the user puts in a column. Undefined: no step of its workflow runs there. */
function placed(context: Context, card: CardRow, column: Column, wasRunning: boolean): Partial<CardRow> | undefined {
  if (column === 'done') {
    const work = context.workOf(card.id);
    const away = work.isAway() ? ' They are not in the folder, so commit them before their ChangeSets expire.' : '';
    const note =
      card.shelf || work.hasPending()
        ? `You moved it to Done, which neither verifies nor commits its changes.${away}`
        : null;
    return { blocked: null, commit: work.lastCommit(), note };
  }
  if (column === 'wont_do') return { blocked: null, phase: 'shelving' };
  if (column === 'backlog') return FROM_THE_START;
  const steps = stepsOf(context, isFinished(card) ? { ...card, steps: null } : card);
  const stepIndex = steps.findIndex((step) => step.column === column);
  return stepIndex < 0 ? undefined : { steps, stepIndex, ...FRESH_TRIES, blocked: wasRunning ? card.blocked : null };
}

function place(context: Context, card: CardRow, column: Column, wasRunning: boolean): void {
  const changes = placed(context, card, column, wasRunning);
  const blocked = `You moved it to ${columnNames[column]}, where its workflow has no step. Unblock it to go on.`;
  if (changes) leaveStep(context, card, { column, ...changes });
  else context.cards.update(card, { column, blocked, ...(isFinished(card) && FROM_THE_START) });
}

export async function deleteCard(context: Context, id: string): Promise<void> {
  const { store, cards, projects } = context;
  await halt(context, id, 'It is being deleted.');
  store.transaction(() => {
    const card = cards.find(id);
    if (!card) return;
    leaveStep(context, card, {});
    for (const { cardId } of store.db.select().from(cardDependencies).where(eq(cardDependencies.dependsOn, id)).all())
      cards.touch(cardId);
    store.db.delete(cardTable).where(eq(cardTable.id, id)).run();
    store.emit('board', { type: 'card.deleted', cardId: id, projectId: card.projectId });
    projects.touch(card.projectId);
  });
}

export function cardHandlers(context: Context) {
  const { store, cards, projects, workOf } = context;

  const detail = (id: string) => ({
    ...cards.get(id),
    description: cards.row(id).description,
    runs: cards.runs(id).map(({ sessionId, step, verdict, summary, startedAt }) => ({
      sessionId,
      step,
      verdict,
      summary,
      startedAt,
      machine: context.sessions.find(sessionId)?.machine ?? null,
    })),
    verifyRuns: store.db
      .select()
      .from(verifyRuns)
      .where(eq(verifyRuns.cardId, id))
      .all()
      .map(({ cardId: _, ...run }) => run),
    changeSetIds: workOf(id)
      .changeSets()
      .map((set) => set.id),
  });

  return {
    'card.list': ({ project }) => cards.views(eq(cardTable.projectId, projects.row(project).id)),
    'card.get': ({ id }) => detail(cards.ofSession(id)?.id ?? id),
    'card.add': (input) => addCard(context, input),
    'card.update': ({ id, ...settings }) => {
      followSettings(context, eq(cardTable.id, id), () => change(context, cards.row(id), settings));
      return settings.blocked ? halt(context, id, settings.blocked).then(() => cards.get(id)) : cards.get(id);
    },
    'card.move': async ({ id, column }) => {
      const before = cards.row(id);
      if (before.column === column) return cards.get(id);
      const move = (wasRunning: boolean) => store.transaction(() => place(context, cards.row(id), column, wasRunning));
      // A card at rest moves at once, before the dispatcher can start it.
      if (before.phase === 'idle') move(false);
      else {
        const wasRunning = await halt(context, id, 'You moved it while it was running. Unblock it to start again.');
        // A commit that has begun is seen through.
        if (before.phase !== 'landing' || cards.row(id).column !== 'done') move(wasRunning);
        else if (column !== 'done')
          throw new Refusal(
            'conflict',
            'The card landed before it could be moved. Revert it to take its changes back.',
          );
      }
      return cards.get(id);
    },
    'card.delete': ({ id }) => {
      const card = cards.row(id);
      cards.update(card, { blocked: card.blocked ?? 'It is being deleted.' });
      return deleteCard(context, id).then(() => null);
    },
    'card.unshelve': async ({ id }) => {
      const card = cards.row(id);
      if (!card.shelf || card.phase !== 'idle')
        throw new Refusal('conflict', 'id: this card has no shelved changes.', 'id');
      const result = await workOf(id).unshelve(card.shelf);
      if (result.status === 'done') cards.update(card, { shelf: null });
      return result;
    },
    'card.revert': async ({ id, confirmed }) => {
      const card = cards.row(id);
      const project = projects.row(card.projectId);
      const work = workOf(id);
      if (card.phase !== 'idle')
        throw new Refusal('conflict', 'id: the card is running. Block or move it first.', 'id');
      if (work.changeSets().length === 0)
        throw new Refusal('not_found', 'id: this card has no recorded changes.', 'id');
      const landedAs = work.lastCommit();
      const repository = landedAs && (await repositoryOf(context, project));
      if (repository) await Promise.all([assertOnBranch(context, project, repository), repository.assertReady()]);
      const result = await work.takeBack(`Revert "${card.title}"\n\nThis reverts commit ${landedAs}.`, confirmed);
      if (result.revert.status !== 'done') return result;
      store.transaction(() =>
        leaveStep(context, cards.row(id), {
          column: 'backlog',
          blocked: 'You reverted it. Unblock it to have it done again.',
          commit: null,
          ...FROM_THE_START,
        }),
      );
      return result;
    },
  } satisfies Partial<Handlers>;
}
