import { basename, join, relative, sep } from 'node:path';
import { limits, type Skipped } from '../../contract/index.ts';
import type { Host } from '../../folders/index.ts';
import { createSerial } from '../../store/index.ts';
import type { Transition, Version } from '../content.ts';
import { type Entry, isAmong } from '../git.ts';
import { modeIn, type Permissions } from './permissions.ts';
import { gitDirOf, moveRepository, openRepository, type PrivateRepository } from './repository.ts';
import { type LeftOut, type Rules, Scanner } from './scanner.ts';
import { unveiled } from './unveiled.ts';

export interface Snapshot {
  tree: string;
  leftOut: LeftOut;
  rules: Rules;
  permissions: Permissions;
  /** When its scan began. */
  at: number;
}

export interface Difference {
  transitions: Transition[];
  /** Files that changed and are not among them. Paths are absolute. */
  skipped: Skipped[];
}

/** The kernel stamps files from a clock that lags a little. */
const CLOCK_SLACK_MS = 20;

const versionIn = (blobs: Map<string, Buffer>, entry: Entry | null): Version =>
  entry && { mode: entry.mode, data: blobs.get(entry.object) as Buffer };

/** The checkpoints of one folder. Nothing here touches the user's index, HEAD, refs or stash. */
export class Snapshots {
  private opened: Promise<{ repository: PrivateRepository; scanner: Scanner }> | undefined;
  private readonly serially = createSerial();

  constructor(
    readonly host: Host,
    readonly root: string,
  ) {}

  take(): Promise<Snapshot> {
    return this.serially(this.root, async () => {
      const { scanner } = await this.open();
      const at = Date.now();
      return { ...(await scanner.scan()), at };
    });
  }

  /** `newSince`: where nobody else writes, an ignored file that was written after this time is new once it is not ignored. */
  async compare(from: Snapshot, to: Snapshot, newSince = Number.POSITIVE_INFINITY): Promise<Difference> {
    const { repository } = await this.open();
    const { reader, top } = repository;
    const skipped: Skipped[] = [];
    const unheld = new Set([...from.leftOut.keys(), ...to.leftOut.keys()]);
    for (const path of unheld) {
      const [was, is] = [from.leftOut.get(path), to.leftOut.get(path)];
      if (was?.stamp !== is?.stamp) skipped.push({ path: join(top, path), reason: (is ?? was)?.reason ?? '' });
    }
    const listed = from.tree === to.tree ? [] : await reader.differences(from.tree, to.tree);
    const held = listed.filter(({ path }) => !isAmong(unheld, path));
    const unknown = await this.unveiledAmong(held, from, to);
    // What such a file held is not known, so a revert must not take it for new and delete it.
    for (const name of unknown) {
      const path = join(top, name);
      const writtenAt = (await this.host.stat(path))?.ctimeMs ?? 0;
      if (writtenAt > newSince) unknown.delete(name);
      else if (writtenAt >= from.at - CLOCK_SLACK_MS) skipped.push({ path, reason: 'git ignored it until then' });
    }
    const differing = held.filter(({ path }) => !unknown.has(path));

    const objectsOf = (changes: typeof listed) =>
      changes.flatMap(({ before, after }) => [before?.object ?? [], after?.object ?? []].flat());
    const bytes = (await reader.sizes(objectsOf(differing))).reduce((sum, size) => sum + size, 0);
    if (differing.length > limits.commandFiles || bytes > limits.commandBytes) {
      const most = `${limits.commandFiles} files or ${limits.commandBytes / 2 ** 20} MiB`;
      throw new Error(
        `${differing.length} files changed at once, and a ChangeSet takes at most ${most} from one command`,
      );
    }
    const blobs = await reader.blobs(objectsOf(differing));
    const versionAt = ({ permissions }: Snapshot, path: string, entry: Entry | null) =>
      versionIn(blobs, entry && { ...entry, mode: modeIn(permissions, path, entry.mode) });
    const transitions = differing.map(({ path, before, after }) => ({
      path: join(top, path),
      before: versionAt(from, path, before),
      after: versionAt(to, path, after),
    }));
    return { transitions, skipped };
  }

  /** A file as a snapshot has it, or undefined. */
  async read(tree: string, path: string): Promise<Buffer | undefined> {
    const { reader, top } = (await this.open()).repository;
    const { code, stdout } = await reader.run([
      'cat-file',
      'blob',
      `${tree}:${relative(top, path).split(sep).join('/')}`,
    ]);
    return code === 0 ? stdout : undefined;
  }

  /** Drops every object that neither `trees` nor the index needs. What is newer than an hour may be in use, and stays. */
  prune(trees: string[]): Promise<void> {
    return this.serially(this.root, async () => {
      const { reader, gitDir, independent } = (await this.open()).repository;
      await independent;
      const sizes = await reader.sizes(trees);
      const refs = trees.filter((_, index) => !Number.isNaN(sizes[index])).map((tree) => `${tree} refs/kept/${tree}\n`);
      await this.host.write(join(gitDir, 'packed-refs'), { mode: 0o100600, data: Buffer.from(refs.join('')) });
      await reader.bytes([
        'repack',
        '-A',
        '-d',
        '-q',
        '-n',
        '--threads=1',
        '--no-write-bitmap-index',
        '--unpack-unreachable=1.hour.ago',
      ]);
      await reader.bytes(['prune', '--expire=1.hour.ago']);
    });
  }

  async bytes(): Promise<number> {
    if (!(await this.host.stat(gitDirOf(this.host, this.root)))) return 0;
    const counts = await (await this.open()).repository.git.text(['count-objects', '-v']);
    return [...counts.matchAll(/^size(?:-pack)?: (\d+)/gm)].reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
  }

  /** Takes the checkpoints that this folder had at another path. */
  takeOver(earlier: Snapshots): Promise<void> {
    return this.serially(this.root, async () => {
      this.opened = undefined;
      earlier.opened = undefined;
      await moveRepository(this.host, earlier.root, this.root);
    });
  }

  discard(): Promise<void> {
    return this.serially(this.root, async () => {
      await this.opened?.then(({ repository }) => repository.independent);
      this.opened = undefined;
      await this.host.remove(gitDirOf(this.host, this.root));
    });
  }

  private async unveiledAmong(changes: { path: string; before: Entry | null }[], from: Snapshot, to: Snapshot) {
    const { repository } = await this.open();
    const ignoreFiles = changes.filter(({ path }) => basename(path) === '.gitignore');
    const blobs = await repository.reader.blobs(ignoreFiles.flatMap(({ before }) => before?.object ?? []));
    const replaced = new Map(ignoreFiles.map(({ path, before }) => [path, versionIn(blobs, before)]));
    const added = changes.flatMap(({ path, before }) => (before ? [] : path));
    return unveiled(repository, added, { earlier: from.rules, later: to.rules, replaced });
  }

  private open() {
    this.opened ??= openRepository(this.host, this.root).then(
      (repository) => ({ repository, scanner: new Scanner(repository) }),
      (error: unknown) => {
        this.opened = undefined;
        throw error;
      },
    );
    return this.opened;
  }
}
