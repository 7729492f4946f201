import { rename } from 'node:fs/promises';
import { delimiter, dirname, join, relative, sep } from 'node:path';
import { type Host, isInside } from '../../folders/index.ts';
import { hashOf } from '../content.ts';
import { Git } from '../git.ts';
import { findOrigin, type Origin, seedIndex } from './seed.ts';

/** Files are stored as they are on disk, and nothing in the user's config may hide a change or run a program. */
const ATTRIBUTES = '* -text -crlf -filter -ident -working-tree-encoding\n';
const CONFIG = [
  'core.autocrlf=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.ignoreStat=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.hooksPath=/dev/null',
  'core.looseCompression=1',
  'core.logAllRefUpdates=false',
  'index.skipHash=true',
];
/** Outside a repository there is seldom a .gitignore to say so. */
const GENERATED = ['node_modules/', '.venv/', '__pycache__/', '.DS_Store'];
/** Files that exist only while Crewdeck or Claude Code is in the middle of a write. */
const DRAFTS = ['.*.crewdeck-draft', `*.tmp.[0-9]*.${'[0-9a-f]'.repeat(12)}`, '**/.claude/.cc-writes/'];
const FILE = 0o100600;

/** A git directory of Crewdeck's own, whose work tree is the user's. */
export interface PrivateRepository {
  gitDir: string;
  /** Paths in it are relative to this: the user's repository, so that the ignore files above the folder apply. */
  top: string;
  /** The folder within `top`: empty, or ending in a slash. */
  prefix: string;
  /** Writes every object itself. */
  git: Git;
  /** Also sees the user's objects, some of which are borrowed until they have been copied. */
  reader: Git;
  origin: Origin | undefined;
  excludeArgs(): Promise<string[]>;
  /** Tracked files that the index does not have yet. */
  unread: string[];
  /** Settles once nothing is borrowed any more. */
  independent: Promise<void>;
}

export const gitDirOf = (host: Host, root: string): string =>
  join(host.privateDir, 'checkpoints', hashOf(Buffer.from(root)).slice(0, 22));

const slashed = (path: string) => path.split(sep).join('/');

/** A checkpoint's paths start at the top of the user's repository, so it fits only a folder that is as far below it. */
export async function moveRepository(host: Host, from: string, to: string): Promise<void> {
  const [source, target] = [gitDirOf(host, from), gitDirOf(host, to)];
  const saved = await host.read(join(source, 'origin.json'));
  if (!saved) return;
  const earlier: Origin | undefined = JSON.parse(saved.data.toString()).origin;
  const origin = await findOrigin(host, to);
  if (relative(earlier?.top ?? from, from) !== relative(origin?.top ?? to, to)) return host.remove(source);
  await host.remove(target);
  await host.write(join(source, 'origin.json'), { mode: FILE, data: Buffer.from(JSON.stringify({ origin })) });
  await (host.connectionId ? host.run('mv', [source, target], { cwd: to }) : rename(source, target));
}

export async function openRepository(host: Host, root: string): Promise<PrivateRepository> {
  const gitDir = gitDirOf(host, root);
  const file = (name: string) => join(gitDir, name);
  const put = (name: string, text: string) => host.write(file(name), { mode: FILE, data: Buffer.from(text) });
  const saved = await host.read(file('origin.json'));
  const origin: Origin | undefined = saved ? JSON.parse(saved.data.toString()).origin : await findOrigin(host, root);
  const top = origin?.top ?? root;
  const prefix = top === root ? '' : `${slashed(relative(top, root))}/`;
  // Git would go by the disk that the data folder is on.
  const config = [...CONFIG, `core.ignoreCase=${await host.ignoresCase(root)}`];
  const git = new Git(host, top, { GIT_DIR: gitDir, GIT_WORK_TREE: top }, config);
  const alternates = origin?.objects.includes(delimiter) ? JSON.stringify(origin.objects) : origin?.objects;
  const reader = alternates ? git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates }) : git;

  let unread: string[] = [];
  // Only this hub writes here, so a lock was left by a crash.
  await host.remove(saved ? file('index.lock') : gitDir);
  if (!saved) {
    await put('info/attributes', ATTRIBUTES);
    await new Git(host, dirname(gitDir)).bytes([
      'init',
      '--bare',
      '--template=',
      `--object-format=${origin?.format ?? 'sha1'}`,
      gitDir,
    ]);
    // Without the user's index, as before a first commit, every file is hashed.
    const seed = origin && (await seedIndex(reader, origin, gitDir, prefix).catch(() => host.remove(file('index'))));
    if (seed?.borrowed.length) await put('borrowed', `${seed.borrowed.join('\n')}\n`);
    unread = seed?.unread ?? [];
    await put('origin.json', JSON.stringify({ origin }));
  }

  /** Copies the borrowed objects as they are packed, so that the user's `git gc` can no longer take them away. */
  async function copyBorrowed(): Promise<void> {
    const borrowed = await host.read(file('borrowed'));
    if (!borrowed) return;
    await reader.bytes(
      ['pack-objects', '-q', '--window=0', '--compression=1', '--threads=1', file('objects/pack/pack')],
      { input: borrowed.data },
    );
    await host.remove(file('borrowed'));
  }

  async function excludeArgs(): Promise<string[]> {
    const own = isInside(top, host.privateDir)
      ? [`/${slashed(relative(top, host.privateDir)).replace(/[*?[\\]/g, '\\$&')}/`]
      : [];
    const patterns = [...own, ...DRAFTS, ...(origin ? [] : GENERATED)].map((pattern) => `--exclude=${pattern}`);
    const local = origin && (await host.stat(origin.excludes)) ? [`--exclude-from=${origin.excludes}`] : [];
    return ['--exclude-standard', ...local, ...patterns];
  }

  // If the copy fails, the objects stay borrowed, and the next start tries again.
  return { gitDir, top, prefix, git, reader, origin, excludeArgs, unread, independent: copyBorrowed().catch(() => {}) };
}
