import type { Settings } from '../contract/index.ts';
import type { Folders, Host } from '../folders/index.ts';
import { type Clock, createSerial, type Store } from '../store/index.ts';
import { recordFindings } from './attribution/findings.ts';
import { Seen } from './attribution/seen.ts';
import { Timeline } from './attribution/timeline.ts';
import type { TurnChanges } from './attribution/turn.ts';
import { Blobs } from './blobs.ts';
import { Journal } from './journal.ts';
import { Locks } from './locks.ts';
import { Snapshots } from './snapshots/snapshots.ts';
import { Views } from './views.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  host: Host;
  settings(): Settings;
  /** The sessions whose changes this one may claim, itself included. */
  kinOf(sessionId: string): string[];
  /** The sessions whose work is yet to land, which retention must spare. */
  unfinished(): string[];
}

/** What the parts of this feature share. */
export interface Context extends Dependencies {
  blobs: Blobs;
  views: Views;
  journal: Journal;
  locks: Locks;
  seen: Seen;
  timeline: Timeline<TurnChanges>;
  snapshotsOf(root: string): Snapshots;
  /** Gives the function that names the lock of a resolved path in or near `root`. */
  lockNames(root: string): Promise<(path: string) => string>;
  /** Reverts and commits of one folder, and commits to one repository, take turns. */
  serially: ReturnType<typeof createSerial>;
}

export function createContext(dependencies: Dependencies): Context {
  const { store, folders, host } = dependencies;
  const blobs = new Blobs(store);
  const views = new Views(store, folders);
  const snapshots = new Map<string, Snapshots>();
  const caseless = new Map<string, boolean>();

  function snapshotsOf(root: string): Snapshots {
    const own = snapshots.get(root) ?? new Snapshots(host, root);
    snapshots.set(root, own);
    return own;
  }

  const context: Context = {
    ...dependencies,
    blobs,
    views,
    journal: new Journal(store, blobs, views),
    locks: new Locks(),
    seen: new Seen(),
    timeline: new Timeline(snapshotsOf, (findings) => store.transaction(() => recordFindings(context, findings))),
    snapshotsOf,
    async lockNames(root) {
      if (!caseless.has(root)) caseless.set(root, await host.ignoresCase(root));
      return caseless.get(root) ? (path) => path.normalize().toLowerCase() : (path) => path;
    },
    serially: createSerial(),
  };
  return context;
}
