import { and, eq, inArray } from 'drizzle-orm';
import { Busy } from '../../changes/index.ts';
import { cardName, messageOf, oneLine } from '../../contract/index.ts';
import { reportFault } from '../../store/index.ts';
import type { CardRow } from '../card-records.ts';
import type { Context } from '../context.ts';
import { backToWorker, givenUp, leaveStep } from '../progress.ts';
import { landingFailed } from '../prompts.ts';
import { cards } from '../tables.ts';
import { type Landing, land, repositoryOf } from './land.ts';
import { restore, shelve } from './shelf.ts';

const TRIES = 3;

interface Job {
  projectId: string;
  /** Landings take turns; shelving does not wait for them. */
  lands: boolean;
  abort: AbortController;
  done: Promise<void>;
}

/** Does what finished cards need in their folder: it lands them, one at a time for each project, and shelves and restores. */
export class LandingQueue {
  private open = false;
  private readonly jobs = new Map<string, Job>();
  /** Cards that wait for a turn to end or for the user's git to move, with the way to stop watching. */
  private readonly waiting = new Map<string, { projectId: string; unwatch?: () => void }>();
  /** Counts the events that may have ended a wait. */
  private stirs = 0;

  constructor(private readonly context: Context) {}

  start(): void {
    this.open = true;
  }

  wake(projectId: string): void {
    const { projects, budgets } = this.context;
    if (!this.open) return;
    const due = this.context.cards.rows(
      and(inArray(cards.phase, ['landing', 'shelving', 'restoring']), eq(cards.projectId, projectId)),
    );
    for (const card of due.sort((a, b) => (a.finishedAt ?? 0) - (b.finishedAt ?? 0))) {
      const lands = card.phase === 'landing';
      if (lands && (budgets.paused() || projects.row(projectId).paused)) {
        // Its verify run starts again afterwards.
        this.jobs.get(card.id)?.abort.abort();
        if (card.note !== null) this.context.cards.update(card, { note: null });
        continue;
      }
      const mustQueue = lands && [...this.jobs.values()].some((job) => job.lands && job.projectId === projectId);
      if (this.jobs.has(card.id) || this.waiting.has(card.id) || mustQueue) continue;
      const abort = new AbortController();
      const done = this.run(card, abort.signal)
        .catch((error: unknown) => {
          // Not even the failure could be stored. Trying again at once would spin.
          this.waiting.set(card.id, { projectId });
          reportFault(error);
        })
        .finally(() => {
          this.jobs.delete(card.id);
          this.wake(projectId);
        });
      this.jobs.set(card.id, { projectId, lands, abort, done });
    }
  }

  /** Something has happened that a card may have been waiting for. */
  stir(): void {
    this.stirs++;
    const waited = [...this.waiting.values()];
    this.waiting.clear();
    for (const { unwatch } of waited) unwatch?.();
    for (const { projectId } of waited) this.wake(projectId);
  }

  /** The project's landing that is under way begins again. */
  startOver(projectId: string): void {
    for (const job of this.jobs.values()) if (job.lands && job.projectId === projectId) job.abort.abort();
  }

  /** Ends a card's verify run. A commit or a shelving that has begun is seen through. */
  async cancel(cardId: string): Promise<void> {
    this.waiting.get(cardId)?.unwatch?.();
    this.waiting.delete(cardId);
    const job = this.jobs.get(cardId);
    job?.abort.abort();
    await job?.done;
  }

  async close(): Promise<void> {
    this.open = false;
    await Promise.all([...this.waiting.keys(), ...this.jobs.keys()].map((cardId) => this.cancel(cardId)));
  }

  private async run(card: CardRow, signal: AbortSignal): Promise<void> {
    const { context } = this;
    const { store, changes, projects } = context;
    await changes.recovered;
    const stirs = this.stirs;
    let unwatch: (() => void) | undefined;
    try {
      if (card.phase !== 'landing') {
        const changed = await (card.phase === 'shelving' ? shelve : restore)(context, card);
        if (context.cards.find(card.id)) context.cards.update(card, changed);
        return;
      }
      // The watch begins before the look, so that no switch of branch falls between the two.
      const repository = await repositoryOf(context, projects.row(card.projectId));
      const [gitDir] = (await repository?.ownPaths('.')) ?? [];
      unwatch = gitDir ? repository?.host.watch(gitDir, () => this.stir()) : undefined;
      const landing = await land(context, card, signal);
      if (!signal.aborted || landing.type === 'landed')
        store.transaction(() => this.conclude(context.cards.row(card.id), landing));
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Busy) && card.phase !== 'landing') {
        // A pause does not hold shelving back, so it would be tried again without end.
        const blocked = `Its changes could not be shelved or put back: ${messageOf(error)}`;
        context.cards.update(card, { phase: 'idle', note: null, shelf: null, blocked });
      } else if (!(error instanceof Busy)) {
        store.transaction(() => {
          context.cards.update(card, { note: null });
          projects.pause(card.projectId, `${cardName(card)} could not be landed: ${messageOf(error)}`);
        });
      } else if (stirs === this.stirs) {
        this.waiting.set(card.id, { projectId: card.projectId, unwatch });
        unwatch = undefined;
        if (context.cards.find(card.id)?.note !== error.message) context.cards.update(card, { note: error.message });
      }
    } finally {
      unwatch?.();
      if (signal.aborted && context.cards.find(card.id)?.phase === 'landing')
        context.cards.update(card, { note: null });
    }
  }

  private conclude(card: CardRow, landing: Landing): void {
    const { context } = this;
    switch (landing.type) {
      case 'landed':
        context.cards.tell(card.id, 'card', 'is done', card.verdict?.summary ?? '');
        leaveStep(context, card, {
          column: 'done',
          blocked: null,
          note: landing.note,
          commit: context.workOf(card.id).lastCommit(),
        });
        break;
      case 'base_fails':
        context.cards.update(card, { note: null });
        context.projects.pause(card.projectId, landing.reason);
        break;
      case 'unrecorded': {
        const where = context.projects.row(card.projectId).pool ? 'what its runner has sent' : 'its work in the folder';
        const blocked = `Check ${where}, commit it yourself and move the card to Done. ${oneLine(landing.reason, 300)}`;
        context.cards.update(card, { phase: 'idle', note: null, blocked });
        context.cards.tell(card.id, 'error', 'is blocked', blocked);
        break;
      }
      case 'failed': {
        const capped =
          card.landingTries >= TRIES && givenUp(`It failed to land ${TRIES + 1} times: ${oneLine(landing.what, 300)}`);
        backToWorker(context, card, landingFailed(landing.what, landing.output), {
          landingTries: card.landingTries + 1,
          ...capped,
        });
        break;
      }
    }
  }
}
