import { assertThere, Busy, type Candidate, Repository, repositoryAround } from '../../changes/index.ts';
import { type Conflict, cardName, oneLine } from '../../contract/index.ts';
import type { CardRow } from '../card-records.ts';
import type { Context } from '../context.ts';
import type { ProjectRow } from '../project-records.ts';
import { checkOut } from './copy.ts';
import { verify } from './verify.ts';

export type Landing =
  | { type: 'landed'; note: string | null }
  /** It is the card's fault, and costs it a try. */
  | { type: 'failed'; what: string; output: string }
  | { type: 'base_fails'; reason: string }
  /** Some of its changes may be in no ChangeSet, which no worker can mend. */
  | { type: 'unrecorded'; reason: string }
  /** The branch or the card's changes are no longer the ones that were verified. */
  | { type: 'again' };

const conflicted = (conflicts: Conflict[], away: boolean): Landing => ({
  type: 'failed',
  what: away
    ? 'the branch has changed the same lines meanwhile.'
    : "its changes do not apply to the branch by themselves. They must not rest on anybody else's uncommitted work.",
  output: conflicts.map(({ path, reason, excerpt }) => `${path}: ${reason}.\n${excerpt}`).join('\n'),
});

function commitMessage({ cards }: Context, project: ProjectRow, card: CardRow): string {
  const summaries = cards
    .runs(card.id)
    .flatMap(({ step, verdict, summary }) =>
      verdict === 'completed' || verdict === 'finished' ? [[step, summary] as const] : [],
    );
  return [card.title, ...new Map(summaries).values(), `Crewdeck-Card: ${project.name} #${card.number}`].join('\n\n');
}

export async function repositoryOf({ folders }: Context, project: ProjectRow): Promise<Repository | undefined> {
  const folder = folders.get(project.folderId);
  const host = folders.hostOf(folder);
  await assertThere(host, folder.path);
  const top = await repositoryAround(host, folder.path);
  return top ? new Repository(host, top) : undefined;
}

/** The project's branch, which must be the one that is checked out. A project that has none yet takes this one. */
export async function assertOnBranch(
  { projects }: Context,
  project: ProjectRow,
  repository: Repository,
): Promise<string> {
  const current = await repository.branch();
  if (current && !project.branch) projects.update(project.id, { branch: current });
  if (current && current === (project.branch ?? current)) return current;
  const wanted = project.branch ? `the branch ${project.branch}` : 'a branch';
  throw new Busy(`Landing waits for ${wanted}: the folder is on ${current ?? 'a detached HEAD'}.`);
}

/** One try at landing a card. Throws `Busy` where it must wait. */
export async function land(context: Context, card: CardRow, signal: AbortSignal): Promise<Landing> {
  const { projects, cards, folders, workOf } = context;
  const project = projects.row(card.projectId);
  const root = folders.get(project.folderId).path;
  const work = workOf(card.id);
  const say = (note: string) => signal.aborted || cards.update(card, { note });
  const run = { project, cardId: card.id, subject: 'card', signal } as const;
  const failed = ({ command, output }: { command: string; output: string }, where: string): Landing => ({
    type: 'failed',
    what: `\`${command}\` failed ${where}.`,
    output,
  });

  async function verifyInFolder(): Promise<Landing | undefined> {
    const conflicts = await work.carry('in');
    if (conflicts.length > 0) return conflicted(conflicts, true);
    if (!project.verify) return undefined;
    say('Verifying in the folder');
    const failure = await verify(context, run, { cwd: root, writable: [root] });
    return failure && failed(failure, 'in the folder');
  }

  async function verifyInCopy(
    repository: Repository,
    { sha, parent }: Extract<Candidate, { type: 'commit' }>,
  ): Promise<Landing | undefined> {
    if (!project.verify) return undefined;
    const at = async (commit: string, subject: 'card' | 'base') => {
      const { cwd, tree, gitDir } = await checkOut(repository, { ...project, root }, commit);
      return verify(
        context,
        { ...run, subject },
        { cwd, writable: [tree], readable: [gitDir], scratch: true, setup: project.setup },
      );
    };
    say('Verifying');
    const failure = await at(sha, 'card');
    if (!failure) return undefined;
    say('Verify failed; trying the branch without this card');
    const base = parent ? await at(parent, 'base') : undefined;
    if ((await repository.head()) !== parent) return { type: 'again' };
    if (!base) return failed(failure, "on a clean copy of the branch with only this card's changes");
    const hint = project.setup ? '' : ' It runs in a clean copy, which may need a setup command such as `npm install`.';
    const last = oneLine(base.output.trimEnd().split('\n').slice(-6).join(' '), 300);
    return {
      type: 'base_fails',
      reason: `\`${base.command}\` already fails without ${cardName(card)}.${hint} Mend the branch or the command, then resume. The card has the whole log, which ends: ${last}`,
    };
  }

  if (work.changeSets().some(({ open }) => open)) throw new Busy("Landing waits for its worker's turn to end.");
  const uncertain = work.uncertainPaths();
  if (uncertain.length > 0)
    return {
      type: 'failed',
      what: 'it is uncertain whether these files are its changes. Settle them with changes_claim.',
      output: uncertain.join('\n'),
    };
  // The request to make them again may have gone to a reviewer, or been lost with a machine.
  const unmade = work.takeUnmade();
  if (unmade)
    return {
      type: 'failed',
      what: 'these changes of the card clashed with the branch and were dropped. Make again what is still needed.',
      output: unmade,
    };
  const problems = work.changeSets().flatMap((set) => set.problems);
  const error = problems.find(({ type }) => type === 'error');
  if (error) return { type: 'unrecorded', reason: error.text };
  const gaps = problems.map(({ text }) => text);
  const landed = (more: string[] = []): Landing => ({
    type: 'landed',
    note: [...gaps, ...more].slice(0, 10).join('\n') || null,
  });
  if (!work.hasPending()) return landed();

  const repository = project.commit ? await repositoryOf(context, project) : undefined;
  if (!repository) return (await verifyInFolder()) ?? landed();
  const branch = await assertOnBranch(context, project, repository);
  const candidate = await work.draft();
  if (candidate.type === 'conflict') return conflicted(candidate.conflicts, work.isAway());
  const failure = candidate.type === 'commit' ? await verifyInCopy(repository, candidate) : await verifyInFolder();
  if (failure) return failure;
  const leftOut = candidate.skipped.map(({ path, reason }) => `${path} was not committed: ${reason}.`);
  if (candidate.type === 'nothing') return landed(leftOut);

  signal.throwIfAborted();
  say('Committing');
  const result = await work.land(candidate, branch, commitMessage(context, project, card));
  if (!result) return { type: 'again' };
  if (result.status === 'conflict') return conflicted(result.conflicts, work.isAway());
  // No worker can mend a missing identity or a locked signing key. A hook's refusal has no such last line of git's.
  if (result.status === 'failed' && /(^|\n)fatal: .*$/.test(result.output))
    throw new Error(oneLine(result.output.slice(-500), 500));
  return result.status === 'done'
    ? landed(leftOut)
    : { type: 'failed', what: 'a git hook refused the commit.', output: result.output };
}
