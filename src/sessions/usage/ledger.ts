import { type AnyColumn, eq, type SQL, sql } from 'drizzle-orm';
import type { Totals } from '../../contract/index.ts';
import type { UsageCounter } from '../../providers/index.ts';
import type { Clock, Store } from '../../store/index.ts';
import type { Hooks } from '../hooks.ts';
import type { SessionRecords, SessionRow } from '../records.ts';
import { sessions, turns, usage } from '../tables.ts';
import { priceOf } from './prices.ts';
import { countTokens, growth, spendOf, type Tally } from './spend.ts';

/** An update that adds each amount to the column of the same name. */
export function adding<Key extends string>(table: Record<NoInfer<Key>, AnyColumn>, amounts: Record<Key, number>) {
  const entries = (Object.keys(amounts) as Key[]).map((key) => [key, sql`${table[key]} + ${amounts[key]}`]);
  return Object.fromEntries(entries) as Record<Key, SQL>;
}

export function localDay(time: number): { day: string; endsAt: number } {
  const date = new Date(time);
  const day = new Date(time - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return { day, endsAt: date.setHours(24, 0, 0, 0) };
}

/** Turns the programs' cumulative reports into spend per day, turn and session. */
export class Ledger {
  constructor(
    private readonly store: Store,
    private readonly records: SessionRecords,
    private readonly clock: Clock,
    private readonly hooks: Hooks,
  ) {}

  /** Sets where a session's counters stand, without charging anything. */
  rebase(sessionId: string, counters: UsageCounter[]): void {
    this.store.db.update(sessions).set({ counters, adopted: false }).where(eq(sessions.id, sessionId)).run();
  }

  report(sessionId: string, turnId: string | undefined, reported: UsageCounter[]): void {
    this.store.transaction(() => {
      const session = this.records.row(sessionId);
      const counters = new Map(session.counters.map((counter) => [counter.key, counter]));
      for (const counter of reported) {
        this.charge(session, turnId, growth(counters.get(counter.key), counter));
        counters.set(counter.key, counter);
      }
      this.rebase(sessionId, [...counters.values()]);
    });
  }

  totals(): Totals {
    const { day, endsAt } = localDay(this.clock.now());
    const total = (column: AnyColumn) => sql<number>`total(${column})`;
    const sum = (where?: SQL) => {
      const tally = {
        costUsd: total(usage.costUsd),
        tokens: total(usage.tokens),
        unpricedTokens: total(usage.unpricedTokens),
      };
      // An aggregate always has one row.
      return spendOf(this.store.db.select(tally).from(usage).where(where).get() as Tally);
    };
    return { all: sum(), today: sum(eq(usage.day, day)), todayEndsAt: endsAt };
  }

  private charge(session: SessionRow, turnId: string | undefined, spent: UsageCounter): void {
    const tokens = countTokens(spent.tokens);
    if (tokens === 0 && !spent.costUsd) return;
    const price = spent.costUsd === undefined ? priceOf(spent.model, spent.tokens) : spent.costUsd;
    const tally: Tally = { costUsd: price ?? 0, tokens, unpricedTokens: price === null ? tokens : 0 };
    const amounts = { ...spent.tokens, ...tally };
    const { db } = this.store;
    const { day } = localDay(this.clock.now());
    for (const hook of this.hooks.charged) hook({ sessionId: session.id, day, tally });
    db.insert(usage)
      .values({ day, sessionId: session.id, model: spent.model, folderId: session.folderId, ...amounts })
      .onConflictDoUpdate({ target: [usage.day, usage.sessionId, usage.model], set: adding(usage, amounts) })
      .run();
    if (turnId) db.update(turns).set(adding(turns, tally)).where(eq(turns.id, turnId)).run();
    this.records.update(session.id, adding(sessions, tally));
    for (const { id, subagentSpend: before } of this.records.lineOf(session.id).slice(1)) {
      const subagentSpend = {
        costUsd: before.costUsd + tally.costUsd,
        tokens: before.tokens + tally.tokens,
        unpricedTokens: before.unpricedTokens + tally.unpricedTokens,
      };
      this.records.update(id, { subagentSpend });
    }
    this.store.emitLatest('totals', () => ({ type: 'totals.changed', totals: this.totals() }));
  }
}
