import { dirname, relative, resolve, sep } from 'node:path';
import { type Content, type Host, isLink } from '../../folders/index.ts';
import { Busy } from '../busy.ts';
import { gitMode, type Version } from '../content.ts';
import { type Entry, Git, zeroTerminated } from '../git.ts';
import { ignoredIf } from '../ignores.ts';

const OPERATIONS = [
  ['MERGE_HEAD', 'A merge'],
  ['rebase-merge', 'A rebase'],
  ['rebase-apply', 'A rebase'],
  ['CHERRY_PICK_HEAD', 'A cherry-pick'],
  ['REVERT_HEAD', 'A git revert'],
] as const;
const PLAIN_FILE = 0o100644;

/** The root of the repository that a directory is in. The directory itself may be gone. */
export async function repositoryAround(host: Host, directory: string): Promise<string | undefined> {
  if ((await host.stat(directory))?.kind !== 'directory') {
    return dirname(directory) === directory ? undefined : repositoryAround(host, dirname(directory));
  }
  const top = await new Git(host, directory).ask('rev-parse', '--show-toplevel');
  return top ? resolve(top) : undefined;
}

/** One of the user's repositories, for the length of one operation. Names are paths as git has them. */
export class Repository extends Git {
  /** A commit needs the same contents several times over. This keeps those that have gone to or from git. */
  private readonly contents = new Map<string, Promise<Buffer>>();
  private readonly objects = new WeakMap<Buffer, string>();

  nameOf(path: string): string {
    return relative(this.cwd, path).split(sep).join('/');
  }

  async head(): Promise<string | null> {
    return (await this.ask('rev-parse', '--verify', '--quiet', 'HEAD')) ?? null;
  }

  async branch(): Promise<string | null> {
    return (await this.ask('symbolic-ref', '--quiet', '--short', 'HEAD')) ?? null;
  }

