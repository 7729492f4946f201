import { and, count, eq, inArray, isNotNull, isNull, lt, min, not, notInArray, sql } from 'drizzle-orm';
import type { ChangeStorage, Folder } from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { among, reportFault } from '../store/index.ts';
import type { Context } from './context.ts';
import { blobs, changeSets, fileChanges, openWrites, revertFiles, reverts } from './tables.ts';
import { NO_FILES, summaryOf } from './views.ts';

const DAY_MS = 24 * 60 * 60_000;

const blobBytes = ({ store }: Context): number =>
  store.db
    .select({ bytes: sql<number>`total(octet_length(${blobs.data}))` })
    .from(blobs)
    .get()?.bytes ?? 0;

const snapshotsOf = ({ siteOf }: Context, folder: Folder) => siteOf(folder).snapshotsOf(folder.path);

/** Those on the hub's own disk, which is what the size limit is for. */
async function checkpointBytes(context: Context): Promise<number> {
  const sizes = context.store.db
    .select()
    .from(folders)
    .where(isNull(folders.connectionId))
    .all()
    .map((folder) =>
      snapshotsOf(context, folder)
        .bytes()
        .catch(() => 0),
    );
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

export async function storage(context: Context): Promise<ChangeStorage> {
  const kept = context.store.db
    .select({ changeSets: count(), oldestAt: min(changeSets.createdAt) })
    .from(changeSets)
    .where(eq(changeSets.listed, true))
    .get();
  return { changeSets: 0, oldestAt: null, ...kept, bytes: blobBytes(context) + (await checkpointBytes(context)) };
}

const expired = ({ unfinished }: Context, time: number) =>
  and(lt(changeSets.createdAt, time), eq(changeSets.open, false), not(among(changeSets.sessionId, unfinished())));

/** Drops the closed ChangeSets and finished reverts from before `time`, and whatever only they needed. */
async function dropBefore(context: Context, time: number): Promise<void> {
  const { store } = context;
  const { db } = store;
  const emptied = store.transaction(() => {
    const dropped = db.delete(changeSets).where(expired(context, time)).returning().all();
    const needed = db.select({ id: fileChanges.revertId }).from(fileChanges).where(isNotNull(fileChanges.revertId));
    db.delete(reverts)
      .where(
        and(
          lt(reverts.createdAt, time),
          inArray(reverts.state, ['reverted', 'undone']),
          notInArray(reverts.id, needed),
        ),
      )
      .run();
    const columns = [
      fileChanges.beforeHash,
      fileChanges.afterHash,
      revertFiles.beforeHash,
      revertFiles.afterHash,
      openWrites.beforeHash,
    ];
    const used = sql.join(
      columns.map((column) => sql`select ${column} from ${column.table} where ${column} is not null`),
      sql` union all `,
    );
    db.delete(blobs).where(sql`${blobs.hash} not in (${used})`).run();
    for (const set of dropped.filter(({ listed }) => listed)) {
      store.emit('board', {
        type: 'changeset.changed',
        changeSet: { ...summaryOf(set), counts: NO_FILES, problems: [] },
      });
    }
    return dropped.map(({ folderId }) => folderId);
  });
  for (const folder of db.select().from(folders).where(among(folders.id, emptied)).all()) {
    const kept = db.select().from(changeSets).where(eq(changeSets.folderId, folder.id)).all();
    const trees = new Set(kept.flatMap(({ checkpoint, commandTree }) => [checkpoint ?? [], commandTree ?? []].flat()));
    const snapshots = snapshotsOf(context, folder);
    await (kept.length > 0 ? snapshots.prune([...trees]) : snapshots.discard()).catch(reportFault);
  }
}

/** Applies the settings. Over the size limit, the older half goes until it fits; the last day's work always stays. */
export async function applyRetention(context: Context): Promise<void> {
  const { store, clock, settings } = context;
  const { keepDays, keepMegabytes } = settings();
  await dropBefore(context, clock.now() - keepDays * DAY_MS);
  const old = expired(context, clock.now() - DAY_MS);
  while ((await storage(context)).bytes > keepMegabytes * 2 ** 20) {
    const times = store.db
      .select({ at: changeSets.createdAt })
      .from(changeSets)
      .where(old)
      .orderBy(changeSets.createdAt)
      .all();
    const middle = times[(times.length - 1) >> 1];
    if (!middle) return;
    await dropBefore(context, middle.at + 1);
  }
}

/** Gives the function that drops the checkpoints of the folders that have been removed since it was last called. */
export function watchRemovedFolders(context: Context): () => Promise<void> {
  const all = () => context.store.db.select().from(folders).all();
  let known = all();
  return async () => {
    const earlier = known;
    known = all();
    const removed = earlier.filter((folder) => !known.some(({ id }) => id === folder.id));
    await Promise.all(removed.map((folder) => snapshotsOf(context, folder).discard()));
  };
}
