import { basename, join } from 'node:path';
import { limits, Refusal } from '../../contract/index.ts';
import type { FileFacts } from '../../folders/index.ts';
import { TOO_LARGE } from '../content.ts';
import { GitError, zeroTerminated } from '../git.ts';
import type { PrivateRepository } from './repository.ts';

/** Files that a snapshot does not hold, by path in the repository. `stamp` changes when the file does. */
export type LeftOut = Map<string, { reason: string; stamp: string }>;

/** A file changed this recently could change again without git noticing, if its mtime is put back. */
const YOUNG_MS = 2000;
const MAX_FAILURES = 20;
const STAT_BATCH = 2000;
const PROBE = '.crewdeck-probe';

/** While a sandboxed command runs, these stand in the folder as empty files that keep it from creating real ones. */
const PLACEHOLDERS =
  /^\.(gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc|mcp\.json|vscode|idea|claude|codex|agents)$|(^|\/)\.claude\//;
const isPlaceholder = (path: string, { size, mode }: FileFacts) =>
  size === 0 && !(mode & 0o222) && (PLACEHOLDERS.test(basename(path)) || PLACEHOLDERS.test(path));

/** Brings the warm private index up to date with the disk. One scan runs at a time. */
export class Scanner {
  private tree: string | undefined;
  private young: string[];
  private leftOut: LeftOut = new Map();

  constructor(private readonly repository: PrivateRepository) {
    this.young = repository.unread;
  }

  async scan(): Promise<{ tree: string; leftOut: LeftOut }> {
    const { git } = this.repository;
    const startedAt = Date.now();
    const [stale, fresh] = await Promise.all([git.list(['diff-files', '--name-status', '-z']), this.untracked()]);
    const gone = new Set(stale.filter((_, index) => index % 2 === 1 && stale[index - 1] === 'D'));
    const suspects = [
      ...new Set([...stale.filter((_, index) => index % 2), ...fresh.files, ...this.young, ...this.leftOut.keys()]),
    ];
    if (suspects.length > limits.folderFiles) {
      throw new Refusal('too_large', `it has over ${limits.folderFiles} files that git does not ignore`);
    }
    const facts = await this.statAll(suspects.filter((path) => !gone.has(path)));

    const leftOut: LeftOut = new Map();
    const stampOf = (path: string) => `${facts.get(path)?.size} ${facts.get(path)?.ctimeMs}`;
    const present = new Set<string>();
    for (const [path, file] of facts) {
      const earlier = this.leftOut.get(path);
      if (!file && path.includes('\ufffd')) leftOut.set(path, { reason: 'its name is not UTF-8', stamp: '' });
      if (!file || (file.kind !== 'file' && file.kind !== 'link') || isPlaceholder(path, file)) continue;
      if (earlier?.stamp === stampOf(path)) leftOut.set(path, earlier);
      else if (file.size > limits.changedFileBytes) leftOut.set(path, { reason: TOO_LARGE, stamp: stampOf(path) });
      else present.add(path);
    }
    const isNew = new Set([...fresh.files, ...this.leftOut.keys()]);
    // An entry that is removed first is hashed again whatever its times say.
    const removed = [
      ...fresh.probes,
      ...this.young,
      ...suspects.filter((path) => !present.has(path) && !isNew.has(path)),
    ];

    if (removed.length + present.size > 0) this.tree = undefined;
    await this.remove(removed);
    for (const path of await this.add(present))
      leftOut.set(path, { reason: 'it could not be read', stamp: stampOf(path) });
    this.tree ??= await git.text(['write-tree', '--missing-ok']);
    this.leftOut = leftOut;
    this.young = [...present].filter((path) => {
      const { ctimeMs = 0, mtimeMs = 0 } = facts.get(path) ?? {};
      return ctimeMs > startedAt - YOUNG_MS && Math.floor(mtimeMs / 1000) < Math.floor(ctimeMs / 1000);
    });
    return { tree: this.tree, leftOut };
  }

  /** Git does not look into a submodule or nested repository, unless the index has an entry there; a probe is one. */
  private async untracked(): Promise<{ files: string[]; probes: string[] }> {
    const { git, prefix, excludeArgs } = this.repository;
    const args = ['ls-files', '--others', '-z', ...(await excludeArgs()), '--', prefix || '.'];
    const probes: string[] = [];
    for (;;) {
      const found = await git.list(args);
      const more = found
        .filter((path) => path.endsWith('/') && !probes.includes(path + PROBE))
        .map((path) => path + PROBE);
      if (more.length === 0) return { files: found, probes };
      const empty = await git.text(['hash-object', '--stdin'], { input: '' });
      await git.bytes(['update-index', '-z', '--index-info'], {
        input: zeroTerminated(more.map((path) => `100644 ${empty}\t${path}`)),
      });
      probes.push(...more);
    }
  }

  private async statAll(paths: string[]): Promise<Map<string, FileFacts | undefined>> {
    const { git, top } = this.repository;
    const facts = new Map<string, FileFacts | undefined>();
    for (let start = 0; start < paths.length; start += STAT_BATCH) {
      const batch = paths.slice(start, start + STAT_BATCH);
      const found = await Promise.all(batch.map((path) => git.host.stat(join(top, path))));
      for (const [index, path] of batch.entries()) facts.set(path, found[index]);
    }
    return facts;
  }

  private async remove(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.repository.git.bytes(['update-index', '--force-remove', '-z', '--stdin'], {
      input: zeroTerminated(paths.toReversed()),
    });
  }

  /** Gives the paths that git could not read, twice: a file may also vanish or change size under it. */
  private async add(paths: Set<string>): Promise<string[]> {
    const { git } = this.repository;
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
      failures.push(path);
    }
    await this.remove(unreadable);
    return unreadable;
  }
}
