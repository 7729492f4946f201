import type { Budgets, ScopeBudgets } from '../budgets/index.ts';
import type { Changes, Work } from '../changes/index.ts';
import type { ParsedInput } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Providers } from '../providers/index.ts';
import type { Reports } from '../reports/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import type { Team } from '../team/index.ts';
import type { CardRecords } from './card-records.ts';
import type { LandingQueue } from './landing/queue.ts';
import type { ProjectRecords } from './project-records.ts';
import type { Workflows } from './workflows.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  providers: Providers;
  changes: Changes;
  sessions: Directory;
  budgets: Budgets;
  team: Pick<Team, 'waitsOnOthers' | 'descendantsOf'>;
  /** Refuses unless this hub can use pools. */
  assertPools(): void;
  reportsOn: Reports['list'];
  updateSession(input: ParsedInput<'session.update'>): unknown;
}

/** What the parts of this feature share. */
export interface Context extends Dependencies {
  budget: ScopeBudgets;
  projects: ProjectRecords;
  cards: CardRecords;
  workflows: Workflows;
  signOffs: ReturnType<Directory['standingApprovals']>;
  landing: LandingQueue;
  /** The changes of all of a card's workers and their subagents. */
  workOf(cardId: string): Work;
}
