import { desc, eq, inArray } from 'drizzle-orm';
import { type Folder, type ParsedInput, Refusal, type Revert, type RevertResult } from '../../contract/index.ts';
import { among, newId, placeholders, reportFault } from '../../store/index.ts';
import { STORED_VERSIONS } from '../blobs.ts';
import type { Transition } from '../content.ts';
import type { Context } from '../context.ts';
import { pathsOf, refuseEmpty, type Scope, select } from '../selection.ts';
import { changeNotes, fileChanges, revertFiles, reverts } from '../tables.ts';
import { idsOf } from '../views.ts';
import { hunkOf, splitOff } from './hunk.ts';
import { planWrites, reversed } from './plan.ts';
import { holding, writeAll } from './write.ts';

type State = (typeof reverts.$inferSelect)['state'];

const LISTED_REVERTS = 50;
const TOLD_FILES = 30;

const filesOf = ({ store, blobs }: Context, revertId: string): Transition[] =>
  store.db
    .select()
    .from(revertFiles)
    .where(eq(revertFiles.revertId, revertId))
    .all()
    .map((row) => blobs.load(row));

const setState = ({ store }: Context, id: string, state: State) =>
  store.db.update(reverts).set({ state }).where(eq(reverts.id, id)).run();

/** Records that the disk has caught up with a revert or its undoing, and tells the agent. */
function finish(context: Context, revertId: string, folder: Folder, state: 'reverted' | 'undone'): void {
  const { store, views, journal } = context;
  store.transaction(() => {
    const own = eq(fileChanges.revertId, revertId);
    const rows = views.files(own);
    const paths = pathsOf(folder, rows);
    const files =
      paths.slice(0, TOLD_FILES).join(', ') +
      (paths.length > TOLD_FILES ? ` and ${paths.length - TOLD_FILES} more` : '');
    const what =
      state === 'reverted'
        ? `reverted changes that you made to ${files}. Do not make them again unless asked`
        : `put back your reverted changes to ${files}`;
    // An agent that never heard of a revert need not hear of its undoing.
    const unheard = store.db.delete(changeNotes).where(eq(changeNotes.revertId, revertId)).run().changes > 0;
    const sessionIds = unheard
      ? []
      : [...new Set(rows.map((row) => row.changeSetId))].map((id) => views.set(id).sessionId);
    for (const sessionId of new Set(sessionIds)) {
      journal.note(sessionId, `The user has ${what}. Read a file again before you rely on it.`, revertId);
    }
    if (state === 'undone') journal.amend(own, { revertId: null });
    setState(context, revertId, state);
    store.emit('board', { type: 'list.changed', resource: 'changes' });
  });
}

export function revert(
  context: Context,
  input: Omit<ParsedInput<'changes.revert'>, 'id'> & Scope & { label?: string },
): Promise<RevertResult> {
  const { store, blobs, views, journal, clock } = context;
  return context.serially(views.named(input.id)[0].folderId, () => {
    const { folder, rows, skipped } = select(context, input);
    const site = context.siteOf(folder);
    const [first] = rows;
    if (!first) throw refuseEmpty('revert', skipped);
    const hunk = input.hunk && hunkOf(context, rows, input.hunk);
    const onDisk = rows.filter(({ away }) => !away);
    const wanted = onDisk
      .map((row) => hunk ?? blobs.load(row))
      .map(reversed)
      .reverse();
    const files = pathsOf(folder, rows);

    return holding(
      site,
      folder.path,
      rows.map(({ path }) => path),
      async (): Promise<RevertResult> => {
        const { writes, conflicts } = await planWrites(site.host, folder.path, wanted);
        if (conflicts.length > 0) return { status: 'conflict', conflicts };
        const inferred = pathsOf(
          folder,
          onDisk.filter(({ attribution }) => attribution === 'inferred'),
        );
        if (inferred.length > 0 && !input.confirmed) return { status: 'unconfirmed', files, inferred, skipped };

        const revertId = newId('v');
        store.transaction(() => {
          store.db
            .insert(reverts)
            .values({
              id: revertId,
              folderId: folder.id,
              label: input.label,
              state: 'reverting',
              createdAt: clock.now(),
            })
            .run();
          const file = { revertId, ...placeholders('path', ...STORED_VERSIONS) };
          const insert = store.db.insert(revertFiles).values(file).prepare();
          for (const write of writes) insert.run({ path: write.path, ...blobs.store(write) });
          journal.amend(among(fileChanges.id, hunk ? [splitOff(context, first, hunk)] : idsOf(rows)), {
            revertId,
          });
        });
        await writeAll(site, folder.path, writes).catch((error: unknown) => {
          abandon(context, revertId);
          throw error;
        });
        finish(context, revertId, folder, 'reverted');
        return { status: 'done', revertId, files, skipped };
      },
    );
  });
}

