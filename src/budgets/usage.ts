import { and, between, eq, gt, isNull, max, or, sql } from 'drizzle-orm';
import { addSpend, type Handlers, Refusal, type Spend, type UsageGroup, type UsageRow } from '../contract/index.ts';
import { localDay, usage } from '../sessions/index.ts';
import { sumsOf } from './accounts.ts';
import type { Context } from './context.ts';
import { toCsv } from './csv.ts';
import type { Named } from './owners.ts';
import { budgetSpend, rateWindows, spenders } from './tables.ts';

const DAY_MS = 86_400_000;
const MAX_DAYS = 3660;

const dayAfter = (day: string, days: number) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

function ranked(groups: (Spend & { name: string | null })[]): UsageGroup[] {
  return groups
    .map((group) => ({ name: group.name ?? '', ...addSpend([group]) }))
    .sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.tokens - a.tokens);
}

/** Reports on what was spent, and on the providers' own limits. */
export function createUsage({ store, clock, sessions, folders, changed }: Context) {
  const { db } = store;

  function rangeOf(asked: { from?: string; to?: string; days: number }) {
    const to = asked.to ?? localDay(clock.now()).day;
    const from = asked.from ?? dayAfter(to, 1 - asked.days);
    const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
    if (!(length >= 1)) throw new Refusal('invalid', `from: must not be after ${to}.`, 'from');
    if (length > MAX_DAYS) throw new Refusal('invalid', 'from: a range covers ten years at most.', 'from');
    return { from, to, length };
  }

  sessions.hooks.rateWindows.push((providerId, windows) => {
    for (const window of windows) {
      const set = { ...window, reportedAt: clock.now() };
      db.insert(rateWindows)
        .values({ providerId, ...set })
        .onConflictDoUpdate({ target: [rateWindows.providerId, rateWindows.name], set })
        .run();
    }
    changed();
  });

  const handlers = {
    'usage.report': (asked) => {
      const { length, ...range } = rangeOf(asked);
      const sumBy = (name: typeof usage.day | typeof usage.model | typeof spenders.folder) =>
        db
          .select({ name, ...sumsOf(usage) })
          .from(usage)
          .leftJoin(spenders, eq(spenders.sessionId, usage.sessionId))
          .where(between(usage.day, range.from, range.to))
          .groupBy(name)
          .all();
      const byDay = new Map(sumBy(usage.day).map((group) => [group.name, [group]]));
      const days = Array.from({ length }, (_, index) => dayAfter(range.from, index)).map((name) => ({
        name,
        ...addSpend(byDay.get(name) ?? []),
      }));
      // Beside a lone max(), SQLite takes the name from the latest row.
      const projects = db
        .select({ name: budgetSpend.name, latest: max(budgetSpend.day), ...sumsOf(budgetSpend) })
        .from(budgetSpend)
        .where(and(eq(budgetSpend.scope, 'project'), between(budgetSpend.day, range.from, range.to)))
        .groupBy(budgetSpend.id)
        .all();
      return {
        ...range,
        total: addSpend(days),
        days,
        models: ranked(sumBy(usage.model)),
        folders: ranked(sumBy(spenders.folder)),
        projects: ranked(projects),
      };
    },
    'usage.export': (asked) => {
      const { from, to } = rangeOf(asked);
      const rows = db
        .select()
        .from(usage)
        .innerJoin(spenders, eq(spenders.sessionId, usage.sessionId))
        .where(between(usage.day, from, to))
        .orderBy(usage.day, sql`${usage}.rowid`)
        .all();
      return { csv: toCsv(rows.map((row): UsageRow => ({ ...row.usage, ...row.spenders, ...addSpend([row.usage]) }))) };
    },
    'usage.windows': () =>
      db
        .select()
        .from(rateWindows)
        .where(or(isNull(rateWindows.resetsAt), gt(rateWindows.resetsAt, clock.now())))
        .orderBy(rateWindows.providerId, rateWindows.name)
        .all(),
  } satisfies Partial<Handlers>;

  return {
    handlers,
    label(sessionId: string, payers: Named[]): void {
      const { title, folderId } = sessions.get(sessionId);
      const project = payers.find(({ scope }) => scope === 'project')?.name;
      const set = { title, folder: folders.get(folderId).name, project };
      db.insert(spenders)
        .values({ sessionId, ...set })
        .onConflictDoUpdate({ target: spenders.sessionId, set })
        .run();
    },
  };
}
