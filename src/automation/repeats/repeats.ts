import { and, desc, eq, gt, lte, min, type SQL } from 'drizzle-orm';
import type { ScopeBudgets } from '../../budgets/index.ts';
import { addSpend, oneLine, Refusal, type Repeat, type RepeatRun } from '../../contract/index.ts';
import { reportFault } from '../../store/index.ts';
import { Alarm } from '../alarm.ts';
import { type Dependencies, isWorking, setupOf } from '../context.ts';
import { type Calendar, scheduleOf } from '../schedule/index.ts';
import { repeatRuns, repeats } from '../tables.ts';

type Row = typeof repeats.$inferSelect;
type RunRow = typeof repeatRuns.$inferSelect;

const LATE_MS = 60_000;
const SUMMARY_CHARS = 300;
/** The sessions of earlier runs are archived, or a frequent task would bury all others. */
const LISTED_RUNS = 10;
const KEPT_RUNS = 1000;

/** Fires the repeating tasks' slots, and follows their runs. */
export class Repeats {
  readonly alarm: Alarm;
  readonly budgets: ScopeBudgets;

  constructor(private readonly context: Dependencies) {
    const { clock, sessions, budgets } = context;
    this.alarm = new Alarm(
      clock,
      () => this.all().some(({ paused }) => !paused),
      (calendar) => this.checkAll(calendar),
    );
    this.budgets = budgets.register('repeat', {
      ownerOf: (id) => this.runs(eq(repeatRuns.sessionId, id), 1)[0]?.repeatId,
      owners: () => this.all().map(({ id, title }) => ({ id, name: title })),
    });
    this.budgets.onChange(() => this.changed());

    const { hooks } = sessions;
    const stoppedEarly = (id: string) => {
      if (!sessions.get(id).turn) this.record(id, { status: 'stopped' }, eq(repeatRuns.status, 'running'));
    };
    hooks.turnBegan.push(({ sessionId }) => this.record(sessionId, { status: 'running' }));
    hooks.turnEnded.push(({ sessionId, status, failure, reply }) => {
      if (this.runs(eq(repeatRuns.sessionId, sessionId), 1).length === 0) return;
      const goesOn = status === 'completed' && isWorking(context, sessionId);
      const summary = oneLine(failure?.message ?? reply(), SUMMARY_CHARS);
      this.record(sessionId, { status: goesOn ? 'running' : status, summary });
    });
    hooks.stopping.push((id) => void stoppedEarly(id));
    hooks.messageLeft.push(({ sessionId }, turnId) => {
      if (!turnId && !isWorking(context, sessionId)) stoppedEarly(sessionId);
    });
  }

  all(): Row[] {
    return this.context.store.db.select().from(repeats).orderBy(repeats.createdAt).all();
  }

  row(id: string): Row {
    const row = this.context.store.db.select().from(repeats).where(eq(repeats.id, id)).get();
    if (!row) throw new Refusal('not_found', `id: there is no repeating task "${id}".`, 'id');
    return row;
  }

  view(row: Row): Repeat {
    const { slot, schedule, ...shown } = row;
    const isDue = slot !== null && slot <= this.context.clock.now();
    return {
      ...shown,
      schedule: scheduleOf(schedule),
      nextAt: slot,
      waiting: (isDue && this.obstacle(row)) || null,
      lastRun: this.history(row.id, 1)[0] ?? null,
    };
  }

  history(id: string, limit: number): RepeatRun[] {
    return this.runs(eq(repeatRuns.repeatId, id), limit).map((run) => this.viewRun(run));
  }

  changed(): void {
    const { store } = this.context;
    store.emitLatest('repeats', () => ({ type: 'list.changed', resource: 'repeat' }));
    store.afterCommit(() => this.alarm.wake());
  }

  /** Why no run of the task may start now. */
  obstacle({ id }: Row): string | undefined {
    return this.budgets.holdOf(id)?.text ?? (this.unended(id).length > 0 ? 'An earlier run has not ended.' : undefined);
  }

