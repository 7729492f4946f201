import { join } from 'node:path';
import { limits, Refusal } from '../../contract/index.ts';
import { type FileFacts, isPlaceholder } from '../../folders/index.ts';
import { batchesOf, TOO_LARGE } from '../content.ts';
import { Git, GitError, IGNORED_ENTRIES, zeroSeparated, zeroTerminated } from '../git.ts';
import { type Permissions, withFacts } from './permissions.ts';
import type { PrivateRepository } from './repository.ts';

/** Files that a snapshot does not hold, by path in the repository. `stamp` changes when the file does. */
export type LeftOut = Map<string, { reason: string; stamp: string }>;

/** What decides, beside the `.gitignore` files, whether a scan sees a file. */
export interface Rules {
  /** The text of the user's `info/exclude`. */
  excludes: string;
  /** The files that the user's repository tracks though it ignores them. They are watched. */
  forced: Set<string>;
}

const UNREADABLE = 'it could not be read';
/** A file changed this recently could change again without git noticing, if its mtime is put back. */
const YOUNG_MS = 2000;
const MAX_FAILURES = 20;
const STAT_BATCH = 2000;
const PROBE = '.crewdeck-probe';

const changedSince = (facts: Map<string, FileFacts | undefined>, time: number) =>
  [...facts].flatMap(([path, file]) => (file && file.ctimeMs > time ? path : []));

/** Brings the warm private index up to date with the disk. One scan runs at a time. */
export class Scanner {
  private tree: string | undefined;
  private young: string[];
  private leftOut: LeftOut = new Map();
  private forced = { indexStamp: '', paths: new Set<string>() };
  /** The forced files that the index may lack, which git therefore does not report. */
  private awaited: string[] = [];
  private permissions: Permissions = new Map();
  /** The files whose permissions could change without git noticing. Before the first scan, none are known at all. */
  private recent: string[] | undefined;

  constructor(private readonly repository: PrivateRepository) {
    this.young = repository.unread;
  }

  async scan(): Promise<{ tree: string; leftOut: LeftOut; rules: Rules; permissions: Permissions }> {
    const { git } = this.repository;
    const startedAt = Date.now();
    const [stale, fresh, rules, unreported] = await Promise.all([
      git.list(['diff-files', '--name-status', '-z']),
      this.untracked(),
      this.rules(),
      this.unreportedPermissions(),
    ]);
    const gone = new Set(stale.filter((_, index) => index % 2 === 1 && stale[index - 1] === 'D'));
    const suspects = [
      ...new Set([
        ...stale.filter((_, index) => index % 2),
        ...fresh.files,
        ...fresh.shut,
        ...this.young,
        ...this.awaited,
        ...this.leftOut.keys(),
      ]),
    ];
    if (suspects.length > limits.folderFiles) {
      throw new Refusal('too_large', `it has over ${limits.folderFiles} files that git does not ignore`);
    }
    const { facts, denied } = await this.statAll(suspects.filter((path) => !gone.has(path)));

    const leftOut: LeftOut = new Map();
    const stampOf = (path: string) => `${facts.get(path)?.size} ${facts.get(path)?.ctimeMs}`;
    for (const path of [...denied, ...fresh.shut]) leftOut.set(path, { reason: UNREADABLE, stamp: stampOf(path) });
    const present = new Set<string>();
    for (const [path, file] of facts) {
      const earlier = this.leftOut.get(path);
      if (!file && path.includes('\ufffd')) leftOut.set(path, { reason: 'its name is not UTF-8', stamp: '' });
      if (!file || (file.kind !== 'file' && file.kind !== 'link') || isPlaceholder(path, file)) continue;
      if (earlier?.stamp === stampOf(path)) leftOut.set(path, earlier);
      else if (file.size > limits.changedFileBytes) leftOut.set(path, { reason: TOO_LARGE, stamp: stampOf(path) });
      else present.add(path);
    }
    const isNew = new Set([
      ...fresh.files,
      ...fresh.shut,
      ...this.leftOut.keys(),
      ...this.awaited.filter((path) => !gone.has(path)),
    ]);
    // An entry that is removed first is hashed again whatever its times say.
    const removed = [
      ...fresh.probes,
      ...this.young,
      ...suspects.filter((path) => !present.has(path) && !isNew.has(path)),
    ];

    if (removed.length + present.size > 0) this.tree = undefined;
    await this.remove(removed);
    for (const path of await this.add(present)) leftOut.set(path, { reason: UNREADABLE, stamp: stampOf(path) });
    this.tree ??= await git.text(['write-tree', '--missing-ok']);
    this.leftOut = leftOut;
    this.awaited = suspects.filter((path) => rules.forced.has(path) && !present.has(path));
    this.young = [...present].filter((path) => {
      const { ctimeMs = 0, mtimeMs = 0 } = facts.get(path) ?? {};
      return ctimeMs > startedAt - YOUNG_MS && Math.floor(mtimeMs / 1000) < Math.floor(ctimeMs / 1000);
    });
    const removedFacts = [...gone].map((path): [string, undefined] => [path, undefined]);
    this.permissions = withFacts(unreported.permissions, [...facts, ...removedFacts]);
    this.recent = [...new Set([...unreported.recent, ...changedSince(facts, startedAt - YOUNG_MS)])];
    return { tree: this.tree, leftOut, rules, permissions: this.permissions };
  }

