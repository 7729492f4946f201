import { relative } from 'node:path';
import { and, eq } from 'drizzle-orm';
import type { Conflict } from '../../contract/index.ts';
import { among, newId } from '../../store/index.ts';
import { shareOut } from '../commit/plan.ts';
import { squash, type Transition } from '../content.ts';
import type { Context } from '../context.ts';
import { isPending } from '../journal.ts';
import { describeFile } from '../review.ts';
import { groupBy } from '../selection.ts';
import { fileChanges } from '../tables.ts';
import { type FileRow, idsOf, type SetRow } from '../views.ts';
import { carry } from './carry.ts';

/** Begins the revert id of a change that was dropped, and is to be made again. */
const OWED = 'owed';

/** What a piece of work needs where it is done on another machine. Paths are within the folder. */
export function awayWork(context: Context, sets: () => SetRow[]) {
  const { store, views, folders, blobs, journal } = context;
  const folder = () => folders.get(sets()[0]?.folderId ?? '');
  const pending = (away: boolean) =>
    views.files(and(among(fileChanges.changeSetId, idsOf(sets())), isPending, eq(fileChanges.away, away)));

  return {
    isAway: (): boolean => pending(true).length > 0,
    /** What a checkout must have on top of the branch. */
    awayChanges(): Transition[] {
      return [...groupBy(pending(true), ({ path }) => path)].flatMap(([path, rows]) => {
        const within = relative(folder().path, path);
        return squash(rows.map((row) => ({ ...blobs.load(row), path: within })));
      });
    },
    /** Gives up the changes to these files. They stay in their ChangeSets, as reverted. `tell` is kept until that session has heard it. */
    dropAway(paths: string[], tell?: { sessionId: string; text: string }): void {
      if (paths.length === 0 || sets().length === 0) return;
      const [root, dropped] = [folder().path, new Set(paths)];
      const rows = pending(true).filter(({ path }) => dropped.has(relative(root, path)));
      store.transaction(() => {
        journal.amend(among(fileChanges.id, idsOf(rows)), { revertId: newId(tell ? OWED : 'v') });
        if (tell) journal.note(tell.sessionId, tell.text);
      });
    },
    /**
     * The diff of the dropped changes to files that nobody has changed since. It is given once; from then on their
     * ChangeSets say that they are left out.
     */
    takeUnmade(): string {
      const byPath = groupBy(views.files(among(fileChanges.changeSetId, idsOf(sets()))), ({ path }) => path);
      const isOwed = (row?: FileRow) => row?.revertId?.startsWith(OWED);
      const unmade = [...byPath.values()].flatMap((rows) => (isOwed(rows.at(-1)) ? rows.filter(isOwed) : []));
      if (unmade.length === 0) return '';
      const root = folder().path;
      store.transaction(() => {
        journal.amend(among(fileChanges.id, idsOf(unmade)), { revertId: newId('v') });
        for (const { changeSetId, path } of unmade) {
          const text = `Its first change to ${relative(root, path)} clashed with the branch, and is left out.`;
          journal.report(changeSetId, { type: 'left_out', text });
        }
      });
      return unmade.map((row) => describeFile(context, root, row)).join('');
    },
    /** Moves what a commit would take into the folder, or out of it. */
    async carry(way: 'in' | 'out'): Promise<Conflict[]> {
      if (pending(way === 'in').length === 0) return [];
      return context.serially(folder().id, async () => {
        const { shares } = await shareOut(context, { folder: folder(), rows: pending(way === 'in') });
        const rows = shares.flatMap((share) => share.rows);
        return carry(context, folder(), rows, way);
      });
    },
  };
}
