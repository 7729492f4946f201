import { eq } from 'drizzle-orm';
import type { Changes } from '../changes/index.ts';
import type { Folders, Host } from '../folders/index.ts';
import type { Providers } from '../providers/index.ts';
import type { Directory, Past } from '../sessions/index.ts';
import type { Store } from '../store/index.ts';
import { briefings } from './tables.ts';

export interface Dependencies {
  store: Store;
  folders: Folders;
  /** The hub's own, where the programs keep their conversations. */
  machine: Host;
  providers: Providers;
  changes: Changes;
  sessions: Directory;
  past: Past;
}

/** How a session goes on: in which conversation of its program, and what the agent and the user are told. */
export interface Footing {
  nativeId: string | null;
  briefing: string | undefined;
  notice: string;
}

export type Context = ReturnType<typeof createContext>;

export function createContext(dependencies: Dependencies) {
  const { store, sessions, past } = dependencies;
  const { db } = store;
  const own = (id: string) => eq(briefings.sessionId, id);
  const briefingOf = (id: string) => db.select().from(briefings).where(own(id)).get()?.text;
  const rewinding = new Set<string>();

  sessions.hooks.notes.push(({ id }) => [briefingOf(id) ?? []].flat());
  sessions.hooks.turnEnded.push(({ sessionId, status }) => {
    if (status === 'completed') db.delete(briefings).where(own(sessionId)).run();
  });
  sessions.hooks.holds.push((id) => (rewinding.has(id) ? { gate: 'paused', text: 'It is being rewound.' } : undefined));

  return {
    ...dependencies,
    /** The sessions that may start no turn meanwhile. */
    rewinding,
    briefingOf,
    settle(sessionId: string, { nativeId, briefing, notice }: Footing): void {
      past.adopt(sessionId, nativeId, notice);
      db.delete(briefings).where(own(sessionId)).run();
      if (briefing) db.insert(briefings).values({ sessionId, text: briefing }).run();
    },
  };
}
