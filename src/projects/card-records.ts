import { and, desc, eq, notInArray, type SQL, sql } from 'drizzle-orm';
import { type Card, type NoticeKind, priorities, Refusal } from '../contract/index.ts';
import type { Store } from '../store/index.ts';
import type { ProjectRecords } from './project-records.ts';
import { cardDependencies, cardRuns, cards } from './tables.ts';

export type CardRow = typeof cards.$inferSelect;

export const isFinished = ({ column }: Pick<CardRow, 'column'>): boolean => column === 'done' || column === 'wont_do';

export const isOpen = notInArray(cards.column, ['done', 'wont_do']);

const { id, projectId, number, stepIndex, steps } = cards;
/** A board needs neither descriptions nor instructions. */
const shown = {
  title: cards.title,
  column: cards.column,
  urgency: cards.urgency,
  providerId: cards.providerId,
  model: cards.model,
  workflow: cards.workflow,
  blocked: cards.blocked,
  phase: cards.phase,
  workerId: cards.workerId,
  note: cards.note,
  notBefore: cards.notBefore,
  shelf: cards.shelf,
  commit: cards.commit,
  spend: cards.spend,
  createdAt: cards.createdAt,
  id,
  projectId,
  number,
  stepIndex,
  stepCount: sql<number>`json_array_length(${steps})`,
  stepName: sql<string>`${steps} -> ${stepIndex} ->> 'name'`,
  dependsOn:
    sql`(select json_group_array(${cardDependencies.dependsOn}) from ${cardDependencies} where ${cardDependencies.cardId} = "cards"."id")`.mapWith(
      (json): string[] => JSON.parse(json),
    ),
};

/** The stored cards. Every change is told to the board. */
export class CardRecords {
  /** The run queue asks this of every session that waits. */
  private readonly runOf;

  constructor(
    private readonly store: Store,
    private readonly projects: ProjectRecords,
  ) {
    this.runOf = store.db
      .select({ cardId: cardRuns.cardId })
      .from(cardRuns)
      .where(eq(cardRuns.sessionId, sql.placeholder('sessionId')))
      .prepare();
  }

  find(cardId: string): CardRow | undefined {
    return this.store.db.select().from(cards).where(eq(id, cardId)).get();
  }

  row(cardId: string): CardRow {
    const row = this.find(cardId);
    if (!row) throw new Refusal('not_found', `id: there is no card "${cardId}".`, 'id');
    return row;
  }

  rows(where: SQL | undefined): CardRow[] {
    return this.store.db.select().from(cards).where(where).all();
  }

  numbered(project: string, wanted: number): CardRow | undefined {
    return this.rows(and(eq(projectId, project), eq(number, wanted)))[0];
  }

  /** The card that a session is, or was, a worker on. */
  ofSession(sessionId: string): CardRow | undefined {
    const run = this.runOf.get({ sessionId });
    return run && this.find(run.cardId);
  }

  /** Oldest first. */
  runs(cardId: string) {
    return this.store.db.select().from(cardRuns).where(eq(cardRuns.cardId, cardId)).orderBy(cardRuns.position).all();
  }

  /** The workers, past and present, of the cards that are neither Done nor Won't Do. */
  unfinishedRuns(): string[] {
    const runs = this.store.db
      .select({ sessionId: cardRuns.sessionId })
      .from(cardRuns)
      .innerJoin(cards, eq(id, cardRuns.cardId));
    return runs
      .where(isOpen)
      .all()
      .map(({ sessionId }) => sessionId);
  }

  get(cardId: string): Card {
    return this.views(eq(id, this.row(cardId).id))[0] as Card;
  }

  /** By default all of them, oldest first. */
  views(where: SQL | undefined, { newest = false, limit = -1 } = {}): Card[] {
    const ordered = this.store.db
      .select(shown)
      .from(cards)
      .where(where)
      .orderBy(newest ? desc(number) : number);
    const rows = ordered.limit(limit).all();
    return rows.map(({ urgency: rank, shelf: revertId, stepIndex: index, stepCount, stepName, ...row }) => ({
      ...row,
      priority: priorities[rank] ?? 'medium',
      step: index === null ? null : { index, count: stepCount, name: stepName },
      shelved: revertId !== null,
    }));
  }

  update(card: Pick<CardRow, 'id' | 'projectId'>, changes: Partial<CardRow>): void {
    this.store.transaction(() => {
      this.store.db
        .update(cards)
        .set({ projectId: card.projectId, ...changes })
        .where(eq(id, card.id))
        .run();
      this.touch(card.id);
      if (changes.column) this.projects.touch(card.projectId);
      if (changes.phase === 'shelving' && changes.blocked) this.tell(card.id, 'error', 'is blocked', changes.blocked);
    });
  }

  /** For what has happened to a card by itself, and not by the user's hand. */
  tell(cardId: string, kind: NoticeKind, what: string, detail: string): void {
    const card = this.row(cardId);
    const notice = {
      kind,
      title: `#${card.number} ${what}`,
      body: `${card.title}. ${detail}`,
      path: `/cards/${card.id}`,
    };
    this.store.emit('board', { type: 'notice.raised', notice });
  }

  touch(cardId: string): void {
    this.store.emitLatest(cardId, () => {
      const [card] = this.views(eq(id, cardId));
      return card && { type: 'card.changed', card };
    });
  }
}
