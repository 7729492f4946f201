import * as z from 'zod';
import { type Budget, budgetScopes, type RateWindow, type UsageReport } from './budget.ts';
import { id, mutation, query } from './define.ts';

const owner = {
  scope: z.enum(budgetScopes),
  /** An id or, except for a session, a name. The `day` scope takes none. */
  id: z.union([z.literal(''), id]).default(''),
};
const day = z.iso.date('must be a date such as 2027-01-31').optional();
/** Both days count. Without `from`, it is the `days` that end with `to`, which by default is today. */
const range = { from: day, to: day, days: z.int().min(1).max(3660).default(30) };

export const budgetOperations = {
  'budget.list': query<Budget[]>(
    "List the day's budget, those of unattended work, and the sessions' that have a limit",
  )({}),
  'budget.get': query<Budget>('Read one budget')(owner),
  'budget.set': mutation<Budget>('Replace a limit; with neither amount, nothing is limited')({
    ...owner,
    usd: z.number().min(0.01, 'must be at least 0.01').max(1e9).nullable().default(null),
    tokens: z.int().min(1, 'must be at least 1').max(1e15).nullable().default(null),
    /** By default as it was: in all for a session, and by the day for the rest. */
    per: z.enum(['day', 'total']).optional(),
  }),
  'budget.reset': mutation<Budget>('Go back to the default limit, which only unattended work has')(owner),

  'pause.set': mutation<{ paused: boolean }>('Hold all turns, cards, landings and schedules, or let them go on')({
    paused: z.boolean(),
  }),

  'usage.report': query<UsageReport>('Sum cost and tokens by day, model, folder and project')(range),
  'usage.export': query<{ csv: string }>('Give usage as CSV, with a row for each day, session and model')(range),
  'usage.windows': query<RateWindow[]>("List the providers' rate-limit windows, as they last reported them")({}),
};
