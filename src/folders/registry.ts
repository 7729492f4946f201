import { basename } from 'node:path';
import { and, eq, or, type SQL, sql } from 'drizzle-orm';
import type { Connections } from '../connections/index.ts';
import { type Folder, type FolderStatus, type Handlers, Refusal } from '../contract/index.ts';
import { newId, reportFault, type Store, unlessInUse } from '../store/index.ts';
import { findAgentSettings, readAgentSettings } from './agent-settings.ts';
import { browse } from './browse.ts';
import type { Host } from './host.ts';
import { createHosts } from './hosts.ts';
import { existingDirectory, isDirectory, isInside } from './paths.ts';
import { sweepPlaceholders } from './placeholders.ts';
import { folders } from './tables.ts';

export type Folders = ReturnType<typeof createFolders>;

/** Picks the folders that are on a host. */
export const isOn = ({ connectionId }: Pick<Host, 'connectionId'>): SQL =>
  sql`${folders.connectionId} is ${connectionId}`;

/** `machine` is the hub's own. */
export function createFolders(store: Store, machine: Host, connections: Connections) {
  const { hostOf, reach, closedTo } = createHosts(machine, connections);
  const { db } = store;
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'folder' });
  const named = db
    .select()
    .from(folders)
    .where(or(eq(folders.id, sql.placeholder('id')), eq(folders.name, sql.placeholder('name'))))
    .prepare();
  const find = (ref: string) => named.get({ id: ref, name: ref.normalize() });

  /** By id or name. */
  function get(ref: string): Folder {
    const folder = find(ref);
    if (!folder) throw new Refusal('not_found', `folder: there is no folder "${ref}".`, 'folder');
    return folder;
  }

  const at = (host: Host, path: string): Folder | undefined =>
    db
      .select()
      .from(folders)
      .where(and(isOn(host), eq(folders.path, path)))
      .get();

  function assertFree(name: string, except?: string): void {
    const holder = find(name);
    if (holder && holder.id !== except) {
      throw new Refusal('conflict', `name: "${name}" is already the name of ${holder.path}.`, 'name');
    }
  }

  function freeName(path: string): string {
    const base = basename(path).normalize() || path;
    let name = base;
    for (let count = 2; find(name); count++) name = `${base}-${count}`;
    return name;
  }

  /** The folder that has a path, which must be one that agents can work in, and no folder's but `name`'s. */
  function claim(host: Host, path: string, name: string | undefined): Folder | undefined {
    if (isInside(host.privateDir, path))
      throw new Refusal('invalid', "path: agents cannot work in Crewdeck's data folder.", 'path');
    const known = at(host, path);
    if (known && name && known.name !== name) {
      throw new Refusal('conflict', `path: ${path} is already registered as "${known.name}".`, 'path');
    }
    return known;
  }

  /** Trust was given to what lay at the old path, so it is asked for again. */
  function move(folder: Folder, path: string): Folder {
    claim(hostOf(folder), path, folder.name);
    const moved = { ...folder, path, trust: folder.trust === 'trusted' ? 'unasked' : folder.trust } as const;
    db.update(folders).set(moved).where(eq(folders.id, folder.id)).run();
    changed();
    return moved;
  }

  function register(host: Host, path: string, name: string | undefined): Folder {
    const known = claim(host, path, name);
    if (known) return known;
    if (name) assertFree(name);
    changed();
    const { connectionId } = host;
    return db
      .insert(folders)
      .values({ id: newId('f'), name: name ?? freeName(path), path, connectionId, home: connectionId && host.home })
      .returning()
      .get();
  }

  const withStatus = async (folder: Folder): Promise<FolderStatus> => ({
    ...folder,
    // A host that is down must not hold up the list, and no agent program ever sees a remote folder's settings.
    ...(folder.connectionId
      ? { host: connections.get(folder.connectionId).name, exists: true, settings: [] }
      : {
          host: null,
          exists: await isDirectory(machine, folder.path),
          settings: await findAgentSettings(folder.path),
        }),
  });

  const handlers = {
    'folder.list': () => Promise.all(db.select().from(folders).orderBy(folders.name).all().map(withStatus)),
    'folder.add': async ({ path, name, connection }) => {
      const host = await reach(connection);
      const real = await existingDirectory(host, path);
      return withStatus(store.transaction(() => register(host, real, name)));
    },
    'folder.update': ({ folder, ...changes }) => {
      const updated = { ...get(folder), ...changes };
      assertFree(updated.name, updated.id);
      db.update(folders).set(updated).where(eq(folders.id, updated.id)).run();
      changed();
      return updated;
    },
    'folder.remove': ({ folder }) => {
      const { id, name } = get(folder);
      unlessInUse(
        `"${name}" still has sessions, projects, orchestrators or repeating tasks. Delete them first, archived sessions too.`,
        () => db.delete(folders).where(eq(folders.id, id)).run(),
      );
      changed();
      store.emit('board', { type: 'list.changed', resource: 'rule' });
      return null;
    },
    'folder.settings': ({ folder }) => (get(folder).connectionId ? [] : readAgentSettings(get(folder).path)),
    'folder.browse': async ({ path, connection }) => browse(await reach(connection), path ?? '~'),
    'folder.files': async ({ folder, query }) =>
      (await import('./find-files.ts')).findFiles(hostOf(get(folder)), get(folder), query),
  } satisfies Partial<Handlers>;

  /** After a crash, which ends sandboxes before they can tidy up. */
  async function sweep(): Promise<void> {
    for (const { path } of db.select().from(folders).where(isOn(machine)).all())
      await sweepPlaceholders(path).catch(reportFault);
  }

  return { sweep, find, get, hostOf, closedTo, at, register, move, handlers };
}
