import { eq } from 'drizzle-orm';
import { reportFault } from '../../store/index.ts';
import type { Context } from '../context.ts';
import type { Selection } from '../selection.ts';
import { fileChanges, openCommits } from '../tables.ts';
import { among, idsOf } from '../views.ts';
import { followCommit } from './follow.ts';
import { withSandboxedHooks } from './hooks.ts';
import type { CommitPlan } from './plan.ts';
import { Repository } from './repository.ts';

type OpenCommit = typeof openCommits.$inferSelect;

const OUTPUT_CHARS = 20_000;

const emailOf = (sessionId: string) => `${sessionId}@crewdeck.invalid`;

export function markCommitted({ journal, views }: Context, fileIds: number[], commit: string | null): void {
  const own = among(fileChanges.id, fileIds);
  journal.amend(own, { commit });
  for (const id of new Set(views.files(own).map((row) => row.changeSetId))) {
    journal.update(id, { problems: views.set(id).problems.filter(({ type }) => type !== 'commit_failed') });
  }
}

/** The commit that git made for `open`, if it made one. */
async function madeFor(repository: Repository, { parent, authorEmail }: OpenCommit) {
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

/** Finishes a commit after git has ended, however that went. `moved`: the branch moved first, and the commit is off it again. */
async function conclude(
  context: Context,
  repository: Repository,
  open: OpenCommit,
): Promise<{ sha: string } | 'none' | 'moved'> {
  const { store } = context;
  const forget = () => store.db.delete(openCommits).where(eq(openCommits.id, open.id)).run();
  const made = await madeFor(repository, open);
  if (!made) {
    forget();
    return 'none';
  }
  const { sha, onTopOf } = made;
  if (onTopOf && onTopOf !== open.parent) {
    // Its tree was built on the old tip, and would take back what came in between.
    await repository.bytes(['update-ref', '-m', 'crewdeck: the branch moved', 'HEAD', onTopOf, sha]);
    forget();
    return 'moved';
  }
  const followed = await followCommit(repository, open.parent, sha);
  store.transaction(() => {
    markCommitted(context, open.fileIds, open.reverse ? null : sha);
    if (followed) forget();
  });
  return { sha };
}

/** Has git commit from an index of Crewdeck's own, so that hooks and signing apply and the user's index does not. */
export async function runCommit(
  context: Context,
  plan: CommitPlan,
  request: { message: string; set: Selection['sets'][0]; sandboxed?: boolean },
) {
  const { host, store } = context;
  const { repository, parent } = plan;
  const { author, providerId, sessionId } = request.set;
  const authorEmail = emailOf(sessionId);
  const [userIndex = '', index = ''] = await repository.ownPaths('index', 'crewdeck-index');
  const own = repository.with({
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
    const fileIds = idsOf(plan.rows);
    const open = store.db
      .insert(openCommits)
      .values({ repository: repository.cwd, parent, authorEmail, fileIds, reverse: plan.reverse })
      .returning()
      .get();
    // Hooks run git commands of their own, which expect git's usual pathspecs.
    const commit = (config: string[]) =>
      own.run([...config, 'commit', '--quiet', '--cleanup=whitespace', '--file=-'], {
        input: request.message,
        env: { GIT_LITERAL_PATHSPECS: '0' },
      });
    const { stdout, stderr } = await (request.sandboxed ? withSandboxedHooks(repository, commit) : commit([]));
    return {
      made: await conclude(context, repository, open),
      output: `${stdout}${stderr}`.trim().slice(-OUTPUT_CHARS),
    };
  } finally {
    await host.remove(index);
  }
}

/** Finishes the commits that a crash, or an index that stayed locked, left open: all of them, or one session's. */
export async function finishOpenCommits(context: Context, sessionId?: string): Promise<void> {
  const own = sessionId ? eq(openCommits.authorEmail, emailOf(sessionId)) : undefined;
  for (const open of context.store.db.select().from(openCommits).where(own).all()) {
    await conclude(context, new Repository(context.host, open.repository), open).catch(reportFault);
  }
}
