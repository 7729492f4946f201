import {
  type Budget,
  type Handlers,
  type Hold,
  isLimited,
  type Owner,
  Refusal,
  type UnattendedScope,
} from '../contract/index.ts';
import type { Charge } from '../sessions/index.ts';
import { Accounts } from './accounts.ts';
import type { Context, Dependencies } from './context.ts';
import { Guard } from './guard.ts';
import { Marks } from './marks.ts';
import { DAY, Owners, type ScopeSource } from './owners.ts';
import { createUsage } from './usage.ts';

export type Budgets = ReturnType<typeof createBudgets>;
export type ScopeBudgets = ReturnType<Budgets['register']>;

export function createBudgets(dependencies: Dependencies) {
  const { store, clock, sessions } = dependencies;
  const owners = new Owners(sessions);
  const accounts = new Accounts(store, clock);
  const context = {
    ...dependencies,
    owners,
    accounts,
    setLimit(owner, limit) {
      accounts.setLimit(owner, limit);
      marks.review(owner);
      context.changed();
    },
    changed: () => store.emitLatest('budgets', () => ({ type: 'list.changed', resource: 'budget' })),
  } as Context;
  const marks = new Marks(context);
  const guard = new Guard(context);
  Object.assign(context, { marks, guard });
  const usage = createUsage(context);
  const budgetOf = (owner: Owner): Budget => accounts.budgetOf(owners.get(owner));

  function charged(charge: Charge): void {
    try {
      const payers = owners.of(charge.sessionId).flatMap((owner) => owners.find(owner) ?? []);
      accounts.charge(payers, charge);
      usage.label(charge.sessionId, payers);
      for (const payer of payers) marks.review(payer, charge.sessionId);
      context.changed();
    } catch (error) {
      guard.failed(error);
      throw error;
    }
  }

  const forget = (owner: Owner) => store.transaction(() => context.setLimit(owner, null));

  sessions.hooks.charged.push(charged);
  sessions.hooks.holds.push((sessionId) => guard.holdOnSession(sessionId));
  sessions.hooks.nearLimit.push((sessionId) => guard.nearLimit(sessionId));
  sessions.hooks.deleted.push((id) => forget({ scope: 'session', id }));
  guard.listeners.add(sessions.reviewHolds);

  const handlers = {
    ...usage.handlers,
    'budget.list': () => {
      const limited = accounts.limited().flatMap((owner) => (owner.scope === 'session' && owners.find(owner)) || []);
      const all = [DAY, ...owners.unattended(), ...limited].map((owner) => accounts.budgetOf(owner));
      return all.filter(({ scope, limit }) => scope !== 'session' || isLimited(limit));
    },
    'budget.get': budgetOf,
    'budget.set': ({ usd, tokens, per, ...owner }) => {
      if (owner.scope === 'day' && per === 'total')
        throw new Refusal('invalid', "per: the day's limit is always by the day.", 'per');
      const before = budgetOf(owner);
      context.setLimit(before, { usd, tokens, per: per ?? before.limit.per });
      return budgetOf(before);
    },
    'budget.reset': (owner) => {
      context.setLimit(owners.get(owner), null);
      return budgetOf(owner);
    },
    'pause.set': ({ paused }) => {
      guard.setPaused(paused);
      return { paused };
    },
  } satisfies Partial<Handlers>;

  return {
    handlers,
    /** Whether Pause-all is on. */
    paused: (): boolean => guard.paused,
    /** Gives each owner of a kind of unattended work a budget, with the default limit. Call it before `start`. */
    register(scope: UnattendedScope, source: ScopeSource) {
      owners.sources.set(scope, source);
      return {
        /** Why the owner may start nothing now: Pause-all, its own limit, the day's, or usage that cannot be read. */
        holdOf: (id: string): Hold | undefined => guard.holdOn({ scope, id }),
        /** `listener` is called, outside any transaction, whenever `holdOf` may have a new answer for some owner. */
        onChange: (listener: () => void): void => void guard.listeners.add(listener),
        budgetOf: (id: string): Budget => budgetOf({ scope, id }),
        /** Call it once the owner is deleted. What it spent stays counted. */
        forget: (id: string): void => forget({ scope, id }),
      };
    },
    /** Call it before the sessions are reconciled. */
    start: () => guard.reviewAll(),
    close: () => guard.close(),
  };
}
