import { eq } from 'drizzle-orm';
import { among, reportFault } from '../../store/index.ts';
import type { Context } from '../context.ts';
import type { Selection } from '../selection.ts';
import { fileChanges, openCommits } from '../tables.ts';
import { idsOf } from '../views.ts';
import { followCommit } from './follow.ts';
import { withSandboxedHooks } from './hooks.ts';
import type { CommitPlan } from './plan.ts';
import { Repository } from './repository.ts';
import { draftsOf } from './staged.ts';

type OpenCommit = typeof openCommits.$inferSelect;

type Made = { sha: string; onTopOf: string | null };

const OUTPUT_CHARS = 20_000;
const NAMED_FILES = 10;

const emailOf = (sessionId: string) => `${sessionId}@crewdeck.invalid`;

export function markCommitted({ journal, views }: Context, fileIds: number[], commit: string | null): void {
  const own = among(fileChanges.id, fileIds);
  journal.amend(own, { commit, away: false });
  for (const id of new Set(views.files(own).map((row) => row.changeSetId))) {
    journal.update(id, { problems: views.set(id).problems.filter(({ type }) => type !== 'commit_failed') });
  }
}

/** The commit that git made for `open`, if it made one. */
async function madeFor(repository: Repository, { parent, authorEmail }: OpenCommit): Promise<Made | undefined> {
  const log = await repository.ask(
    'log',
    '--first-parent',
    '--no-show-signature',
    '--format=%H %ae %P',
    '-n100',
    parent ? `${parent}..HEAD` : 'HEAD',
    '--',
  );
  const [sha, , onTopOf = null] =
    log
      ?.split('\n')
      .map((line) => line.trim().split(' '))
      .findLast(([, email]) => email === authorEmail) ?? [];
  return sha ? { sha, onTopOf } : undefined;
}

const forget = ({ store }: Context, { id }: OpenCommit) =>
  store.db.delete(openCommits).where(eq(openCommits.id, id)).run();

/** Records a commit that stands, and brings the user's index along. */
async function conclude(context: Context, repository: Repository, open: OpenCommit, { sha, onTopOf }: Made) {
  const drafts = draftsOf(context.views.files(among(fileChanges.id, open.fileIds)));
  const followed = await followCommit(repository, onTopOf, sha, drafts);
  context.store.transaction(() => {
    markCommitted(context, open.fileIds, open.reverse ? null : sha);
    if (followed) forget(context, open);
  });
}

async function takeOffBranch(repository: Repository, { sha, onTopOf }: Made, why: string): Promise<void> {
  await repository.bytes([
    'update-ref',
    '-m',
    `crewdeck: ${why}`,
    ...(onTopOf ? ['HEAD', onTopOf] : ['-d', 'HEAD']),
    sha,
  ]);
}

/** The files in which the working tree has more than `index` does. */
async function unstaged(index: Repository): Promise<Set<string>> {
  const status = await index.list([
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules=dirty',
  ]);
  return new Set(status.flatMap((line) => (line[1] === ' ' ? [] : line.slice(3))));
}

/** The files that had others' work in them, and that a hook has added to the commit whole. One that only formats what is staged leaves that work unstaged. */
async function sweptIn(index: Repository, planned: { tree: string; unstaged: Set<string> }, sha: string) {
  const touched = (await index.changedBy(planned.tree, sha)).filter((name) => planned.unstaged.has(name));
  const left = touched.length > 0 ? await unstaged(index) : undefined;
  return touched.filter((name) => !left?.has(name));
}

/**
 * Has git commit from an index of Crewdeck's own, so that hooks and signing apply and the user's index does not.
 * `moved`: the branch moved first, and the commit is off it again.
 */
export async function runCommit(
  context: Context,
  plan: CommitPlan,
  request: { message: string; set: Selection['sets'][0]; sandboxed?: boolean },
): Promise<{ made: Made | 'none' | 'moved'; output: string }> {
  const { store } = context;
  const { repository, parent } = plan;
  const { host } = repository;
  const { author, providerId, sessionId, folderId } = request.set;
  const authorEmail = emailOf(sessionId);
  const [userIndex = '', index = ''] = await repository.ownPaths('index', 'crewdeck-index');
  const own = new Repository(host, repository.cwd, {
    GIT_INDEX_FILE: index,
    GIT_AUTHOR_NAME: `${author} (${providerId})`,
    GIT_AUTHOR_EMAIL: authorEmail,
  });
  try {
    await Promise.all([host.remove(index), host.remove(`${index}.lock`)]);
    // The copy lends its file times, which spares git from reading every file.
    if (await host.stat(userIndex)) await host.copy(userIndex, index);
    await own.bytes(['read-tree', '--no-recurse-submodules', ...(parent ? ['--reset', parent] : ['--empty'])]);
    await own.bytes(['update-index', '-z', '--index-info'], { input: await repository.indexInfo(plan.versions) });
    const planned = { tree: await own.text(['write-tree']), unstaged: await unstaged(own) };
    const fileIds = idsOf(plan.rows);
    const open = store.db
      .insert(openCommits)
      .values({ folderId, repository: repository.cwd, parent, authorEmail, fileIds, reverse: plan.reverse })
      .returning()
      .get();
    // Hooks run git commands of their own, which expect git's usual pathspecs.
    const commit = (config: string[]) =>
      own.run([...config, 'commit', '--quiet', '--cleanup=whitespace', '--file=-'], {
        input: request.message,
        env: { GIT_LITERAL_PATHSPECS: '0' },
      });
    const { stdout, stderr } = await (request.sandboxed ? withSandboxedHooks(repository, commit) : commit([]));
    const output = `${stdout}${stderr}`.trim().slice(-OUTPUT_CHARS);
    const made = await madeFor(repository, open);
    // Its tree was built on the old tip, and would take back what came in between.
    const moved = made?.onTopOf && made.onTopOf !== parent;
    const swept = made && !moved ? await sweptIn(own, planned, made.sha) : [];
    if (made && !moved && swept.length === 0) {
      await conclude(context, repository, open, made);
      return { made, output };
    }
    if (made) await takeOffBranch(repository, made, moved ? 'the branch moved' : "a hook added others' work");
    forget(context, open);
    if (swept.length === 0) return { made: moved ? 'moved' : 'none', output };
    const names = swept.slice(0, NAMED_FILES).join(', ');
    const why = `A hook added somebody else's uncommitted work in ${names}. The commit was taken back. Commit or stash that work first.`;
    return { made: 'none', output: `${output}\n${why}`.trim() };
  } finally {
    await host.remove(index);
  }
}

/**
 * Finishes the commits that a crash, or an index that stayed locked, left open: all of them, or one session's. By now
 * the user may have rebased one, so it stands wherever it is.
 */
export async function finishOpenCommits(context: Context, sessionId?: string): Promise<void> {
  const { folders } = context;
  const own = sessionId ? eq(openCommits.authorEmail, emailOf(sessionId)) : undefined;
  for (const open of context.store.db.select().from(openCommits).where(own).all()) {
    const repository = new Repository(folders.hostOf(folders.get(open.folderId)), open.repository);
    await madeFor(repository, open)
      .then(async (made) => void (made ? await conclude(context, repository, open, made) : forget(context, open)))
      .catch(reportFault);
  }
}
