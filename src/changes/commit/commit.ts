import { type Commit, type CommitDraft, type CommitResult, oneLine } from '../../contract/index.ts';
import { withBroughtIn } from '../away/carry.ts';
import type { Context } from '../context.ts';
import { pathsOf, refuseEmpty, type Scope, type Selection, select } from '../selection.ts';
import { idsOf } from '../views.ts';
import { finishOpenCommits, markCommitted, runCommit } from './make.ts';
import { type CommitPlan, planCommit, type Share, shareOut } from './plan.ts';

interface Manner {
  message?: string;
  /** Nobody asked for this commit, and an agent may have written what its hooks run. */
  sandboxed?: boolean;
  reverse?: boolean;
  /** Has the last word on each plan, just before git is run. */
  check?(plan: CommitPlan): Promise<boolean>;
}

const SUBJECT_CHARS = 72;
const ATTEMPTS = 3;

function messageFor({ sets, rows }: Selection): string {
  const involved = new Set(rows.filter(({ commit }) => !commit).map((row) => row.changeSetId));
  const prompts = [...new Set(sets.filter(({ id }) => involved.has(id)).map(({ prompt }) => prompt))];
  const [first = ''] = prompts;
  const subject = oneLine(first, SUBJECT_CHARS).replace(/\.$/, '') || `Changes by ${sets[0].author}`;
  const body =
    prompts.length > 1 ? prompts.map((prompt) => `- ${prompt}`).join('\n') : first.length > SUBJECT_CHARS ? first : '';
  return `${subject}\n\n${body}`.trim();
}

export async function draftCommit(context: Context, input: Scope): Promise<CommitDraft> {
  const selection = select(context, input);
  const { shares, skipped } = await shareOut(context, selection);
  return {
    message: messageFor(selection),
    branch: (await shares.at(-1)?.repository.branch()) ?? null,
    files: pathsOf(
      selection.folder,
      shares.flatMap(({ rows }) => rows),
    ),
    skipped: [...selection.skipped, ...skipped],
  };
}

/** Makes one repository's commit, planning it again if the branch moves meanwhile. */
async function commitShare(
  context: Context,
  selection: Selection,
  share: Share,
  manner: Manner,
): Promise<CommitResult> {
  const { folder, sets } = selection;
  const { repository, rows } = share;
  const files = pathsOf(folder, rows);
  const request = { ...manner, message: manner.message ?? messageFor(selection), set: sets.at(-1) ?? sets[0] };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const plan = await planCommit(context, folder.path, share);
    if (manner.check && !(await manner.check(plan))) break;
    if (plan.conflicts.length > 0) return { status: 'conflict', conflicts: plan.conflicts };
    if (plan.versions.size === 0) {
      const ids = idsOf(rows);
      context.store.transaction(() => markCommitted(context, ids, share.reverse ? null : plan.parent));
      return {
        status: 'done',
        commits: [],
        skipped: files.map((path) => ({ path, reason: 'the branch has this change already' })),
      };
    }
    const { made, output } = await withBroughtIn(
      context,
      { folder, rows },
      () => runCommit(context, plan, request),
      (run) => typeof run.made !== 'string',
    );
    if (made === 'none')
      return { status: 'failed', output: output || 'git commit failed and said nothing.', commits: [] };
    if (made === 'moved') continue;
    return {
      status: 'done',
      commits: [{ sha: made.sha, repository: repository.cwd, branch: await repository.branch(), files }],
      skipped: [],
    };
  }
  return { status: 'failed', output: 'The branch kept moving while the commit was made.', commits: [] };
}

/** Call it in the folder's turn. */
export async function commitRows(context: Context, selection: Selection, manner: Manner): Promise<CommitResult> {
  const { shares, ...sorted } = await shareOut(context, selection, manner.reverse);
  const skipped = [...selection.skipped, ...sorted.skipped];
  if (shares.length === 0) throw refuseEmpty('commit', skipped);
  for (const { repository } of shares) await repository.assertReady();
  // A conflict in one repository must keep the others from committing.
  const plans =
    shares.length > 1
      ? await Promise.all(shares.map((share) => planCommit(context, selection.folder.path, share)))
      : [];
  const conflicts = plans.flatMap((plan) => plan.conflicts);
  if (conflicts.length > 0) return { status: 'conflict', conflicts };

  const commits: Commit[] = [];
  for (const share of shares) {
    const { host, cwd } = share.repository;
    const result = await context.serially(`${host.connectionId} ${cwd}`, () =>
      commitShare(context, selection, share, manner),
    );
    if (result.status !== 'done') return result.status === 'failed' ? { ...result, commits } : result;
    commits.push(...result.commits);
    skipped.push(...result.skipped);
  }
  return { status: 'done', commits, skipped };
}

export function commit(
  context: Context,
  { message, ...scope }: Scope & { message?: string },
  manner: Manner = {},
): Promise<CommitResult> {
  const sets = context.views.named(scope.id);
  return context.serially(sets[0].folderId, async () => {
    await finishOpenCommits(context, sets.at(-1)?.sessionId);
    return commitRows(context, select(context, scope), { message, ...manner });
  });
}
