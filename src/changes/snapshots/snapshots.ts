import { basename, join, relative, sep } from 'node:path';
import { limits, type Skipped } from '../../contract/index.ts';
import type { Host } from '../../folders/index.ts';
import { createSerial } from '../../store/index.ts';
import type { Transition, Version } from '../content.ts';
import type { Entry } from '../git.ts';
import { gitDirOf, openRepository, type PrivateRepository } from './repository.ts';
import { type LeftOut, Scanner } from './scanner.ts';

export interface Snapshot {
  tree: string;
  leftOut: LeftOut;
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

  async compare(from: Snapshot, to: Snapshot): Promise<Difference> {
    const { repository } = await this.open();
    const { reader, top } = repository;
    const skipped: Skipped[] = [];
    const unheld = new Set([...from.leftOut.keys(), ...to.leftOut.keys()]);
    for (const path of unheld) {
      const [was, is] = [from.leftOut.get(path), to.leftOut.get(path)];
      if (was?.stamp !== is?.stamp) skipped.push({ path: join(top, path), reason: (is ?? was)?.reason ?? '' });
    }
    const listed = from.tree === to.tree ? [] : await reader.differences(from.tree, to.tree);
    const differing = await this.withoutUnveiled(
      listed.filter(({ path }) => !unheld.has(path)),
      top,
      from.at,
    );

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
    const version = (entry: Entry | null): Version =>
      entry && { mode: entry.mode, data: blobs.get(entry.object) as Buffer };
    const transitions = differing.map(({ path, before, after }) => ({
      path: join(top, path),
      before: version(before),
      after: version(after),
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

  discard(): Promise<void> {
    return this.serially(this.root, async () => {
      await this.opened?.then(({ repository }) => repository.independent);
      this.opened = undefined;
      await this.host.remove(gitDirOf(this.host, this.root));
    });
  }

  /** A file that a changed ignore rule has brought into view is not new, and a revert must not delete it. */
  private async withoutUnveiled<T extends { path: string; before: Entry | null }>(
    changes: T[],
    top: string,
    since: number,
  ): Promise<T[]> {
    if (!changes.some(({ path, before }) => before && basename(path) === '.gitignore')) return changes;
    const facts = await Promise.all(
      changes.map(({ path, before }) => (before ? undefined : this.host.stat(join(top, path)))),
    );
    return changes.filter((_, index) => (facts[index]?.ctimeMs ?? since) >= since - CLOCK_SLACK_MS);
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