  async ownPaths(...names: string[]): Promise<string[]> {
    const paths = await this.text(['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
    return paths.split('\n').map((path) => resolve(this.cwd, path));
  }

  async assertReady(): Promise<void> {
    const [[lock = '', ...markers], unmerged] = await Promise.all([
      this.ownPaths('index.lock', ...OPERATIONS.map(([marker]) => marker)),
      this.text(['ls-files', '--unmerged']),
    ]);
    const present = await Promise.all(markers.map((marker) => this.host.stat(marker)));
    const operation = OPERATIONS[present.findIndex(Boolean)]?.[1];
    if (operation) throw new Busy(`${operation} is in progress in ${this.cwd}. Finish or abort it, then commit.`);
    if (unmerged)
      throw new Busy(`${this.cwd} has unresolved conflicts. Resolve them and \`git add\` the files, then commit.`);
    if (!(await this.whenUnlocked(async () => !(await this.host.stat(lock))))) {
      throw new Busy(`${lock} exists. If no git command is running there, delete it, then commit.`);
    }
  }

  /** Editors refresh the index all the time, and hold its lock for a moment. Says whether `attempt` came to succeed. */
  async whenUnlocked(attempt: () => Promise<boolean>): Promise<boolean> {
    for (const ms of [20, 80, 300, 600]) {
      if (await attempt()) return true;
      await new Promise((done) => setTimeout(done, ms));
    }
    return attempt();
  }

  /** The names that differ between the branch, the index and the working tree. */
  async dirty(): Promise<Set<string>> {
    const status = await this.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
    return new Set(status.map((line) => line.slice(3)));
  }

  async changedBy(parent: string | null, commit: string): Promise<string[]> {
    const from = parent ?? (await this.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' }));
    return (await this.differences(from, commit)).map(({ path }) => path);
  }

  /** The ones among `names` that git ignores, and that neither the branch nor the index has. See `ignoredIf`. */
  async ignored(names: string[], replaced?: Map<string, Version>): Promise<Set<string>> {
    const { host, cwd: top } = this;
    const gitDir = replaced?.size && (await this.text(['rev-parse', '--absolute-git-dir']));
    const matched = await (gitDir ? ignoredIf({ host, top, gitDir }, names, { replaced }) : this.ignoredAmong(names));
    if (matched.length === 0) return new Set();
    const tracked = await Promise.all([this.entries(matched), this.entries(matched, await this.head())]);
    return new Set(matched.filter((name) => !tracked.some((entries) => entries.has(name))));
  }

  /** The files among `names` in a commit or, without one, in the index. */
  async entries(names: string[], commit?: string | null): Promise<Map<string, Entry>> {
    const wanted = new Set(names);
    const entries = new Map<string, Entry>();
    if (commit === null || names.length === 0) return entries;
    // A long list would not fit on a command line.
    const paths = names.join('').length < 8000 ? names : [];
    const lines = await this.list(
      commit ? ['ls-tree', '-r', '-z', commit, '--', ...paths] : ['ls-files', '--stage', '-z', '--', ...paths],
    );
    for (const line of lines) {
      const name = line.slice(line.indexOf('\t') + 1);
      if (!wanted.has(name)) continue;
      const [mode = '', second = '', third = ''] = line.slice(0, line.indexOf('\t')).split(' ');
      if (mode !== '160000') entries.set(name, { mode: Number.parseInt(mode, 8), object: commit ? third : second });
    }
    return entries;
  }

  async versions(names: string[], commit?: string | null): Promise<Map<string, Content>> {
    const entries = await this.entries(names, commit);
    const missing = new Set([...entries.values()].flatMap(({ object }) => (this.contents.has(object) ? [] : object)));
    const reading = this.blobs([...missing]);
    for (const object of missing)
      this.contents.set(
        object,
        reading.then((blobs) => this.note(object, blobs.get(object) as Buffer)),
      );
    const versions = [...entries].map(
      async ([name, { mode, object }]): Promise<[string, Content]> => [
        name,
        { mode, data: (await this.contents.get(object)) as Buffer },
      ],
    );
    return new Map(await Promise.all(versions));
  }

  /** Gives the function that turns a file from the disk into what git would store: modes, line endings, filters and encodings. */
  async cleaner(names: string[]): Promise<(name: string, version: Version, stored: Version) => Promise<Version>> {
    const [converted, settings] = await Promise.all([
      this.converted(names),
      this.ask('config', '--type=bool', '--get-regexp', '^core\\.(filemode|symlinks)$'),
    ]);
    const lacks = (setting: string) =>
      settings?.split('\n').findLast((line) => line.startsWith(setting)) === `${setting} false`;
    const [noRunBit, noLinks] = [lacks('core.filemode'), lacks('core.symlinks')];
    const modeOf = (mode: number, stored = PLAIN_FILE) =>
      isLink(mode)
        ? mode
        : isLink(stored)
          ? noLinks
            ? stored
            : noRunBit
              ? PLAIN_FILE
              : mode
          : noRunBit
            ? stored
            : mode;
    return async (name, onDisk, stored) => {
      const version = onDisk && { data: onDisk.data, mode: modeOf(onDisk.mode, stored?.mode) };
      if (!version || isLink(version.mode)) return version;
      // Git leaves the line endings of a file alone once it has been stored with CRLF.
      if (!converted.has(name) && (!version.data.includes('\r\n') || stored?.data.includes('\r\n'))) return version;
      const object = await this.text(['-c', 'core.safecrlf=false', 'hash-object', '-w', '--stdin', `--path=${name}`], {
        input: version.data,
      });
      return { mode: version.mode, data: (await this.blobs([object])).get(object) as Buffer };
    };
  }

  /** Puts the versions in the index. A file that git was told to overlook stays so. Says whether it could. */
  async stage(versions: Map<string, Version>): Promise<boolean> {
    const tagged = (await this.list(['ls-files', '-v', '-z'])).filter((line) => versions.get(line.slice(2)));
    const update = async (input: string, ...args: string[]) =>
      !input || (await this.run(['update-index', '-z', ...args], { input })).code === 0;
    if (!(await update(await this.indexInfo(versions), '--index-info'))) return false;
    for (const [flag, tag] of [
      ['--assume-unchanged', /^[hs]/],
      ['--skip-worktree', /^[sS]/],
    ] as const) {
      const names = zeroTerminated(tagged.filter((line) => tag.test(line)).map((line) => line.slice(2)));
      await this.whenUnlocked(() => update(names, flag, '--stdin'));
    }
    return true;
  }

  /** Stores the versions, and gives the input with which `update-index --index-info` puts them in an index. */
  async indexInfo(versions: Map<string, Version>): Promise<string> {
    const present = [...versions].flatMap(([name, version]) => (version ? { name, ...version } : []));
    await this.store(present.map(({ data }) => data));
    const objects = present.map(({ data }) => this.objects.get(data));
    const none = '0'.repeat((objects[0] ?? (await this.text(['hash-object', '--stdin'], { input: '' }))).length);
    return zeroTerminated([
      ...[...versions].flatMap(([name, version]) => (version ? [] : `0 ${none}\t${name}`)),
      ...present.map(({ name, mode }, index) => `${gitMode(mode).toString(8)} ${objects[index]}\t${name}`),
    ]);
  }

  private async store(contents: Buffer[]): Promise<void> {
    const fresh = contents.filter((data) => !this.objects.has(data));
    if (fresh.length === 0) return;
    const stream = fresh.flatMap((data) => [
      Buffer.from(`blob\nmark :1\ndata ${data.length}\n`),
      data,
      Buffer.from('\nget-mark :1\n'),
    ]);
    const objects = (await this.text(['fast-import', '--quiet'], { input: Buffer.concat(stream) })).split('\n');
    for (const [index, object] of objects.entries())
      this.contents.set(object, Promise.resolve(this.note(object, fresh[index] as Buffer)));
  }

  private note(object: string, data: Buffer): Buffer {
    this.objects.set(data, object);
    return data;
  }
}
