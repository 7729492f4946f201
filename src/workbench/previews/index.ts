import { and, eq, sql } from 'drizzle-orm';
import { type Folder, type Handlers, type Preview, Refusal, type TaskOutput } from '../../contract/index.ts';
import type { Folders } from '../../folders/index.ts';
import { newId, type Store } from '../../store/index.ts';
import { portOf, typedAddress } from './address.ts';
import { createOffers } from './offers.ts';
import { type Dial, dialAddress, dialLocally, forward, obstacleAt } from './reach.ts';
import { previews } from './tables.ts';

interface Dependencies {
  store: Store;
  folders: Folders;
  hubUrl(): string;
  /** Undefined for a folder on this machine. */
  dialOf(folder: Folder): Dial | undefined;
  folderOfSession(sessionId: string): string;
  taskOutput(id: string, from: number): TaskOutput;
}

export function createPreviews({ store, folders, hubUrl, dialOf, folderOfSession, taskOutput }: Dependencies) {
  const { db } = store;
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'preview' });
  const isHub = (folderId: string, url: URL) =>
    portOf(url) === portOf(new URL(hubUrl())) && !dialOf(folders.get(folderId));
  const dialTo = (folderId: string, url: URL) => dialAddress(dialOf(folders.get(folderId)) ?? dialLocally, url);
  const offers = createOffers(store, isHub, (folderId, url) =>
    dialTo(folderId, url).then(
      (connection) => {
        connection.destroy();
        return false;
      },
      () => true,
    ),
  );
  const forwards = new Map<string, ReturnType<typeof forward>>();
  const tasks = new Map<string, { next: number; sandboxed: boolean; watch(text: string): void }>();
  const find = (id: string) => db.select().from(previews).where(eq(previews.id, id)).get();

  function get(id: string): Preview {
    const preview = find(id);
    if (!preview) throw new Refusal('not_found', `id: there is no preview "${id}".`, 'id');
    return preview;
  }

  function checked(folderId: string, typed: string): URL {
    const url = typedAddress(typed);
    if (!isHub(folderId, url)) return url;
    throw new Refusal('invalid', "address: that is Crewdeck's own port, which cannot be previewed.", 'address');
  }

  function whySilent({ port }: URL): 'sandboxed' | 'silent' {
    const printers = offers.list().filter(({ address }) => new URL(address).port === port);
    const enclosed = process.platform === 'linux' && printers.some(({ sourceId }) => tasks.get(sourceId)?.sandboxed);
    return enclosed ? 'sandboxed' : 'silent';
  }

  function stopForwarding(id: string): void {
    forwards.get(id)?.then(
      ({ close }) => close(),
      () => {},
    );
    forwards.delete(id);
  }

  store.listen((_, event) => {
    if (event.type === 'list.changed' && event.resource === 'folder') {
      for (const id of forwards.keys()) if (!find(id)) stopForwarding(id);
    }
    if (event.type === 'task.changed' && event.task.status === 'running') {
      const { id, sessionId, sandboxed } = event.task;
      const task = tasks.get(id) ?? { next: 0, watch: offers.watch(id, folderOfSession(sessionId)) };
      const { text, next } = taskOutput(id, task.next);
      tasks.set(id, { ...task, next, sandboxed });
      task.watch(text);
    } else if (event.type === 'task.changed' || event.type === 'task.removed') {
      const id = event.type === 'task.changed' ? event.task.id : event.taskId;
      tasks.delete(id);
      offers.withdraw(id);
    }
  });

  const handlers = {
    'preview.list': () => db.select().from(previews).orderBy(sql`rowid`).all(),
    'preview.offers': offers.list,
    'preview.add': ({ folder, address: typed }) => {
      const folderId = folders.get(folder).id;
      const address = checked(folderId, typed).href;
      const same = and(eq(previews.folderId, folderId), eq(previews.address, address));
      const known = db.select().from(previews).where(same).get();
      if (known) return known;
      changed();
      return db
        .insert(previews)
        .values({ id: newId('v'), folderId, address })
        .returning()
        .get();
    },
    'preview.update': ({ id, address: typed }) => {
      const preview = get(id);
      const url = checked(preview.folderId, typed);
      db.update(previews).set({ address: url.href }).where(eq(previews.id, id)).run();
      if (url.origin !== new URL(preview.address).origin) stopForwarding(id);
      changed();
      return { ...preview, address: url.href };
    },
    'preview.reach': async ({ id }) => {
      const { folderId, address } = get(id);
      // The hub may have moved to this port since.
      const url = checked(folderId, address);
      const dial = () => dialTo(folderId, url);
      const shown = new URL(url);
      if (dialOf(folders.get(folderId))) {
        const forwarded = forwards.get(id) ?? forward(dial);
        forwards.set(id, forwarded);
        shown.port = String((await forwarded).port);
      }
      // A host that cannot be reached refuses, with the reason; a closed port is only silent.
      const connection = await dial().catch((error: unknown) => {
        if (error instanceof Refusal) throw error;
      });
      return { url: shown.href, obstacle: connection ? await obstacleAt(url, connection) : whySilent(url) };
    },
    'preview.remove': ({ id }) => {
      db.delete(previews)
        .where(eq(previews.id, get(id).id))
        .run();
      stopForwarding(id);
      changed();
      return null;
    },
  } satisfies Partial<Handlers>;

  return {
    handlers,
    offers,
    close(): void {
      offers.close();
      for (const id of forwards.keys()) stopForwarding(id);
    },
  };
}
