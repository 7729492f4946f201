import { basename, join, resolve } from 'node:path';
import { limits } from '../../contract/index.ts';
import type { Host } from '../../folders/index.ts';
import { Git, zeroTerminated } from '../git.ts';

/** The user's repository around a folder. */
export interface Origin {
  top: string;
  objects: string;
  index: string;
  excludes: string;
  format: string;
}

/** Undefined outside a repository, and where the repository ignores the folder. */
export async function findOrigin(host: Host, root: string): Promise<Origin | undefined> {
  const git = new Git(host, root);
  const paths = ['objects', 'index', 'info/exclude'].flatMap((name) => ['--git-path', name]);
  const answer = await git.ask('rev-parse', '--show-cdup', '--show-object-format', ...paths);
  const [up, format, objects, index, excludes] = answer?.split('\n') ?? [];
  if (up === undefined || !format || !objects || !index || !excludes) return undefined;
  if (up && (await git.run(['check-ignore', '-q', '.'], { env: { GIT_LITERAL_PATHSPECS: '0' } })).code === 0)
    return undefined;
  const at = (path: string) => resolve(root, path);
  return { top: at(up), format, objects: at(objects), index: at(index), excludes: at(excludes) };
}

const ENTRY =
  /(\d+) (\w+) (\d)\t([^\0]*)\0 +ctime: (\d+):\d+\n +mtime: (\d+):\d+\n.*\n.*\n +size: (\d+)\tflags: (\w+)\n/g;
/** Assume-unchanged, intent-to-add and skip-worktree: with any of them, git does not look at the file. */
const BLIND_FLAGS = 0x8000 | 0x2000_0000 | 0x4000_0000;

/**
 * Starts the private index as a copy of the user's, so that unchanged files need no hashing. It keeps only entries whose
 * object is the file byte for byte: none that a filter made, nor, as the sizes show, one with other line endings. Gives the objects
 * that are borrowed, and the tracked paths that must be read again.
 */
export async function seedIndex(git: Git, origin: Origin, gitDir: string, prefix: string) {
  const users = new Git(git.host, origin.top);
  await git.host.copy(origin.index, join(gitDir, 'index'));
  const shared = await users.ask('rev-parse', '--shared-index-path');
  if (shared) await git.host.copy(resolve(origin.top, shared), join(gitDir, basename(shared)));
  const listing = (await git.bytes(['ls-files', '--stage', '--debug', '-z'])).toString();
  const entries = [...listing.matchAll(ENTRY)].map(
    ([, mode, object = '', stage, path = '', ctime, mtime, size, flags = '']) => ({
      path,
      object,
      size: Number(size),
      plain: mode !== '160000' && stage === '0' && !(Number.parseInt(flags, 16) & BLIND_FLAGS),
      // Git compares times by the second, and guards against a second change within it only through the mtime.
      backdated: Number(mtime) < Number(ctime) && Number(ctime) >= Date.now() / 1000 - 2,
    }),
  );
  if (entries.length !== listing.split('\0').length - 1) throw new Error('git lists its index in an unknown form');

  const inside = entries.filter(({ path }) => path.startsWith(prefix));
  const candidates = inside.filter(
    ({ plain, backdated, size }) => plain && !backdated && size <= limits.changedFileBytes,
  );
  const [sizes, converted] = await Promise.all([
    git.sizes(candidates.map(({ object }) => object)),
    users.converted(candidates.map(({ path }) => path)),
  ]);
  const kept = new Set(candidates.filter(({ path, size }, index) => size === sizes[index] && !converted.has(path)));
  // From the end, each removal moves nothing.
  const dropped = entries.filter((entry) => !kept.has(entry)).reverse();
  await git.bytes(['update-index', '--force-remove', '-z', '--stdin'], {
    input: zeroTerminated(dropped.map(({ path }) => path)),
  });
  return {
    borrowed: [...kept].map(({ object }) => object),
    unread: inside.filter((entry) => !kept.has(entry)).map(({ path }) => path),
  };
}
