import { join } from 'node:path';
import { and, desc, eq, isNotNull } from 'drizzle-orm';
import {
  type CommitResult,
  type Conflict,
  type Output,
  Refusal,
  type RevertResult,
  type Skipped,
} from '../contract/index.ts';
import { among, newId } from '../store/index.ts';
import { awayWork } from './away/work.ts';
import { commit, commitRows } from './commit/commit.ts';
import { planCommit, shareOut } from './commit/plan.ts';
import { repositoryAround } from './commit/repository.ts';
import type { Context } from './context.ts';
import { isPending } from './journal.ts';
import { revert, undoRevert } from './revert/revert.ts';
import { unifiedDiff } from './review.ts';
import { pathsOf, select } from './selection.ts';
import { fileChanges, reverts } from './tables.ts';
import { idsOf, versionOf } from './views.ts';

/** What committing some work would come to. `stamp` changes whenever the work does. */
export type Candidate = { stamp: string; skipped: Skipped[] } & (
  | { type: 'conflict'; conflicts: Conflict[] }
  /** No repository would take any of it. */
  | { type: 'nothing' }
  /** It reaches into a submodule or nested repository, so it is more than one commit. */
  | { type: 'several' }
  /** A commit that no branch has yet. */
  | { type: 'commit'; parent: string | null; sha: string }
);

const NOBODY = {
  GIT_AUTHOR_NAME: 'Crewdeck',
  GIT_AUTHOR_EMAIL: 'hub@crewdeck.invalid',
  GIT_COMMITTER_NAME: 'Crewdeck',
  GIT_COMMITTER_EMAIL: 'hub@crewdeck.invalid',
};

export type Work = ReturnType<typeof workOf>;

/** The changes of several sessions in one folder, taken as one piece of work. */
export function workOf(context: Context, sessionIds: string[]) {
  const { views, folders } = context;
  const sets = () => views.ofSessions(sessionIds);
  const rowsWhere = (where: Parameters<typeof and>[0]) =>
    views.files(and(among(fileChanges.changeSetId, idsOf(sets())), where));
  const pending = () => rowsWhere(isPending);
  const stamp = () =>
    pending()
      .map((row) => `${row.id} ${versionOf(row)}`)
      .join();
  const scope = { id: sessionIds };

  async function draft(): Promise<Candidate> {
    const selection = select(context, scope);
    const { folder } = selection;
    const host = folders.hostOf(folder);
    const own = stamp();
    const { shares, skipped } = await shareOut(context, selection);
    for (const { repository } of shares) await repository.assertReady();
    const plans = await Promise.all(shares.map((share) => planCommit(context, folder.path, share)));
    const [plan, other] = plans;
    const facts = { stamp: own, skipped };
    const conflicts = plans.flatMap((one) => one.conflicts);
    if (conflicts.length > 0) return { type: 'conflict', conflicts, ...facts };
    if (!plan) return { type: 'nothing', ...facts };
    const { repository, parent, versions } = plan;
    if (other || repository.cwd !== (await repositoryAround(host, folder.path))) return { type: 'several', ...facts };

    const index = join(host.privateDir, newId('index'));
    const git = repository.with({ GIT_INDEX_FILE: index, ...NOBODY });
    try {
      await git.bytes(['read-tree', '--no-recurse-submodules', '--no-sparse-checkout', parent ?? '--empty']);
      await git.bytes(['update-index', '-z', '--index-info'], { input: await repository.indexInfo(versions) });
      const tree = await git.text(['write-tree']);
      const sha = await git.text([
        'commit-tree',
        '--no-gpg-sign',
        '-m',
        'To be verified',
        ...(parent ? ['-p', parent] : []),
        tree,
      ]);
      return { type: 'commit', parent, sha, ...facts };
    } finally {
      await host.remove(index);
    }
  }

  return {
    ...awayWork(context, sets),
    changeSets: sets,
    hasPending: () => pending().length > 0,
    /** The latest commit that has some of it. */
    lastCommit: () => rowsWhere(isNotNull(fileChanges.commit)).at(-1)?.commit ?? null,
    uncertainPaths(): string[] {
      const [first] = sets();
      return first ? pathsOf(folders.get(first.folderId), rowsWhere(eq(fileChanges.attribution, 'uncertain'))) : [];
    },
    /** Makes it another session's work. */
    handTo(sessionId: string): void {
      for (const { id } of sets()) context.journal.update(id, { sessionId });
    },
    diff: (): string => (sets().length > 0 ? unifiedDiff(context, sessionIds) : ''),
    draft,
    /** Commits exactly the candidate, with its hooks in the sandbox. Undefined: the branch or the work has moved on since. */
    land(candidate: Candidate, branch: string, message: string): Promise<CommitResult | undefined> {
      const isCurrent = async ({ parent, repository }: Awaited<ReturnType<typeof planCommit>>) =>
        stamp() === candidate.stamp &&
        (candidate.type !== 'commit' || (parent === candidate.parent && (await repository.branch()) === branch));
      let stale = false;
      const check = async (plan: Parameters<typeof isCurrent>[0]) => {
        stale = !(await isCurrent(plan));
        return !stale;
      };
      return commit(context, { ...scope, message }, { sandboxed: true, check }).then((result) =>
        stale ? undefined : result,
      );
    },
    /** Takes what is not committed out of the folder. Undefined: there is nothing. */
    async shelve(label: string): Promise<RevertResult | undefined> {
      const fileIds = pending().map(({ id }) => id);
      return fileIds.length > 0 ? revert(context, { ...scope, fileIds, label, confirmed: true }) : undefined;
    },
    /** The latest revert with this label that has not been undone. */
    revertLabelled(label: string): string | undefined {
      const standing = and(eq(reverts.label, label), eq(reverts.state, 'reverted'));
      return context.store.db.select().from(reverts).where(standing).orderBy(desc(reverts.createdAt)).get()?.id;
    },
    unshelve: async (revertId: string) => undoRevert(context, revertId),
    /** Takes it out of the folder and, with a commit, off the branch. If git makes no commit, the folder is put back. */
    async takeBack(message: string, confirmed?: boolean): Promise<Output<'card.revert'>> {
      const owed = () => rowsWhere(and(isNotNull(fileChanges.commit), isNotNull(fileChanges.revertId)));
      const { folder, sets: own, rows: standing, skipped } = select(context, scope);
      // The user, or a try that a crash cut short, may have done the folder's half already.
      const earlier = standing.length === 0 && owed()[0]?.revertId;
      const reverted: RevertResult = earlier
        ? { status: 'done', revertId: earlier, files: pathsOf(folder, owed()), skipped }
        : await revert(context, { ...scope, confirmed });
      if (reverted.status !== 'done' || owed().length === 0) return { revert: reverted, commit: null };
      try {
        const made = await context.serially(folder.id, () =>
          commitRows(context, { folder, sets: own, rows: owed(), skipped: [] }, { message, reverse: true }),
        );
        if (made.status === 'done') return { revert: reverted, commit: made };
        const why =
          made.status === 'failed'
            ? made.output
            : made.conflicts.map(({ path, reason }) => `${path}: ${reason}.`).join('\n');
        throw new Refusal('conflict', `Nothing was reverted, as git made no commit:\n${why}`);
      } catch (error) {
        if (!earlier) await undoRevert(context, reverted.revertId);
        throw error;
      }
    },
  };
}
