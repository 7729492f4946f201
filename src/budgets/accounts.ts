import { type AnyColumn, and, desc, eq, sql } from 'drizzle-orm';
import {
  addSpend,
  type Budget,
  DEFAULT_LIMIT,
  type Limit,
  levelOf,
  type Owner,
  type Spend,
} from '../contract/index.ts';
import { adding, type Charge, localDay } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { shareOf } from './decide.ts';
import type { Named } from './owners.ts';
import { budgetLimits, budgetSpend } from './tables.ts';

export const ownedBy = (table: Record<keyof Owner, AnyColumn>, { scope, id }: Record<keyof Owner, unknown>) =>
  and(eq(table.scope, scope), eq(table.id, id));

export const ANY_OWNER = { scope: sql.placeholder('scope'), id: sql.placeholder('id') };

export const sumsOf = (table: Record<keyof Spend, AnyColumn>) => ({
  costUsd: sql<number>`total(${table.costUsd})`,
  tokens: sql<number>`total(${table.tokens})`,
  unpricedTokens: sql<number>`total(${table.unpricedTokens})`,
});

function defaultFor({ scope }: Owner): Limit {
  if (scope === 'session') return { usd: null, tokens: null, per: 'total' };
  return scope === 'day' ? { usd: null, tokens: null, per: 'day' } : DEFAULT_LIMIT;
}

/** Each owner's limit and spend. */
export class Accounts {
  private readonly limitOf;
  private readonly spendOf;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    const { usd, tokens, per } = budgetLimits;
    this.limitOf = store.db
      .select({ usd, tokens, per })
      .from(budgetLimits)
      .where(ownedBy(budgetLimits, ANY_OWNER))
      .prepare();
    const isToday = sql<number>`${budgetSpend.day} = ${sql.placeholder('day')}`.as('is_today');
    this.spendOf = store.db
      .select({ isToday, ...sumsOf(budgetSpend) })
      .from(budgetSpend)
      .where(ownedBy(budgetSpend, ANY_OWNER))
      .groupBy(sql`is_today`)
      .prepare();
  }

  budgetOf({ scope, id, name }: Named): Budget {
    const set = this.limitOf.get({ scope, id });
    const limit = set ?? defaultFor({ scope, id });
    const parts = this.spendOf.all({ scope, id, day: localDay(this.clock.now()).day });
    const used = addSpend(parts.filter(({ isToday }) => isToday || limit.per === 'total'));
    const share = shareOf(limit, used);
    return { scope, id, name, limit, isDefault: !set, used, total: addSpend(parts), share, level: levelOf(share) };
  }

  /** The owners whose limit the user has set. */
  limited(): Owner[] {
    return this.store.db.select({ scope: budgetLimits.scope, id: budgetLimits.id }).from(budgetLimits).all();
  }

  /** Null: the default. */
  setLimit({ scope, id }: Owner, limit: Limit | null): void {
    const { db } = this.store;
    db.delete(budgetLimits).where(ownedBy(budgetLimits, { scope, id })).run();
    if (limit)
      db.insert(budgetLimits)
        .values({ scope, id, ...limit })
        .run();
  }

  charge(owners: Named[], { sessionId, day, tally }: Charge): void {
    this.store.db
      .insert(budgetSpend)
      .values(owners.map((owner) => ({ ...owner, day, sessionId, ...tally })))
      .onConflictDoUpdate({
        target: [budgetSpend.scope, budgetSpend.id, budgetSpend.day],
        set: { ...adding(budgetSpend, tally), sessionId, name: sql`excluded.name` },
      })
      .run();
  }

  lastSpender(owner: Owner): string | undefined {
    const rows = this.store.db.select().from(budgetSpend).where(ownedBy(budgetSpend, owner));
    return rows.orderBy(desc(budgetSpend.day)).limit(1).get()?.sessionId;
  }
}
