import type { Changes } from '../changes/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Projects } from '../projects/index.ts';
import type { Processes, Providers } from '../providers/index.ts';
import type { Directory, Past } from '../sessions/index.ts';
import type { Store } from '../store/index.ts';
import type { Team } from '../team/index.ts';

export interface Dependencies {
  store: Store;
  env: Record<string, string>;
  folders: Folders;
  providers: Providers;
  processes: Processes;
  changes: Changes;
  sessions: Directory;
  past: Past;
  team: Pick<Team, 'descendantsOf'>;
  projects: Pick<Projects, 'stepOf' | 'handlers'>;
}
