import type { ApprovalSetting, Settings } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Processes, Providers } from '../providers/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { Edges } from './edges.ts';
import { Endings } from './endings.ts';
import { Memory } from './memory.ts';
import { Relays } from './relays.ts';
import { Tasks } from './tasks/tasks.ts';

/** The terms that a higher feature sets for a team, in place of the limit on creations. */
export interface Charter {
  /** What its new teammates get, whatever their maker asks for. */
  approval: ApprovalSetting;
  /** Refuses if it may not have this member, or a new one. */
  assertRoom(sessionId?: string): void;
  created(sessionId: string): void;
}

export interface Dependencies {
  store: Store;
  clock: Clock;
  directory: Directory;
  folders: Folders;
  providers: Providers;
  processes: Processes;
  settings(): Settings;
  charterOf(teamId: string): Charter | undefined;
}

/** The parts of this feature that hold state. They call each other, so each is handed the whole. */
export interface Context extends Dependencies {
  memory: Memory;
  edges: Edges;
  relays: Relays;
  endings: Endings;
  tasks: Tasks;
}

export function createContext(dependencies: Dependencies): Context {
  const context = { ...dependencies } as Context;
  const parts: Omit<Context, keyof Dependencies> = {
    memory: new Memory(context),
    edges: new Edges(context),
    relays: new Relays(context),
    endings: new Endings(context),
    tasks: new Tasks(context),
  };
  return Object.assign(context, parts);
}