  /** Reads the permissions that git's report of changed files does not lead to. */
  private async unreportedPermissions(): Promise<{ permissions: Permissions; recent: string[] }> {
    const since = Date.now() - YOUNG_MS;
    const paths = this.recent ?? (await this.repository.git.list(['ls-files', '-z']));
    let permissions = this.permissions;
    const recent: string[] = [];
    for (const batch of batchesOf(paths, STAT_BATCH)) {
      const { facts } = await this.statAll(batch);
      permissions = withFacts(permissions, facts);
      recent.push(...changedSince(facts, since));
    }
    return { permissions, recent };
  }

  private async rules(): Promise<Rules> {
    const { git, origin, prefix } = this.repository;
    if (!origin) return { excludes: '', forced: this.forced.paths };
    const [excludes, index] = await Promise.all([git.host.read(origin.excludes), git.host.stat(origin.index)]);
    const indexStamp = `${index?.size} ${index?.ctimeMs}`;
    if (indexStamp !== this.forced.indexStamp) {
      // The user's repository may be gone, and then forces nothing.
      const { stdout } = await new Git(git.host, origin.top).run([...IGNORED_ENTRIES, '--', prefix || '.']);
      const paths = zeroSeparated(stdout.toString());
      this.awaited = [...this.awaited, ...paths.filter((path) => !this.forced.paths.has(path))];
      this.forced = { indexStamp, paths: new Set(paths) };
    }
    return { excludes: excludes?.data.toString() ?? '', forced: this.forced.paths };
  }

  /** Git does not look into a submodule or nested repository, unless the index has an entry there; a probe is one. `shut` are the directories that it could not open. */
  private async untracked(): Promise<{ files: string[]; probes: string[]; shut: string[] }> {
    const { git, prefix, excludeArgs } = this.repository;
    const args = ['ls-files', '--others', '-z', ...(await excludeArgs()), '--', prefix || '.'];
    const probes: string[] = [];
    for (;;) {
      const { code, stdout, stderr } = await git.run(args);
      if (code !== 0) throw new GitError(`git ls-files: ${stderr.trim()}`);
      const found = zeroSeparated(stdout.toString());
      const shut = [...stderr.matchAll(/could not open directory '(.*)\/': Permission/g)].map(([, path = '']) => path);
      const more = found
        .filter((path) => path.endsWith('/') && !probes.includes(path + PROBE))
        .map((path) => path + PROBE);
      if (more.length === 0) return { files: found, probes, shut };
      const empty = await git.text(['hash-object', '--stdin'], { input: '' });
      await git.bytes(['update-index', '-z', '--index-info'], {
        input: zeroTerminated(more.map((path) => `100644 ${empty}\t${path}`)),
      });
      probes.push(...more);
    }
  }

  private async statAll(paths: string[]) {
    const { git, top } = this.repository;
    const facts = new Map<string, FileFacts | undefined>();
    const denied: string[] = [];
    for (const batch of batchesOf(paths, STAT_BATCH)) {
      const found = await git.host.statEach(batch.map((path) => join(top, path)));
      for (const [index, path] of batch.entries()) {
        const file = found[index];
        if (file === 'denied') denied.push(path);
        facts.set(path, file === 'denied' ? undefined : file);
      }
    }
    return { facts, denied };
  }

  private async remove(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.repository.git.bytes(['update-index', '--force-remove', '-z', '--stdin'], {
      input: zeroTerminated(paths.toReversed()),
    });
  }

  /** Gives the paths that git could not read, twice: a file may also vanish or change size under it. */
  private async add(paths: Set<string>): Promise<string[]> {
    const { git, top } = this.repository;
    const failures: string[] = [];
    const unreadable: string[] = [];
    while (paths.size > 0) {
      const input = zeroTerminated([...paths]);
      const { code, stderr } = await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
        input,
      });
      if (code === 0) break;
      const path = /Unable to process path (.*)\n$/s.exec(stderr)?.[1];
      if (!path || !paths.has(path) || failures.length >= MAX_FAILURES)
        throw new GitError(`git update-index: ${stderr.trim()}`);
      if (failures.includes(path) && paths.delete(path)) unreadable.push(path);
      // Git stops at the first such file, and they seldom come alone.
      for (const other of failures.length === 0 ? [...paths] : [])
        await git.host.read(join(top, other)).catch(() => paths.delete(other) && unreadable.push(other));
      failures.push(path);
    }
    await this.remove(unreadable);
    return unreadable;
  }
}
