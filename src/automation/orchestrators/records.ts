import { and, desc, eq, lte, or } from 'drizzle-orm';
import type { ScopeBudgets } from '../../budgets/index.ts';
import {
  type Orchestrator,
  Refusal,
  type Session,
  type TimelineBody,
  type TimelineEntry,
} from '../../contract/index.ts';
import { sessions as sessionTable } from '../../sessions/index.ts';
import { type Dependencies, isBusy } from '../context.ts';
import { scheduleOf } from '../schedule/index.ts';
import { orchestrators, orchestratorSessions as owned, type Pending, timeline } from '../tables.ts';
import { decide, type Facts, merge } from './decide.ts';

export type Row = typeof orchestrators.$inferSelect;

const KEPT_ENTRIES = 2000;

/** The stored orchestrators. Every change is told to the board, and wakes the alarm. */
export class Records {
  readonly budgets: ScopeBudgets;

  constructor(
    private readonly context: Dependencies,
    private readonly wake: () => void,
  ) {
    this.budgets = context.budgets.register('orchestrator', {
      ownerOf: (id) => this.ownerOf(id),
      owners: () => this.all(),
    });
  }

  all(): Row[] {
    return this.context.store.db.select().from(orchestrators).orderBy(orchestrators.createdAt).all();
  }

  /** By id or name. */
  find(ref: string): Row | undefined {
    const either = or(eq(orchestrators.id, ref), eq(orchestrators.name, ref.normalize()));
    return this.context.store.db.select().from(orchestrators).where(either).get();
  }

  row(ref: string): Row {
    const row = this.find(ref);
    if (!row) throw new Refusal('not_found', `id: there is no orchestrator "${ref}".`, 'id');
    return row;
  }

  ofBrain(sessionId: string): Row | undefined {
    return this.context.store.db.select().from(orchestrators).where(eq(orchestrators.brainId, sessionId)).get();
  }

  /** The id of the orchestrator that made a session. */
  ownerOf(sessionId: string): string | undefined {
    return this.context.store.db.select().from(owned).where(eq(owned.sessionId, sessionId)).get()?.orchestratorId;
  }

  own(orchestratorId: string, sessionId: string): void {
    this.context.store.db.insert(owned).values({ orchestratorId, sessionId }).run();
    this.touch(orchestratorId);
  }

  /** The sessions that it made and those that have joined its brain's team, if they are not archived. */
  crewOf({ id, brainId }: Row): Session[] {
    const { store, sessions } = this.context;
    const made = store.db
      .select({ id: owned.sessionId })
      .from(owned)
      .innerJoin(sessionTable, eq(sessionTable.id, owned.sessionId))
      .where(and(eq(owned.orchestratorId, id), eq(sessionTable.archived, false)))
      .all();
    const ids = new Set([...(brainId ? sessions.membersOf(brainId) : []), ...made].map((one) => one.id));
    return [...ids].map((one) => sessions.get(one)).filter(({ kind, archived }) => kind !== 'brain' && !archived);
  }

  update(id: string, changes: Partial<Row>): void {
    this.context.store.db.update(orchestrators).set(changes).where(eq(orchestrators.id, id)).run();
    this.touch(id);
  }

  trigger(id: string, pending: Pending): void {
    this.update(id, { pending: merge(this.row(id).pending, pending) });
  }

  touch(id: string): void {
    this.tell(id);
    this.context.store.afterCommit(this.wake);
  }

  tell(id: string): void {
    const { store } = this.context;
    store.emitLatest(id, () => {
      const row = this.find(id);
      return row
        ? { type: 'orchestrator.changed', orchestrator: this.view(row) }
        : { type: 'orchestrator.deleted', orchestratorId: id };
    });
    store.emitLatest('orchestrators', () => ({ type: 'list.changed', resource: 'orchestrator' }));
  }

  factsOf(row: Row): Facts {
    return {
      ...row,
      brainBusy: isBusy(this.context, row.brainId ?? ''),
      held: this.budgets.holdOf(row.id)?.text,
      inTurn: row.watched.filter((id) => this.context.sessions.find(id)?.turn),
    };
  }

  view(row: Row): Orchestrator {
    const { slot, pending, fire, firedAt, restingSince, failures, halted, schedule, ...shown } = row;
    const { at, waiting } = decide(this.factsOf(row), this.context.clock.now());
    const sessionIds = this.crewOf(row).map(({ id }) => id);
    return { ...shown, schedule: schedule && scheduleOf(schedule), sessionIds, nextAt: at, waiting };
  }

  /** Adds to the timeline, and gives the entry's id. */
  log(orchestratorId: string, body: TimelineBody): number {
    const { store, clock } = this.context;
    const own = eq(timeline.orchestratorId, orchestratorId);
    const newestFirst = store.db.select({ id: timeline.id }).from(timeline).where(own).orderBy(desc(timeline.id));
    const dropped = newestFirst
      .limit(1)
      .offset(KEPT_ENTRIES - 1)
      .get();
    if (dropped)
      store.db
        .delete(timeline)
        .where(and(own, lte(timeline.id, dropped.id)))
        .run();
    this.touch(orchestratorId);
    return store.db.insert(timeline).values({ orchestratorId, at: clock.now(), body }).returning().get().id;
  }

  rewrite(entryId: number, body: TimelineBody): void {
    this.context.store.db.update(timeline).set({ body }).where(eq(timeline.id, entryId)).run();
  }

  timeline(id: string, limit: number): TimelineEntry[] {
    const own = this.context.store.db.select().from(timeline).where(eq(timeline.orchestratorId, id));
    const rows = own.orderBy(desc(timeline.id)).limit(limit).all();
    return rows.map((row) => ({ ...row.body, id: row.id, at: row.at }));
  }
}
