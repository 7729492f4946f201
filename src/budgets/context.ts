import type { Limit, Owner } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import type { Accounts } from './accounts.ts';
import type { Guard } from './guard.ts';
import type { Marks } from './marks.ts';
import type { Owners } from './owners.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  sessions: Directory;
}

/** What the parts of this feature share. */
export interface Context extends Dependencies {
  owners: Owners;
  accounts: Accounts;
  marks: Marks;
  guard: Guard;
  /** Null: the default. Call it inside a transaction. */
  setLimit(owner: Owner, limit: Limit | null): void;
  /** Tells clients that budgets or usage have changed. */
  changed(): void;
}
