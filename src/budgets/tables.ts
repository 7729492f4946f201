import { integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { BudgetLevel, BudgetScope, Limit } from '../contract/index.ts';
import { flag } from '../store/index.ts';

const owner = () => ({ scope: text().$type<BudgetScope>().notNull(), id: text().notNull() });

/** Only what the user has set. */
export const budgetLimits = sqliteTable(
  'budget_limits',
  { ...owner(), usd: real(), tokens: integer(), per: text().$type<Limit['per']>().notNull() },
  (table) => [primaryKey({ columns: [table.scope, table.id] })],
);

/** What each owner answered for at the time of the charge. It outlives sessions, teams and owners. */
export const budgetSpend = sqliteTable(
  'budget_spend',
  {
    ...owner(),
    day: text().notNull(),
    name: text().notNull(),
    /** The session that was charged last. */
    sessionId: text().notNull(),
    costUsd: real().notNull(),
    tokens: integer().notNull(),
    unpricedTokens: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.scope, table.id, table.day] })],
);

/** The budgets that are near or at their limit, with what the user has been told of it. */
export const budgetMarks = sqliteTable(
  'budget_marks',
  {
    ...owner(),
    level: text().$type<Exclude<BudgetLevel, 'ok'>>().notNull(),
    /** The limit and, for a daily one, the day that the mark holds for. */
    term: text().notNull(),
    /** The inbox has offered to raise the limit. */
    offered: flag(),
  },
  (table) => [primaryKey({ columns: [table.scope, table.id] })],
);

/** The names under which a session's usage is reported, also once the session, folder or project is gone. */
export const spenders = sqliteTable('spenders', {
  sessionId: text().primaryKey(),
  title: text().notNull(),
  folder: text().notNull(),
  project: text(),
});

/** It has a row while everything is paused. */
export const pauses = sqliteTable('pauses', { since: integer().notNull() });

export const rateWindows = sqliteTable(
  'rate_windows',
  {
    providerId: text().notNull(),
    name: text().notNull(),
    usedPercent: real(),
    resetsAt: integer(),
    reportedAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.providerId, table.name] })],
);
