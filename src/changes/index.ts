import { and, eq } from 'drizzle-orm';
import { type Folder, messageOf, type ParsedInput, Refusal } from '../contract/index.ts';
import { among, reportFault } from '../store/index.ts';
import { closeOpenChangeSets } from './attribution/recover.ts';
import { TurnChanges, type TurnFacts, type TurnWatch } from './attribution/turn.ts';
import { AwayTurn, type Checkout } from './away/turn.ts';
import { commit } from './commit/commit.ts';
import { finishOpenCommits } from './commit/make.ts';
import { createContext, type Dependencies } from './context.ts';
import { changeHandlers } from './handlers.ts';
import { marksIn } from './marks.ts';
import { followFolder } from './move.ts';
import { othersHaveWork, watchOutsideCommits } from './outside.ts';
import { applyRetention, watchRemovedFolders } from './retention.ts';
import { finishOpenReverts } from './revert/revert.ts';
import { revertSince, type Since } from './revert/since.ts';
import { describeComments } from './review.ts';
import { pathsOf } from './selection.ts';
import { changeNotes, fileChanges } from './tables.ts';
import { idsOf } from './views.ts';
import { workOf } from './work.ts';

export type { Waiting } from './attribution/guard.ts';
export type { Effect, Found, TurnWatch } from './attribution/turn.ts';
export type { Checkout } from './away/turn.ts';
export { Busy } from './busy.ts';
export { Repository, repositoryAround } from './commit/repository.ts';
export { gitMode, type Transition, type Version } from './content.ts';
export { assertThere, Git } from './git.ts';
export { planWrites } from './revert/plan.ts';
export { type Difference, type Snapshot, Snapshots } from './snapshots/snapshots.ts';
export type { Candidate, Work } from './work.ts';
export type Changes = ReturnType<typeof createChanges>;

const RETENTION_MS = 60 * 60_000;
const TOLD_FILES = 50;

export function createChanges(dependencies: Dependencies) {
  const context = createContext(dependencies);
  const { store, clock, folders, views, journal } = context;
  const background = new Set<Promise<unknown>>();
  const track = (work: Promise<void>): Promise<void> => {
    const tracked = work.catch(reportFault).finally(() => background.delete(tracked));
    background.add(tracked);
    return tracked;
  };

  const recovered = track(
    (async () => {
      await finishOpenReverts(context);
      await finishOpenCommits(context);
      await closeOpenChangeSets(context);
    })(),
  );
  const noticeCommits = watchOutsideCommits(context);
  const refresh = (folderId?: string) => recovered.then(() => noticeCommits(folderId));

  let retainedAt = Number.NEGATIVE_INFINITY;
  function retain(): void {
    retainedAt = clock.now();
    void track(context.serially('retention', () => applyRetention(context)));
  }
  let kept = dependencies.settings();
  const dropRemoved = watchRemovedFolders(context);
  store.listen((_, event) => {
    if (event.type === 'list.changed' && event.resource === 'folder') void track(dropRemoved());
    if (event.type !== 'settings.changed') return;
    if (event.settings.keepDays < kept.keepDays || event.settings.keepMegabytes < kept.keepMegabytes) retain();
    kept = event.settings;
  });

  async function commitUnasked(id: string): Promise<void> {
    const why = await commit(context, { id }, { sandboxed: true }).then(
      (result) => {
        if (result.status === 'conflict')
          return result.conflicts.map(({ path, reason }) => `${path}: ${reason}.`).join('\n');
        return result.status === 'failed' ? result.output : undefined;
      },
      (error: unknown) => (error instanceof Refusal && error.code === 'not_found' ? undefined : messageOf(error)),
    );
    if (why) store.transaction(() => journal.report(id, { type: 'commit_failed', text: why }));
  }

  async function endTurn(turn: TurnWatch, mayCommit: boolean): Promise<void> {
    await turn.close();
    const { id, folderId, counts } = views.set(turn.id);
    const folder = folders.get(folderId);
    if (counts.uncertain > 0) {
      const paths = pathsOf(
        folder,
        views.files(and(eq(fileChanges.changeSetId, id), eq(fileChanges.attribution, 'uncertain'))),
      );
      const text = `These files changed while both your command and another agent's were running: ${paths.slice(0, TOLD_FILES).join(', ')}. If you know which were your command's doing, say so with the changes_claim tool.`;
      journal.note(turn.sessionId, text);
    }
    if (mayCommit && folder.autoCommit && counts.pending > 0) await commitUnasked(id);
    if (clock.now() - retainedAt >= RETENTION_MS) retain();
  }

  return {
    handlers: changeHandlers(context, recovered, refresh),
    latest: () => views.latestOfEachSession(),
    /** Takes the turn's recovery point in the background. */
    beginTurn: (facts: TurnFacts, checkout?: Checkout): Promise<TurnWatch> =>
      recovered.then(() =>
        checkout ? new AwayTurn(context, facts, checkout) : new TurnChanges(context.siteOf(facts.folder), facts),
      ),
    /** Closes the ChangeSet once every call has settled, and commits it if the folder asks for that. Never rejects. */
    endTurn: (turn: TurnWatch, mayCommit: boolean) => track(endTurn(turn, mayCommit)),
    /** What a session has not been told yet. */
    notesFor: (sessionId: string) =>
      store.db.select().from(changeNotes).where(eq(changeNotes.sessionId, sessionId)).all(),
    dropNotes(notes: { id: number }[]): void {
      if (notes.length > 0)
        store.db
          .delete(changeNotes)
          .where(among(changeNotes.id, idsOf(notes)))
          .run();
    },
    /** Its ChangeSets stay, to be kept or reverted. */
    forgetSession(sessionId: string): void {
      context.seen.forget(sessionId);
      store.db.delete(changeNotes).where(eq(changeNotes.sessionId, sessionId)).run();
    },
    recovered,
    marksIn: (folder: Folder) => refresh(folder.id).then(() => marksIn(context, folder)),
    revertSince: (since: Since) => recovered.then(() => revertSince(context, since)),
    followFolder: (folder: Folder, path: string) => followFolder(context, folder, path),
    workOf: (sessionIds: string[]) => workOf(context, sessionIds),
    othersHaveWork: (sessionId: string, folder: Folder) =>
      othersHaveWork(context.siteOf(folder), sessionId, folder.path),
    describeComments: (input: ParsedInput<'changes.comment'>) => describeComments(context, input),
    async close(): Promise<void> {
      while (background.size > 0) await Promise.all(background);
    },
  };
}
