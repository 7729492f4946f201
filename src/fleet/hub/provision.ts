import { once } from 'node:events';
import { relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { Repository, repositoryAround, type Transition } from '../../changes/index.ts';
import type { Folder } from '../../contract/index.ts';
import type { Projects } from '../../projects/index.ts';
import { describeEdit } from '../../providers/index.ts';
import { quote } from '../../sessions/index.ts';
import type { Dependencies } from '../context.ts';
import { encodeChanges } from '../protocol.ts';
import type { AttemptChannel } from './attempt.ts';

const PIECE_BYTES = 2 ** 20;
const DIFF_CHARS = 50_000;

/** Sends what `commit` needs beyond `cached`, a piece at a time, so that no history is ever held in memory. */
async function sendHistory(
  { processes, env }: Dependencies,
  channel: AttemptChannel,
  repository: Repository,
  commit: string,
  cached: string | null,
): Promise<void> {
  const known = cached && (await repository.ask('rev-parse', '--verify', '--quiet', `${cached}^{commit}`));
  const args = ['pack-objects', '--revs', '--stdout', '--delta-base-offset', '--quiet'];
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(DIR|OBJECT_DIRECTORY)$/.test(name)));
  const git = processes.spawn('git', args, { cwd: repository.cwd, env: own });
  const ended = Promise.all([once(git, 'close'), text(git.stderr)]);
  ended.catch(() => {});
  git.stdin.end(`${commit}\n${known ? `^${known}\n` : ''}`);
  try {
    let piece: Buffer[] = [];
    let bytes = 0;
    const flush = () => channel.call('pack', Buffer.concat(piece).toString('base64'));
    for await (const chunk of git.stdout) {
      piece.push(chunk);
      bytes += chunk.length;
      if (bytes < PIECE_BYTES) continue;
      await flush();
      [piece, bytes] = [[], 0];
    }
    const [[code], stderr] = await ended;
    if (code !== 0) throw new Error(`git pack-objects: ${stderr.trim()}`);
    await flush();
  } finally {
    git.kill();
  }
}

function describeDropped(changes: Transition[]): string {
  const patches = changes.map(({ path, before, after }) => {
    const binary = [before, after].some((version) => version?.data.includes(0));
    const { patch } = describeEdit(path, before?.data.toString() ?? null, after?.data.toString() ?? null);
    return `--- ${path}\n${binary ? '(a binary file)' : patch}`;
  });
  const paths = [...new Set(changes.map(({ path }) => path))].join(', ');
  const diff = patches.join('\n');
  const cut = diff.length > DIFF_CHARS ? '\n\nThe rest is too long to show; work it out from the task.' : '';
  return `The branch has changed the same lines as this card in: ${paths}. Your folder has the branch's version of those files, without the card's changes to them. Read them, and make these changes again:\n\n${quote(diff.slice(0, DIFF_CHARS))}${cut}`;
}

/** Gives a runner the tip of the branch with the card's changes on top. */
export async function provision(
  hub: Dependencies,
  channel: AttemptChannel,
  folder: Folder,
  workerId: string,
  { cardId, branch, work }: NonNullable<ReturnType<Projects['stepOf']>>,
) {
  const host = hub.folders.hostOf(folder);
  const top = await repositoryAround(host, folder.path);
  if (!top) throw new Error(`${folder.path} is not in a git repository.`);
  const repository = new Repository(host, top);
  const [commit, [shallowFile = '']] = await Promise.all([
    repository.ask('rev-parse', '--verify', '--quiet', `refs/heads/${branch}^{commit}`),
    repository.ownPaths('shallow'),
  ]);
  if (!commit) throw new Error(`The branch ${branch} has no commit.`);
  const base = { folderId: folder.id, commit, prefix: relative(top, folder.path) };
  const cached = await channel.call('cached', base);
  if (cached !== commit) await sendHistory(hub, channel, repository, commit, cached);

  // The card may have begun before its project had a pool.
  const [stuck] = await work().carry('out');
  if (stuck) throw new Error(`The card's change to ${stuck.path} cannot be taken out of the folder: ${stuck.reason}.`);
  const changes = work().awayChanges();
  for (const batch of encodeChanges(changes)) await channel.call('changes', batch);
  const shallow = (await host.read(shallowFile))?.data.toString() ?? null;
  const { unfit, ...places } = await channel.call('checkOut', { ...base, cardId, shallow });

  const paths = new Set(unfit);
  const dropped = changes.filter(({ path }) => paths.has(path));
  if (dropped.length > 0) work().dropAway(unfit, { sessionId: workerId, text: describeDropped(dropped) });
  return places;
}
