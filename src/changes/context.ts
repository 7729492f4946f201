import { and, eq, exists, type SQL } from 'drizzle-orm';
import type { Folder, Settings } from '../contract/index.ts';
import { type Folders, folders, type Host, isOn } from '../folders/index.ts';
import { type Clock, createSerial, type Store } from '../store/index.ts';
import { recordFindings } from './attribution/findings.ts';
import { Seen } from './attribution/seen.ts';
import { Timeline } from './attribution/timeline.ts';
import type { TurnChanges } from './attribution/turn.ts';
import { Blobs } from './blobs.ts';
import { Journal } from './journal.ts';
import { Locks } from './locks.ts';
import { Snapshots } from './snapshots/snapshots.ts';
import { changeSets, fileChanges } from './tables.ts';
import { Views } from './views.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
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
  seen: Seen;
  /** Reverts and commits of one folder, and commits to one repository, take turns. */
  serially: ReturnType<typeof createSerial>;
  siteOf(folder: Folder): Site;
}

/** The context on one host. Whatever goes by path is here, since the same path on another host is another file. */
export interface Site extends Context {
  host: Host;
  /** Picks the file changes that were made on this host. */
  here: SQL;
  locks: Locks;
  timeline: Timeline<TurnChanges>;
  snapshotsOf(root: string): Snapshots;
  /** Gives the function that names the lock of a resolved path in or near `root`. */
  lockNames(root: string): Promise<(path: string) => string>;
}

function createSite(context: Context, host: Host): Site {
  const { store } = context;
  const snapshots = new Map<string, Snapshots>();
  const caseless = new Map<string, boolean>();

  function snapshotsOf(root: string): Snapshots {
    const own = snapshots.get(root) ?? new Snapshots(host, root);
    snapshots.set(root, own);
    return own;
  }

  const ownSet = store.db
    .select({ id: changeSets.id })
    .from(changeSets)
    .innerJoin(folders, eq(folders.id, changeSets.folderId))
    .where(and(eq(changeSets.id, fileChanges.changeSetId), isOn(host), eq(fileChanges.away, false)));
  const site: Site = {
    ...context,
    host,
    here: exists(ownSet),
    locks: new Locks(),
    timeline: new Timeline(snapshotsOf, (findings) => store.transaction(() => recordFindings(site, findings))),
    snapshotsOf,
    async lockNames(root) {
      if (!caseless.has(root)) caseless.set(root, await host.ignoresCase(root));
      return caseless.get(root) ? (path) => path.normalize().toLowerCase() : (path) => path;
    },
  };
  return site;
}

export function createContext(dependencies: Dependencies): Context {
  const { store } = dependencies;
  const blobs = new Blobs(store);
  const views = new Views(store, dependencies.folders);
  const sites = new Map<Host, Site>();

  const context: Context = {
    ...dependencies,
    blobs,
    views,
    journal: new Journal(store, blobs, views),
    seen: new Seen(),
    serially: createSerial(),
    siteOf(folder) {
      const host = dependencies.folders.hostOf(folder);
      const site = sites.get(host) ?? createSite(context, host);
      sites.set(host, site);
      return site;
    },
  };
  return context;
}