function abandon({ store, journal }: Context, revertId: string): void {
  store.transaction(() => {
    journal.amend(eq(fileChanges.revertId, revertId), { revertId: null });
    store.db.delete(reverts).where(eq(reverts.id, revertId)).run();
  });
}

export function undoRevert(context: Context, revertId: string): Promise<RevertResult> {
  const { store, folders } = context;
  const find = () => {
    const row = store.db.select().from(reverts).where(eq(reverts.id, revertId)).get();
    if (!row) throw new Refusal('not_found', `revertId: there is no revert "${revertId}".`, 'revertId');
    return row;
  };
  const folder = folders.get(find().folderId);
  const site = context.siteOf(folder);
  return context.serially(folder.id, () => {
    if (find().state !== 'reverted') throw new Refusal('conflict', 'That revert has already been undone.', 'revertId');
    const wanted = filesOf(context, revertId).map(reversed);
    return holding(
      site,
      folder.path,
      wanted.map(({ path }) => path),
      async (): Promise<RevertResult> => {
        const { writes, conflicts } = await planWrites(site.host, folder.path, wanted);
        if (conflicts.length > 0) return { status: 'conflict', conflicts };
        setState(context, revertId, 'undoing');
        await writeAll(site, folder.path, writes).catch((error: unknown) => {
          setState(context, revertId, 'reverted');
          throw error;
        });
        finish(context, revertId, folder, 'undone');
        return { status: 'done', revertId, files: pathsOf(folder, wanted), skipped: [] };
      },
    );
  });
}

export function listReverts({ store, folders }: Context, folder: string | undefined): Revert[] {
  const { db } = store;
  const own = folder ? eq(reverts.folderId, folders.get(folder).id) : undefined;
  return db
    .select()
    .from(reverts)
    .where(own)
    .orderBy(desc(reverts.createdAt))
    .limit(LISTED_REVERTS)
    .all()
    .map(({ state, label: _, ...row }) => {
      const paths = db
        .select({ path: revertFiles.path })
        .from(revertFiles)
        .where(eq(revertFiles.revertId, row.id))
        .all();
      return { ...row, files: pathsOf(folders.get(row.folderId), paths), undone: state === 'undone' };
    });
}

/**
 * Completes a revert, or an undoing, that a crash cut short. A file that has been written merges to itself. One that
 * was edited in a clashing way while the hub was down is left alone, and named on the ChangeSet.
 */
export async function finishOpenReverts(context: Context): Promise<void> {
  const { store, folders, views, journal } = context;
  for (const { id, folderId, state } of store.db
    .select()
    .from(reverts)
    .where(inArray(reverts.state, ['reverting', 'undoing']))
    .all()) {
    const folder = folders.get(folderId);
    const site = context.siteOf(folder);
    const files = filesOf(context, id);
    try {
      const { writes, conflicts } = await planWrites(
        site.host,
        folder.path,
        state === 'reverting' ? files : files.map(reversed),
      );
      await writeAll(site, folder.path, writes);
      const changeSetId = views.files(eq(fileChanges.revertId, id))[0]?.changeSetId ?? '';
      store.transaction(() => {
        for (const { path, reason } of conflicts) {
          journal.report(changeSetId, {
            type: 'error',
            text: `A revert was cut short, and could not be finished for ${path}: ${reason}.`,
          });
        }
        finish(context, id, folder, state === 'reverting' ? 'reverted' : 'undone');
      });
    } catch (error) {
      // It stays open, for a start at which the folder can be written.
      reportFault(error);
    }
  }
}
