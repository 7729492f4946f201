import { and, eq, inArray, isNotNull, type SQL } from 'drizzle-orm';
import { type ApprovalOutcome, cardName, oneLine, type WorkflowStep } from '../contract/index.ts';
import { reportFault } from '../store/index.ts';
import type { CardRow } from './card-records.ts';
import type { Context } from './context.ts';
import { brief, GO_ON, NUDGE } from './prompts.ts';
import { cardRuns, cards as cardTable } from './tables.ts';

// How a card moves from step to step. Call each of these inside a transaction.

const SEND_BACKS = 3;
const HUB = { type: 'hub' } as const;

export const FRESH_TRIES = { nudges: 0, crashes: 0, sendBacks: 0, landingTries: 0, notBefore: null };

export const stepsOf = ({ workflows, projects }: Context, card: CardRow): WorkflowStep[] =>
  card.steps ?? workflows.get(card.workflow ?? projects.row(card.projectId).workflow).steps;

/** Ends the current step: its worker is put away, and with it whatever was to be said to it. */
export function leaveStep({ cards, sessions, signOffs }: Context, card: CardRow, changes: Partial<CardRow>): void {
  cards.update(card, {
    phase: 'idle',
    workerId: null,
    verdict: null,
    message: null,
    notBefore: null,
    note: null,
    nudges: 0,
    ...changes,
  });
  signOffs.withdraw(card.id);
  if (card.workerId && sessions.find(card.workerId)) sessions.archive(card.workerId).catch(reportFault);
}

/** The card's worker goes on with `message`, once the dispatcher has a slot for it. */
export function backToWorker({ cards }: Context, card: CardRow, message: string, changes: Partial<CardRow> = {}): void {
  const column = card.steps?.[card.stepIndex ?? 0]?.column;
  cards.update(card, { phase: 'idle', verdict: null, note: null, message, column, ...changes });
}

/** For a card that has used up its tries: the next worker must not build on what it leaves. */
export const givenUp = (reason: string) => ({ blocked: reason, phase: 'shelving' }) as const;

/** Who is to do a started card's current step. */
function agentFor({ projects }: Context, card: CardRow) {
  const project = projects.row(card.projectId);
  // A model belongs to a provider, so one that is set at a wider level does not carry over to another provider.
  const levels = [card.steps?.[card.stepIndex ?? 0] ?? card, card, project];
  const providerId = levels.find((level) => level.providerId)?.providerId ?? project.providerId;
  const fits = (index: number) => levels.slice(index).find((level) => level.providerId)?.providerId === providerId;
  return { providerId, pool: project.pool, model: levels.find((level, index) => level.model && fits(index))?.model };
}

/** Makes a change of settings. A resting card to which it gives another provider, model or pool goes on with a fresh worker. */
export function followSettings(context: Context, where: SQL, change: () => void): void {
  const { cards } = context;
  const agentOf = (card: CardRow) => JSON.stringify(agentFor(context, card));
  const lacksMachine = ({ workerId }: CardRow) => context.sessions.find(workerId ?? '')?.hold?.gate === 'machine';
  const resting = cards
    .rows(and(where, inArray(cardTable.phase, ['idle', 'shelving', 'working']), isNotNull(cardTable.workerId)))
    .filter((card) => card.phase !== 'working' || lacksMachine(card));
  const before = resting.map(agentOf);
  change();
  for (const [index, { id }] of resting.entries()) {
    const card = cards.row(id);
    // A verdict from a turn that lost its machine may have outrun the changes.
    const { phase, verdict, note } =
      card.phase === 'working' ? ({ phase: 'idle', verdict: null, note: null } as const) : card;
    const message = card.message === NUDGE ? null : card.message;
    if (agentOf(card) !== before[index]) leaveStep(context, card, { phase, verdict, message, note });
  }
}

function hire(context: Context, card: CardRow, steps: WorkflowStep[], stepIndex: number): string {
  const { store, projects, sessions, providers, clock } = context;
  const project = projects.row(card.projectId);
  const step = steps[stepIndex] as WorkflowStep;
  const title = oneLine(cardName(card), 80) + (steps.length > 1 ? ` (${step.name})` : '');
  const text = brief(context, project, card, steps, stepIndex);
  const { providerId, model, pool } = agentFor(context, { ...card, steps, stepIndex });
  const sessionId = sessions.create({
    kind: 'worker',
    onBoard: false,
    title,
    folderId: project.folderId,
    approval: project.approval,
    providerId: providers.get(providerId).id,
    model,
    pool,
  });
  store.db.insert(cardRuns).values({ sessionId, cardId: card.id, step: step.name, startedAt: clock.now() }).run();
  sessions.post(sessionId, HUB, text);
  return sessionId;
}