  /** The sessions of the runs that go on. What a run has started outlives a turn that fails or is interrupted. */
  unended(id: string): string[] {
    const own = eq(repeatRuns.repeatId, id);
    const latest = this.runs(own, 1).filter(({ status }) => status === 'failed' || status === 'interrupted');
    const open = [...latest, ...this.runs(and(own, eq(repeatRuns.status, 'running')), KEPT_RUNS)];
    return open.flatMap(({ sessionId }) => (sessionId && isWorking(this.context, sessionId) ? sessionId : []));
  }

  /** Call it inside a transaction. */
  startRun(row: Row, slot: number | null, slots: number): RepeatRun {
    const { store, sessions, clock } = this.context;
    this.putAway(row.id);
    const sessionId = sessions.create({ ...setupOf(row), title: row.title });
    const values = { repeatId: row.id, sessionId, slot, slots, startedAt: clock.now() };
    const run = store.db.insert(repeatRuns).values(values).returning().get();
    sessions.post(sessionId, { type: 'user' }, row.prompt);
    this.changed();
    return this.viewRun(run);
  }

  /** Of the tasks that are not due, only the earliest slot matters. */
  private checkAll(calendar: Calendar): (number | null)[] {
    const { db } = this.context.store;
    const now = this.context.clock.now();
    const [next] = db
      .select({ slot: min(repeats.slot) })
      .from(repeats)
      .where(gt(repeats.slot, now))
      .all();
    const due = db.select().from(repeats).where(lte(repeats.slot, now)).orderBy(repeats.createdAt).all();
    return [next?.slot ?? null, ...due.map((row) => this.check(row, calendar))];
  }

  /** Fires the task if it is due and may, and gives the time at which to look again. */
  private check(row: Row, { nextSlot, countSlots }: Calendar): number | null {
    const { store, clock } = this.context;
    const { id, slot, schedule } = row;
    const now = clock.now();
    if (slot === null || slot > now) return slot;
    const next = nextSlot(schedule, now);
    if (this.obstacle(row)) {
      store.emitLatest('repeats', () => ({ type: 'list.changed', resource: 'repeat' }));
      const hold = this.budgets.holdOf(id);
      // A run's wait on others can end without another turn of it, so the next slot looks again.
      return hold ? (hold.until ?? null) : next;
    }
    store.transaction(() => {
      store.db.update(repeats).set({ slot: next }).where(eq(repeats.id, id)).run();
      this.startRun(row, slot, countSlots(schedule, slot, now));
    });
    return next;
  }

  /** Makes room for a new run: the last one leaves the board, and an old one the list, unless the user has put it back. */
  private putAway(repeatId: string): void {
    const { store, sessions, updateSession } = this.context;
    const own = eq(repeatRuns.repeatId, repeatId);
    const runs = this.runs(own, LISTED_RUNS);
    const [last, old] = [runs[0], runs[LISTED_RUNS - 1]].map((run) => sessions.find(run?.sessionId ?? ''));
    if (last?.onBoard) updateSession({ id: last.id, onBoard: false });
    if (old && !old.onBoard && !old.archived) sessions.archive(old.id).catch(reportFault);
    const newestFirst = store.db.select().from(repeatRuns).where(own).orderBy(desc(repeatRuns.id));
    const dropped = newestFirst
      .limit(1)
      .offset(KEPT_RUNS - 1)
      .get();
    if (dropped)
      store.db
        .delete(repeatRuns)
        .where(and(own, lte(repeatRuns.id, dropped.id)))
        .run();
  }

  private record(sessionId: string, changes: Partial<RunRow>, only?: SQL): void {
    const own = and(eq(repeatRuns.sessionId, sessionId), only);
    if (this.context.store.db.update(repeatRuns).set(changes).where(own).run().changes) this.changed();
  }

  private runs(where: SQL | undefined, limit: number): RunRow[] {
    return this.context.store.db.select().from(repeatRuns).where(where).orderBy(desc(repeatRuns.id)).limit(limit).all();
  }

  private viewRun({ repeatId: _, ...run }: RunRow): RepeatRun {
    const session = this.context.sessions.find(run.sessionId ?? '');
    return {
      ...run,
      catchUp: run.slot !== null && (run.slots > 1 || run.startedAt - run.slot > LATE_MS),
      spend: addSpend(session ? [session, session.subagentSpend] : []),
    };
  }
}
