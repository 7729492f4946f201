import { type ParsedInput, type PublishDraft, Refusal } from '../../contract/index.ts';
import type { Context } from '../context.ts';
import { Repository, repositoryAround } from './repository.ts';

const LISTED_COMMITS = 100;

const branchNameFor = (subject: string) =>
  `crewdeck/${
    subject
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.slice(0, 6)
      .join('-')
      .slice(0, 50) ?? 'changes'
  }`;

export async function draftPublish({ folders }: Context, folder: string): Promise<PublishDraft> {
  const { path } = folders.get(folder);
  const host = folders.hostOf(folders.get(folder));
  const refuse = (obstacle: string) => ({ obstacle, remote: null, branch: '', commits: [] });
  if (!(await host.run('gh', ['--version'], { cwd: path }).catch(() => undefined)))
    return refuse('The GitHub CLI, gh, is not installed.');
  if (!(await repositoryAround(host, path))) return refuse('This folder is not in a git repository.');
  const repository = new Repository(host, path);
  const remotes = (await repository.text(['remote'])).split('\n').filter(Boolean);
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  if (!remote) return refuse('This repository has no remote.');

  const log = await repository.ask(
    'log',
    '-z',
    '--no-show-signature',
    `-n${LISTED_COMMITS}`,
    '--format=%H%n%an%n%s',
    'HEAD',
    '--not',
    `--remotes=${remote}`,
    '--',
  );
  const commits = (log?.split('\0').filter(Boolean) ?? []).map((entry) => {
    const [sha = '', author = '', subject = ''] = entry.split('\n');
    return { sha, author, subject };
  });
  if (!commits[0]) return refuse(`${remote} has every commit already.`);
  return { obstacle: null, remote, branch: branchNameFor(commits[0].subject), commits };
}

/** The user's own branch stays where it is, and a branch that the remote has is never moved. */
export async function publish(
  context: Context,
  { folder, branch, title, body }: ParsedInput<'changes.publish'>,
): Promise<{ url: string }> {
  const { folders } = context;
  const host = folders.hostOf(folders.get(folder));
  const repository = new Repository(host, folders.get(folder).path);
  const ref = `refs/heads/${branch}`;
  const draft = await draftPublish(context, folder);
  const head = await repository.head();
  const remote =
    draft.remote ??
    (
      await repository.ask(
        'for-each-ref',
        '--count=1',
        '--format=%(refname:lstrip=2)',
        `--points-at=${head}`,
        `refs/remotes/*/${branch}`,
      )
    )?.split('/')[0];
  // With the branch pushed, only the pull request is left to try again.
  if (!remote) throw new Refusal('conflict', draft.obstacle ?? '');
  if (branch.startsWith('-') || (await repository.ask('check-ref-format', ref)) === undefined) {
    throw new Refusal('invalid', `branch: "${branch}" is not a name that git allows for a branch.`, 'branch');
  }
  const pushed = await repository.run(
    ['push', '--quiet', `--force-with-lease=${ref}:`, '--', remote, `${head}:${ref}`],
    { env: { GIT_LITERAL_PATHSPECS: '0' } },
  );
  if (pushed.stderr.includes('stale info'))
    throw new Refusal('conflict', `branch: ${remote} already has a branch "${branch}". Choose another name.`, 'branch');
  if (pushed.code !== 0) throw new Refusal('conflict', `The push failed: ${pushed.stderr.trim()}`);

  const args = ['pr', 'create', `--head=${branch}`, `--title=${title}`, '--body-file=-'];
  const opened = await host.run('gh', args, {
    cwd: repository.cwd,
    input: body,
    env: { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1' },
  });
  const url = /^https?:\/\/\S+$/m.exec(opened.stdout.toString())?.[0];
  if (opened.code !== 0 || !url)
    throw new Refusal('conflict', `"${branch}" was pushed, but gh opened no pull request: ${opened.stderr.trim()}`);
  return { url };
}
