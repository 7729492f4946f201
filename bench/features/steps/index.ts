import type { Input, OperationName, Output } from '../../../src/contract/index.ts';
import type { Scene } from '../scene.ts';
import { access, notifications, restart } from './access.ts';
import { automation, usage } from './automation.ts';
import { changes } from './changes.ts';
import { databases, remote } from './connections.ts';
import { history } from './history.ts';
import { projects } from './projects.ts';
import { inbox, search, sessions } from './sessions.ts';
import { settings } from './settings.ts';
import { teams } from './teams.ts';
import { workbench } from './workbench.ts';

export interface Manner {
  /** Tells a second timing of the same thing from the first. */
  what?: string;
  /** It can be done only once, though it is a query. */
  once?: boolean;
  /** An empty reply is the right one. */
  empty?: boolean;
  /** The operation answers before its work is done, so its timing goes on until this is true. */
  done?: () => unknown;
}

/** A string is split at its spaces. */
export type Args = string | string[];

/** How one interface takes the steps. */
export interface Way {
  /** An operation, and the command that does the same. A step that this interface lacks is done untimed. */
  step<Name extends OperationName>(name: Name, input: Input<Name>, args?: Args, manner?: Manner): Promise<Output<Name>>;
  /** A command that is no single operation. Later steps do not depend on it. */
  command(args: Args, manner?: Manner & { firstLine?: boolean; input?: string }): Promise<void>;
}

export type Steps = (way: Way, scene: Scene) => Promise<void>;

/** In this order: what comes later may use up parts of the scene. */
const FEATURES = {
  search,
  sessions,
  inbox,
  workbench,
  changes,
  teams,
  projects,
  automation,
  usage,
  databases,
  remote,
  history,
  settings,
  notifications,
  access,
};

export async function takeSteps(scene: Scene, wayFor: (feature: string) => Way) {
  for (const [feature, steps] of Object.entries(FEATURES)) await steps(wayFor(feature), scene);
  await restart(wayFor('settings'), scene);
}
