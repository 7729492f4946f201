import {
  type ApprovalOutcome,
  type Budget,
  describeUse,
  formatLimit,
  formatShare,
  type Owner,
  scopeNames,
  UNPRICED_USD_PER_MILLION,
} from '../contract/index.ts';
import { localDay } from '../sessions/index.ts';
import { ANY_OWNER, ownedBy } from './accounts.ts';
import type { Context } from './context.ts';
import { raised, termOf } from './decide.ts';
import { keyOf, ownerAt } from './owners.ts';
import { budgetMarks } from './tables.ts';

const subjectOf = ({ scope, name }: Budget) => (scope === 'day' ? 'Crewdeck' : `${scopeNames[scope]} "${name}"`);

export function describeLevel(budget: Budget): string {
  const state = budget.level === 'reached' ? 'reached' : `used ${formatShare(budget.share)} of`;
  return `${subjectOf(budget)} has ${state} its limit of ${formatLimit(budget.limit)}`;
}

function offerFor(budget: Budget) {
  const { limit, used } = budget;
  const standIn = limit.tokens === null && used.unpricedTokens > 0;
  const detail = [
    `${describeUse(budget)}.`,
    ...(standIn ? [`Tokens without a price count as $${UNPRICED_USD_PER_MILLION} a million.`] : []),
    `Its work waits until you raise the limit${limit.per === 'day' ? ' or the day ends' : ''}.`,
    'To choose another amount, open Usage.',
  ].join(' ');
  return {
    title: describeLevel(budget),
    detail,
    yes: `Raise to ${formatLimit(raised(limit, used))}`,
    no: 'Keep the limit',
  };
}

/** Tells the user once of each level that a budget crosses, and offers once to raise each limit. Call it inside a transaction. */
export class Marks {
  /** The reached budgets whose offer has no session to be made on. */
  readonly unoffered = new Set<string>();
  private readonly markOf;
  private readonly offers;

  constructor(private readonly context: Context) {
    this.markOf = context.store.db.select().from(budgetMarks).where(ownedBy(budgetMarks, ANY_OWNER)).prepare();
    this.offers = context.sessions.standingApprovals('budget', (key, outcome) => this.answered(ownerAt(key), outcome), {
      aside: true,
    });
  }

  marked(): Owner[] {
    return this.context.store.db.select().from(budgetMarks).all();
  }

  /** Brings an owner's mark up to date. An offer is made on `sessionId`, or else on the session that spent last. */
  review({ scope, id }: Owner, sessionId?: string): void {
    const { store, clock, owners, accounts, guard } = this.context;
    const owner = owners.find({ scope, id });
    const budget = owner && accounts.budgetOf(owner);
    const term = budget ? termOf(budget.limit, localDay(clock.now()).day) : '';
    const level = budget?.level ?? 'ok';
    const mark = this.markOf.get({ scope, id });
    const crossed = mark ? mark.term !== term || mark.level !== level : level !== 'ok';
    if (crossed) {
      store.db.delete(budgetMarks).where(ownedBy(budgetMarks, { scope, id })).run();
      this.offers.withdraw(keyOf({ scope, id }));
      if (budget && level !== 'ok') {
        store.db.insert(budgetMarks).values({ scope, id, level, term, offered: false }).run();
        const text = `${describeLevel(budget)}.`;
        store.emit('board', { type: 'budget.alert', scope, id, name: budget.name, level, text });
      }
    }
    if (budget && level === 'reached' && (crossed || !mark?.offered)) this.offer(budget, sessionId);
    if (mark || crossed) store.afterCommit(() => guard.note({ scope, id }, budget));
  }

  private offer(budget: Budget, sessionId: string | undefined): void {
    const { sessions, accounts } = this.context;
    const candidates = budget.scope === 'session' ? [budget.id] : [sessionId, accounts.lastSpender(budget)];
    const anchor = candidates.find((id) => id && sessions.find(id));
    if (!anchor) {
      this.unoffered.add(keyOf(budget));
      return;
    }
    this.offers.open(anchor, keyOf(budget), offerFor(budget));
    this.setOffered(budget, true);
  }

  private answered(owner: Owner, outcome: ApprovalOutcome): void {
    const { owners, accounts } = this.context;
    // If its session was deleted, the next one that is held gets the offer.
    if (outcome.type === 'withdrawn') {
      this.setOffered(owner, false);
      this.unoffered.add(keyOf(owner));
      this.context.sessions.reviewHolds();
    }
    const named = outcome.type === 'allowed' && owners.find(owner);
    if (!named) return;
    const { limit, used } = accounts.budgetOf(named);
    this.context.setLimit(owner, raised(limit, used));
  }

  private setOffered(owner: Owner, offered: boolean): void {
    this.context.store.db.update(budgetMarks).set({ offered }).where(ownedBy(budgetMarks, owner)).run();
  }
}
