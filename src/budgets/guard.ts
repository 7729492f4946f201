import { type Budget, type Hold, messageOf, type Owner } from '../contract/index.ts';
import { localDay } from '../sessions/index.ts';
import { RETRY_MS, reportFault } from '../store/index.ts';
import type { Context } from './context.ts';
import { describeLevel } from './marks.ts';
import { DAY, keyOf } from './owners.ts';
import { pauses } from './tables.ts';

const PAUSED: Hold = { gate: 'paused', text: 'Everything is paused' };

/** Answers whether work may go on. It keeps the reached limits in memory, so while there are none it reads nothing. */
export class Guard {
  paused: boolean;
  readonly listeners = new Set<() => void>();
  private readonly reached = new Map<string, Hold>();
  private readonly warned = new Set<string>();
  /** Set while usage cannot be read or written. */
  private blind: Hold | undefined;
  private cancelTimer: (() => void) | undefined;
  /** When the next review is. */
  private due = 0;
  private closed = false;

  constructor(private readonly context: Context) {
    this.paused = !!context.store.db.select().from(pauses).get();
  }

  holdOn(owner: Owner): Hold | undefined {
    return this.holdOnAll() ?? this.holdAt(DAY) ?? this.holdAt(owner);
  }

  holdOnSession(sessionId: string): Hold | undefined {
    if (this.holdOnAll() || this.reached.size === 0) return this.holdOnAll();
    const owner = this.context.owners.of(sessionId).find((one) => this.holdAt(one));
    if (!owner) return undefined;
    // The caller may be inside a transaction of its own.
    if (this.context.marks.unoffered.delete(keyOf(owner)))
      queueMicrotask(() => this.attempt(() => this.context.marks.review(owner, sessionId)));
    return this.holdAt(owner);
  }

  nearLimit(sessionId: string): boolean {
    return this.warned.size > 0 && this.context.owners.of(sessionId).some((owner) => this.warned.has(keyOf(owner)));
  }

  setPaused(paused: boolean): void {
    const { store, clock } = this.context;
    store.db.delete(pauses).run();
    if (paused) store.db.insert(pauses).values({ since: clock.now() }).run();
    store.emit('board', { type: 'pause.changed', paused });
    store.afterCommit(() => {
      this.paused = paused;
      this.tell();
    });
  }

  /** Takes in the committed state of a budget that is, or was, marked. */
  note(owner: Owner, budget: Budget | undefined): void {
    const key = keyOf(owner);
    if (budget?.level === 'warning') this.warned.add(key);
    else this.warned.delete(key);
    const before = JSON.stringify(this.reached.get(key));
    if (budget?.level === 'reached') {
      const until = budget.limit.per === 'day' ? localDay(this.context.clock.now()).endsAt : undefined;
      this.reached.set(key, { gate: 'budget', text: describeLevel(budget), until });
    } else this.reached.delete(key);
    if (before === JSON.stringify(this.reached.get(key))) return;
    this.reviewAt(this.due);
    this.tell();
  }

  /** Reads every budget that could be at its limit: at the start, as the day turns, and after a failure. */
  reviewAll(): void {
    const { clock, store, marks, accounts } = this.context;
    this.reviewAt(localDay(clock.now()).endsAt);
    this.attempt(() => {
      for (const owner of [DAY, ...accounts.limited(), ...marks.marked()]) marks.review(owner);
      this.context.changed();
      store.afterCommit(() => {
        if (!this.blind) return;
        this.blind = undefined;
        this.tell();
      });
    });
  }

  /** Holds everything until a review has succeeded. */
  failed(error: unknown): void {
    const news = !this.blind;
    this.blind = { gate: 'budget', text: `Usage cannot be read, so nothing starts: ${messageOf(error)}` };
    this.reviewAt(this.context.clock.now() + RETRY_MS);
    if (news) queueMicrotask(() => this.tell());
  }

  close(): void {
    this.closed = true;
    this.cancelTimer?.();
  }

  private attempt(work: () => void): void {
    try {
      if (!this.closed) this.context.store.transaction(work);
    } catch (error) {
      reportFault(error);
      this.failed(error);
    }
  }

  private holdOnAll(): Hold | undefined {
    return this.paused ? PAUSED : this.blind;
  }

  /** A timer is late after the machine has slept, so a hold ends by the clock. */
  private holdAt(owner: Owner): Hold | undefined {
    const hold = this.reached.get(keyOf(owner));
    return hold?.until !== undefined && hold.until <= this.context.clock.now() ? undefined : hold;
  }

  /** Timers stand still while the machine sleeps, so as long as work waits for the next day, the clock is read each minute. */
  private reviewAt(instant: number): void {
    const { clock } = this.context;
    this.due = instant;
    this.cancelTimer?.();
    if (this.closed) return;
    const waitsForDay = [...this.reached.values()].some(({ until }) => until);
    this.cancelTimer = clock.after(Math.min(instant - clock.now(), waitsForDay ? 60_000 : Infinity), () =>
      clock.now() < instant ? this.reviewAt(instant) : this.reviewAll(),
    );
  }

  private tell(): void {
    if (!this.closed) for (const listener of this.listeners) listener();
  }
}
