import { resolve } from 'node:path';
import { and, eq } from 'drizzle-orm';
import { type Handlers, type ParsedInput, Refusal } from '../contract/index.ts';
import { among } from '../store/index.ts';
import { commit, draftCommit } from './commit/commit.ts';
import { draftPublish, publish } from './commit/publish.ts';
import type { Context } from './context.ts';
import { storage } from './retention.ts';
import { listReverts, revert, undoRevert } from './revert/revert.ts';
import { blame, hunksOfChange, recover, shownChange, unifiedDiff } from './review.ts';
import { pathsOf } from './selection.ts';
import { fileChanges } from './tables.ts';
import { idsOf, summaryOf } from './views.ts';

/** `recovered` settles once what a crash left open has been finished; `refresh` looks for commits that others made. */
export function changeHandlers(
  context: Context,
  recovered: Promise<void>,
  refresh: (folderId?: string) => Promise<void>,
) {
  const { views, journal, folders, store } = context;

  /** A list that names a session or a folder waits for no other folder's host. */
  async function list(filter: ParsedInput<'changes.list'>) {
    if (filter.sessionId || filter.folder) {
      const [latest] = views.list({ ...filter, limit: 1 });
      if (latest) await refresh(latest.folderId);
    } else await refresh();
    return views.list(filter);
  }

  return {
    'changes.list': async (filter) => (await list(filter)).map((row) => views.withFiles(row)),
    'changes.summaries': async (filter) => (await list(filter)).map(summaryOf),
    'changes.get': ({ id }) => views.withFiles(views.set(id)),
    'changes.hunks': ({ fileId }) => hunksOfChange(shownChange(context, views.file(fileId))),
    'changes.content': ({ fileId, side }) => ({
      base64: shownChange(context, views.file(fileId))[side]?.data.toString('base64') ?? null,
    }),
    'changes.diff': ({ id }) => ({ diff: unifiedDiff(context, id) }),
    'changes.recover': async (input) => ({ base64: (await recover(context, input)).toString('base64') }),
    'changes.blame': (input) => blame(context, input),
    'changes.storage': () => storage(context),
    'changes.view': ({ fileIds, viewed }) => {
      journal.amend(among(fileChanges.id, fileIds), { viewed });
      return null;
    },
    'changes.claim': ({ fileIds, own }) => {
      const rows = [...new Set(fileIds)].map((id) => views.file(id));
      const certain = rows.find(({ attribution }) => attribution !== 'uncertain');
      if (certain) throw new Refusal('conflict', `fileIds: the change of ${certain.path} is not uncertain.`, 'fileIds');
      if (own && new Set(rows.map(({ contest }) => contest)).size < rows.length) {
        throw new Refusal('invalid', 'fileIds: one change cannot be the work of two sessions.', 'fileIds');
      }
      journal.claim(rows, own);
      return null;
    },
    'changes.revert': (input) => recovered.then(() => revert(context, input)),
    'changes.reverts': ({ folder }) => listReverts(context, folder),
    'changes.undo': ({ revertId }) => recovered.then(() => undoRevert(context, revertId)),
    'changes.draftCommit': (input) =>
      refresh(views.named(input.id)[0].folderId).then(() => draftCommit(context, input)),
    'changes.commit': (input) => recovered.then(() => commit(context, input)),
    'changes.draftPublish': ({ folder }) => draftPublish(context, folder),
    'changes.publish': (input) => publish(context, input),

    changes_claim({ mine, notMine }, { sessionId }) {
      const sets = views.ofSessions(context.kinOf(sessionId));
      if (!sets[0]) return { stillUncertain: [] };
      const folder = folders.get(sets[0].folderId);
      const uncertain = () =>
        views.files(and(among(fileChanges.changeSetId, idsOf(sets)), eq(fileChanges.attribution, 'uncertain')));
      // Not through a final symlink, which may be the changed file itself.
      const absolute = (paths: string[]) => new Set(paths.map((path) => resolve(folder.path, path)));
      const [own, foreign] = [absolute(mine), absolute(notMine)];
      store.transaction(() => {
        journal.claim(
          uncertain().filter(({ path }) => own.has(path)),
          true,
        );
        journal.claim(
          uncertain().filter(({ path }) => foreign.has(path)),
          false,
        );
      });
      return { stillUncertain: pathsOf(folder, uncertain()) };
    },
  } satisfies Partial<Handlers>;
}
