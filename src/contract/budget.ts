import type { Spend, Tokens } from './session.ts';
import { formatSpend, formatTokens } from './text.ts';

/** Work that runs without the user. Each such owner has `DEFAULT_LIMIT` until the user sets another. */
export const unattendedScopes = ['project', 'orchestrator', 'repeat'] as const;
export type UnattendedScope = (typeof unattendedScopes)[number];

/** `day`: all that the hub spends in a day. `session`: a session with its subagents and, for a lead, its teammates. */
export const budgetScopes = ['day', 'session', ...unattendedScopes] as const;
export type BudgetScope = (typeof budgetScopes)[number];

export const scopeNames: Record<BudgetScope, string> = {
  day: 'Day',
  session: 'Session',
  project: 'Project',
  orchestrator: 'Orchestrator',
  repeat: 'Repeating task',
};

/** Whose budget it is. The `day` scope has one owner, whose id is empty. */
export interface Owner {
  scope: BudgetScope;
  id: string;
}

/** It is reached when either amount is. With both null, nothing is limited. A day is the hub's local one. */
export interface Limit {
  usd: number | null;
  tokens: number | null;
  per: 'day' | 'total';
}

export const DEFAULT_LIMIT: Limit = { usd: 25, tokens: 50_000_000, per: 'day' };

/** What a million tokens without a known price count as, against a limit that is in dollars alone. */
export const UNPRICED_USD_PER_MILLION = 2;

export type BudgetLevel = 'ok' | 'warning' | 'reached';

export const WARN_AT = 0.8;
/** Sums of prices are inexact: ten charges of $0.10 must reach $1. */
const SLACK = 1e-9;

export function levelOf(share: number): BudgetLevel {
  if (share >= 1 - SLACK) return 'reached';
  return share >= WARN_AT - SLACK ? 'warning' : 'ok';
}

export interface Budget extends Owner {
  name: string;
  limit: Limit;
  /** The user has not set the limit. */
  isDefault: boolean;
  /** What counts against the limit: today's spend, or all of it. */
  used: Spend;
  /** All that it has ever spent. */
  total: Spend;
  /** The part of the limit that is used; 1 or more once it is reached. */
  share: number;
  level: BudgetLevel;
}

export type BudgetEvent =
  /** Once each time that a budget comes to 80%, and to its limit. */
  | ({ type: 'budget.alert'; name: string; level: Exclude<BudgetLevel, 'ok'>; text: string } & Owner)
  | { type: 'pause.changed'; paused: boolean };

export interface UsageGroup extends Spend {
  name: string;
}

/** Days are written as 2027-01-31. Groups come costliest first. */
export interface UsageReport {
  from: string;
  to: string;
  total: Spend;
  /** Every day of the range, in order. */
  days: UsageGroup[];
  models: UsageGroup[];
  folders: UsageGroup[];
  projects: UsageGroup[];
}

/** What one session spent on one model in one day. */
export interface UsageRow extends Spend, Tokens {
  day: string;
  sessionId: string;
  title: string;
  folder: string;
  project: string | null;
  model: string;
}

/** One of an account's own allowances, as its provider last reported it. */
export interface RateWindow {
  providerId: string;
  name: string;
  /** Null where the provider does not say. */
  usedPercent: number | null;
  resetsAt: number | null;
  reportedAt: number;
}

export const isLimited = ({ usd, tokens }: Limit): boolean => usd !== null || tokens !== null;

export function formatLimit({ usd, tokens, per }: Limit): string {
  const amounts = [
    ...(usd === null ? [] : [`$${Number.isInteger(usd) ? usd : usd.toFixed(2)}`]),
    ...(tokens === null ? [] : [`${formatTokens(tokens)} tokens`]),
  ];
  return amounts.length === 0 ? 'No limit' : `${amounts.join(' or ')} ${per === 'day' ? 'a day' : 'in all'}`;
}

/** Rounded down, so that 100% is never shown early. */
export const formatShare = (share: number): string => `${Math.floor((share + SLACK) * 100)}%`;

export function describeUse({ used, limit }: Budget): string {
  const when = limit.per === 'day' ? 'today' : 'so far';
  const tokens = `${formatTokens(used.tokens)} tokens ${when}`;
  if (used.costUsd === null) return `${tokens}, price unknown`;
  if (used.tokens === 0 && used.costUsd === 0) return `Nothing spent ${when}`;
  const unpriced = used.unpricedTokens > 0 ? `, ${formatTokens(used.unpricedTokens)} of unknown price` : '';
  return `${formatSpend({ ...used, unpricedTokens: 0 })} and ${tokens}${unpriced}`;
}

export function formatRateWindow({ resetsAt, reportedAt }: RateWindow): string {
  const time = (at: number) => new Date(at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  return `${resetsAt === null ? '' : `Resets ${time(resetsAt)} · `}As of ${time(reportedAt)}`;
}

/** Reads an amount as people type it, such as `$12.50`, `1,000,000`, `500k` or `2.5M`. NaN if it is none. */
export function parseAmount(text: string): number {
  const [, digits, unit = ''] = /^\$?\s*(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+)\s*([kmb])?$/i.exec(text.trim()) ?? [];
  const zeros = unit ? 3 * ('kmb'.indexOf(unit.toLowerCase()) + 1) : 0;
  return Number(`${digits?.replaceAll(',', '')}e${zeros}`);
}
