import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { Git, planWrites, type Snapshot, Snapshots, type Transition } from '../../changes/index.ts';
import { newId } from '../../store/index.ts';
import { type Base, encodeChanges, isCarried } from '../protocol.ts';
import type { Site } from './site.ts';

const TIP = 'refs/heads/base';
const FILE = 0o100644;
const NAMED_SKIPS = 100;
/** The hub sends no large files' contents, and there is no remote to ask. */
const NO_LFS = { GIT_LFS_SKIP_SMUDGE: '1' };

const cacheOf = ({ dataDir }: Site, { folderId }: Base) => join(dataDir, 'repositories', `${folderId}.git`);
const init = (git: Git, { commit }: Base, ...args: string[]) =>
  git.bytes(['init', '--quiet', '--template=', `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`, ...args]);

/** A card's own folder on a runner. It borrows its objects from the runner's cache of the repository. */
export class Checkout {
  private readonly pack: string;
  private readonly given: Transition[] = [];
  private top: string | undefined;
  private snapshots: Snapshots | undefined;
  private last: Snapshot | undefined;
  private begunAt = 0;
  private unsent: ReturnType<typeof encodeChanges> = [];
  private skipped: { path: string; reason: string }[] = [];

  constructor(private readonly site: Site) {
    this.pack = join(site.host.privateDir, 'run', newId('pack'));
  }

  async cached(base: Base): Promise<string | null> {
    const { host, dataDir } = this.site;
    const git = new Git(host, dataDir, { GIT_DIR: cacheOf(this.site, base) });
    return (await git.ask('rev-parse', '--verify', '--quiet', `${TIP}^{commit}`)) ?? null;
  }

  async addToPack(piece: Buffer): Promise<void> {
    await mkdir(dirname(this.pack), { recursive: true });
    await appendFile(this.pack, piece);
  }

  addChanges(changes: Transition[]): void {
    for (const change of changes) this.given.push(change);
  }

  async make(base: Base & { cardId: string; shallow: string | null }): Promise<{ root: string; unfit: string[] }> {
    const { host, dataDir } = this.site;
    const cache = cacheOf(this.site, base);
    const put = (path: string, text: string) => host.write(path, { mode: FILE, data: Buffer.from(text) });
    await this.site.serially(cache, () => this.fill(cache, base));

    // Agent programs find a saved conversation by its folder, so a card always has the same one.
    const top = join(dataDir, 'cards', base.cardId);
    this.top = top;
    await host.remove(top);
    await put(join(top, '.git/objects/info/alternates'), `${join(cache, 'objects')}\n`);
    const git = new Git(host, top, NO_LFS, ['core.hooksPath=/dev/null']);
    await init(git, base);
    if (base.shallow) await put(join(top, '.git/shallow'), base.shallow);
    await git.bytes(['checkout', '--quiet', '--no-recurse-submodules', '-b', 'card', base.commit]);

    const root = join(top, base.prefix);
    await mkdir(root, { recursive: true });
    const wanted = this.given.splice(0).map((change) => ({ ...change, path: join(root, change.path) }));
    const { writes, conflicts } = await planWrites(host, root, wanted);
    const unfit = new Set(conflicts.map(({ path }) => path));
    const fitting = writes.filter(({ path }) => !unfit.has(relative(root, path)));
    for (const { path, after } of fitting) if (!after) await host.remove(path);
    for (const { path, after } of fitting) {
      if (!after) continue;
      // An earlier runner may have sent a symlink for this to go through.
      if ((await host.resolve(dirname(path))) !== dirname(path)) unfit.add(relative(root, path));
      else await host.remove(path).then(() => host.write(path, after));
    }
    this.snapshots = new Snapshots(host, root);
    return { root, unfit: [...unfit] };
  }

  async begin(): Promise<void> {
    this.begunAt = Date.now();
    this.last = await this.snapshots?.take();
  }

  /** The next batch of what has changed since the last time. */
  async collect() {
    const { snapshots, last } = this;
    if (!snapshots || !last) throw new Error('The checkout has not begun.');
    if (this.unsent.length === 0) {
      this.last = await snapshots.take();
      const { transitions, skipped } = await snapshots.compare(last, this.last, this.begunAt);
      const within = <One extends { path: string }>(one: One) => ({ ...one, path: relative(snapshots.root, one.path) });
      const changes = transitions.map(within);
      const odd = changes.flatMap(({ path }) =>
        isCarried(path) ? [] : { path, reason: 'not every disk takes its name' },
      );
      this.unsent = encodeChanges(changes.filter(({ path }) => isCarried(path)));
      this.skipped = [...skipped.map(within), ...odd].slice(0, NAMED_SKIPS);
    }
    const changes = this.unsent.shift() ?? [];
    return { changes, skipped: this.skipped, more: this.unsent.length > 0 };
  }

  async discard(): Promise<void> {
    const { host } = this.site;
    await this.snapshots?.discard();
    await Promise.all([this.pack, this.top].map((path) => path && host.remove(path)));
  }

  private async fill(cache: string, base: Base & { shallow: string | null }): Promise<void> {
    const { host, dataDir } = this.site;
    if (!(await host.stat(this.pack))) return;
    const git = new Git(host, dataDir, { GIT_DIR: cache }, ['gc.autoDetach=false']);
    // Only this runner writes here, so a lock was left by a crash.
    await host.remove(join(cache, `${TIP}.lock`));
    if (!(await host.stat(join(cache, 'HEAD'))))
      await mkdir(cache, { recursive: true }).then(() => init(git, base, '--bare'));
    const shallow = join(cache, 'shallow');
    await (base.shallow ? host.write(shallow, { mode: FILE, data: Buffer.from(base.shallow) }) : host.remove(shallow));
    const fromFile = ['-c', 'exec git index-pack --stdin < "$0"', this.pack];
    const { code, stderr } = await host.run('sh', fromFile, { cwd: dataDir, env: { GIT_DIR: cache } });
    if (code !== 0) throw new Error(`git index-pack: ${stderr.trim()}`);
    await git.bytes(['update-ref', TIP, base.commit]);
    await git.run(['gc', '--auto', '--quiet']);
  }
}
