import { eq } from 'drizzle-orm';
import { messageOf } from '../../contract/index.ts';
import { readWithinLimit, same } from '../content.ts';
import type { Context } from '../context.ts';
import { changeSets, openWrites } from '../tables.ts';
import type { SetRow } from '../views.ts';
import { checkpointFailure } from './findings.ts';

async function changesOfCommand({ siteOf, folders }: Context, { commandTree, folderId, createdAt }: SetRow) {
  if (!commandTree) return [];
  const folder = folders.get(folderId);
  const snapshots = siteOf(folder).snapshotsOf(folder.path);
  const now = await snapshots.take();
  return (await snapshots.compare({ ...now, tree: commandTree, at: createdAt }, now)).transitions;
}

/**
 * Closes the ChangeSets that a crash left open. Anybody may have changed a file while the hub was down, so a write that
 * was under way counts as inferred, and what differs since a running command's last scan as uncertain.
 */
export async function closeOpenChangeSets(context: Context): Promise<void> {
  const { store, folders, blobs, journal } = context;
  for (const set of store.db.select().from(changeSets).where(eq(changeSets.open, true)).all()) {
    const { host, here } = context.siteOf(folders.get(set.folderId));
    const own = eq(openWrites.changeSetId, set.id);
    const unread: string[] = [];
    const writes = await Promise.all(
      store.db
        .select()
        .from(openWrites)
        .where(own)
        .all()
        .map(async ({ path, beforeHash, beforeMode }) => {
          const before = blobs.get(beforeHash, beforeMode);
          const after = await readWithinLimit(host, path).catch((error: unknown) => {
            unread.push(`${path} may have changed, and is left out: ${messageOf(error)}`);
            return before;
          });
          return after === 'too_large' || same(before, after) ? [] : { path, before, after };
        }),
    );
    const found = await changesOfCommand(context, set).catch((error: unknown) => checkpointFailure(error));
    store.transaction(() => {
      const declared = writes.flat();
      for (const change of declared) journal.record(set.id, change, { attribution: 'inferred' });
      for (const text of unread) journal.report(set.id, { type: 'left_out', text });
      if (!Array.isArray(found)) journal.report(set.id, found);
      for (const change of Array.isArray(found) ? found : []) {
        if (declared.some(({ path }) => path === change.path) || journal.endsIn(change, here)) continue;
        journal.record(set.id, change, { attribution: 'uncertain', contest: `${set.commandTree} ${change.path}` });
      }
      store.db.delete(openWrites).where(own).run();
      journal.update(set.id, { open: false, commandTree: null });
    });
  }
}
