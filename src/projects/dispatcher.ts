import { and, count, eq, inArray, isNull, ne, notExists, type SQL } from 'drizzle-orm';
import { alias } from 'drizzle-orm/sqlite-core';
import { messageOf } from '../contract/index.ts';
import { reportFault } from '../store/index.ts';
import type { CardRow } from './card-records.ts';
import type { Context } from './context.ts';
import { chooseStarts } from './decide.ts';
import { start } from './progress.ts';
import { cardDependencies, cards } from './tables.ts';

/** A card keeps its slot until it has landed, so that with one worker each card starts from the last one's commit. */
const HOLDS_SLOT = ['working', 'landing', 'shelving', 'restoring'] as const;

/** Starts ready cards, at once on the event that made them ready. */
export class Dispatcher {
  private open = false;
  private readonly woken = new Set<string>();
  private readonly timers = new Map<string, () => void>();

  constructor(private readonly context: Context) {}

  start(): void {
    this.open = true;
    for (const { id } of this.context.projects.all()) this.wake(id);
  }

  close(): void {
    this.open = false;
    for (const cancel of this.timers.values()) cancel();
  }

  wake(projectId: string): void {
    if (this.woken.has(projectId)) return;
    this.woken.add(projectId);
    queueMicrotask(() => {
      this.woken.delete(projectId);
      try {
        if (this.open) this.dispatch(projectId);
      } catch (error) {
        reportFault(error);
      }
    });
  }

  private dispatch(projectId: string): void {
    const { store, projects, clock, landing } = this.context;
    this.timers.get(projectId)?.();
    this.timers.delete(projectId);
    landing.wake(projectId);
    const project = projects.find(projectId);
    if (!project || project.paused || this.context.budget.holdOf(projectId)) return;
    const busy = store.db
      .select({ cards: count() })
      .from(cards)
      .where(and(inArray(cards.phase, HOLDS_SLOT), eq(cards.projectId, projectId)))
      .get();
    const free = project.workers - (busy?.cards ?? 0);
    if (free <= 0) return;

    const underWay = this.ready(projectId, inArray(cards.column, ['in_progress', 'review']), free);
    const plan = chooseStarts(
      [...underWay, ...this.ready(projectId, eq(cards.column, 'backlog'), free)],
      free,
      clock.now(),
    );
    if (plan.wakeAt)
      this.timers.set(
        projectId,
        clock.after(plan.wakeAt - clock.now(), () => this.wake(projectId)),
      );
    for (const card of plan.start) {
      try {
        store.transaction(() => start(this.context, card));
      } catch (error) {
        this.context.cards.update(card, { blocked: `It could not be started: ${messageOf(error)}` });
      }
    }
  }

  /** Cards without a worker that are not blocked and whose dependencies are all Done, by priority and then age. */
  private ready(projectId: string, where: SQL, limit: number): CardRow[] {
    const { db } = this.context.store;
    const needed = alias(cards, 'needed');
    const unmet = db
      .select({ id: needed.id })
      .from(cardDependencies)
      .innerJoin(needed, eq(needed.id, cardDependencies.dependsOn))
      .where(and(eq(cardDependencies.cardId, cards.id), ne(needed.column, 'done')));
    const isReady = and(
      eq(cards.projectId, projectId),
      where,
      eq(cards.phase, 'idle'),
      isNull(cards.blocked),
      notExists(unmet),
    );
    return db.select().from(cards).where(isReady).orderBy(cards.urgency, cards.number).limit(limit).all();
  }
}