function rouse({ sessions }: Context, workerId: string, message: string | null): string {
  if (sessions.get(workerId).archived) sessions.restore(workerId);
  if (message) sessions.post(workerId, HUB, message);
  if (!sessions.resume(workerId) && sessions.get(workerId).waitingMessages === 0) sessions.post(workerId, HUB, GO_ON);
  return workerId;
}

/** Its changes were made in a pool, and its next worker is to run in the folder. */
function comesHome({ projects, sessions, workOf }: Context, card: CardRow): boolean {
  const pool = card.workerId ? sessions.poolOf(card.workerId) : projects.row(card.projectId).pool;
  return !pool && workOf(card.id).isAway();
}

/** Gives a ready card its worker: the one that it has for this step, or a fresh one. */
export function start(context: Context, card: CardRow): void {
  const { cards } = context;
  const steps = stepsOf(context, card);
  const stepIndex = card.stepIndex ?? 0;
  cards.update(card, { steps, stepIndex, column: steps[stepIndex]?.column, notBefore: null });
  if (card.shelf) cards.update(card, { phase: 'restoring', note: 'Putting its shelved changes back' });
  else if (card.verdict) applyVerdict(context, cards.row(card.id));
  else if (comesHome(context, card))
    cards.update(card, { phase: 'restoring', note: 'Putting its changes in the folder' });
  else {
    const workerId = card.workerId
      ? rouse(context, card.workerId, card.message)
      : hire(context, card, steps, stepIndex);
    cards.update(card, { phase: 'working', workerId, message: null, note: null });
  }
}

function advance(context: Context, card: CardRow): void {
  const steps = stepsOf(context, card);
  const skips = card.verdict?.type === 'finished';
  const stepIndex = steps.findIndex(
    (step, index) => index > (card.stepIndex ?? 0) && (!skips || step.required || step.signOff),
  );
  if (stepIndex >= 0) leaveStep(context, card, { stepIndex, column: steps[stepIndex]?.column });
  else context.cards.update(card, { phase: 'landing', finishedAt: context.clock.now() });
}

/** Acts on what the worker said, now that its turn has ended. */
export function applyVerdict(context: Context, card: CardRow): void {
  const { store, cards, signOffs } = context;
  const { verdict, workerId } = card;
  if (!verdict) return;
  const steps = stepsOf(context, card);
  const index = card.stepIndex ?? 0;
  if (workerId)
    store.db
      .update(cardRuns)
      .set({ verdict: verdict.type, summary: verdict.summary })
      .where(eq(cardRuns.sessionId, workerId))
      .run();
  cards.update(card, { crashes: 0, nudges: 0 });

  if (verdict.type === 'wont_do') {
    cards.tell(card.id, 'card', "won't be done", verdict.summary);
    leaveStep(context, card, { column: 'wont_do', phase: 'shelving', verdict });
  } else if (verdict.type === 'sent_back') {
    const capped =
      card.sendBacks >= SEND_BACKS &&
      givenUp(`It was sent back ${SEND_BACKS + 1} times. Last: ${oneLine(verdict.summary, 300)}`);
    leaveStep(context, card, {
      stepIndex: index - 1,
      column: steps[index - 1]?.column,
      sendBacks: card.sendBacks + 1,
      ...capped,
    });
  } else if (!steps[index]?.signOff) {
    advance(context, card);
  } else if (workerId) {
    cards.update(card, { phase: 'sign_off', column: 'review' });
    signOffs.open(workerId, card.id, {
      title: `Sign off "${steps[index].name}" of ${cardName(card)}`,
      detail: verdict.summary,
      yes: 'Sign off',
      no: 'Send back',
    });
  } else backToWorker(context, card, GO_ON);
}

export function onSignOff(context: Context, cardId: string, outcome: ApprovalOutcome): void {
  const card = context.cards.find(cardId);
  if (card?.phase !== 'sign_off') return;
  if (outcome.type === 'allowed') advance(context, card);
  else if (outcome.type === 'withdrawn')
    context.cards.update(card, { phase: 'idle', blocked: 'Its worker was deleted before you signed off.' });
  else
    backToWorker(
      context,
      card,
      `The user did not sign off${outcome.reason ? `: ${outcome.reason}` : '. Ask them why with ask_user.'}\n\n${GO_ON}`,
    );
}
