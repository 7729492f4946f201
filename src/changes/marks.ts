import { and, desc, eq, isNull } from 'drizzle-orm';
import type { FileMark, Folder } from '../contract/index.ts';
import type { Context } from './context.ts';
import { changeSets, fileChanges } from './tables.ts';
import { shownPath } from './views.ts';

const LATEST_CHANGES = 10_000;

/** Each file's latest pending change. A turn holds the files that it changes until its ChangeSet closes. */
export function marksIn({ store }: Context, folder: Folder): FileMark[] {
  const { id: changeSetId, sessionId, author, open } = changeSets;
  const rows = store.db
    .select({ path: fileChanges.path, attribution: fileChanges.attribution, changeSetId, sessionId, author, open })
    .from(fileChanges)
    .innerJoin(changeSets, eq(changeSets.id, fileChanges.changeSetId))
    .where(
      and(
        eq(changeSets.folderId, folder.id),
        isNull(fileChanges.revertId),
        isNull(fileChanges.commit),
        eq(fileChanges.away, false),
      ),
    )
    .orderBy(desc(fileChanges.id))
    .limit(LATEST_CHANGES)
    .all();
  const latest = new Map(rows.reverse().map((row) => [row.path, row]));
  return [...latest.values()].map(({ path, attribution, open, ...by }) => ({
    ...by,
    path: shownPath(folder.path, path),
    state: attribution === 'uncertain' ? 'uncertain' : open ? 'held' : 'changed',
  }));
}
