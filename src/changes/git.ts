import { join, posix } from 'node:path';
import { Refusal } from '../contract/index.ts';
import type { Host } from '../folders/index.ts';
import { newId } from '../store/index.ts';

interface Options {
  input?: string | Buffer;
  env?: Record<string, string>;
}

const CONVERTING_ATTRIBUTES = ['filter', 'ident', 'working-tree-encoding'];
/** Lists the entries of an index that an ignore rule matches. */
export const IGNORED_ENTRIES = ['ls-files', '--cached', '--ignored', '--exclude-standard', '-z'];

export class GitError extends Error {}

export class NoGit extends Refusal {
  constructor(readonly remote: boolean) {
    super(
      'conflict',
      remote ? "git is not installed on the folder's host." : 'git is not installed. See `crewdeck doctor`.',
    );
  }
}

const gone = (directory: string) => new Refusal('conflict', `${directory} is gone.`);

/** A folder that is gone would pass for one that is empty, and in no repository. */
export async function assertThere(host: Host, root: string): Promise<void> {
  if (!(await host.stat(root))) throw gone(root);
}

export const zeroSeparated = (output: string): string[] => output.split('\0').slice(0, -1);
export const zeroTerminated = (lines: string[]): string => lines.map((line) => `${line}\0`).join('');

/** Whether `names` has this name or a directory above it. */
export const isAmong = (names: Set<string>, name: string): boolean =>
  name !== '.' && (names.has(name) || isAmong(names, posix.dirname(name)));

/** The git program, in one directory of a host. */
export class Git {
  constructor(
    readonly host: Host,
    readonly cwd: string,
    private readonly env: Record<string, string> = {},
    private readonly config: string[] = [],
  ) {}

  with(env: Record<string, string>): Git {
    return new Git(this.host, this.cwd, { ...this.env, ...env }, this.config);
  }

  async run(args: string[], { input, env }: Options = {}) {
    // A folder need not be trusted for Crewdeck to read it, so its config may start no monitor.
    const config = ['core.fsmonitor=false', ...this.config].flatMap((setting) => ['-c', setting]);
    const fixed = { GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
    const options = { cwd: this.cwd, input, env: { ...fixed, ...this.env, ...env } };
    return this.host.run('git', [...config, ...args], options).catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
      const isThere = await this.host.stat(this.cwd);
      throw isThere ? new NoGit(!!this.host.connectionId) : gone(this.cwd);
    });
  }

  async bytes(args: string[], options?: Options): Promise<Buffer> {
    const { code, stdout, stderr } = await this.run(args, options);
    if (code !== 0) throw new GitError(`git ${args[0]}: ${stderr.trim() || `exit code ${code}`}`);
    return stdout;
  }

  async text(args: string[], options?: Options): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** The answer to a question that may have none. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.run(args);
    return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  async list(args: string[], options?: Options): Promise<string[]> {
    return zeroSeparated((await this.bytes(args, options)).toString());
  }

  /** Those of `names` that an ignore rule matches. Unlike `git check-ignore`, it takes a path behind a symlink too. */
  async ignoredAmong(names: string[], ...moreRules: string[]): Promise<string[]> {
    const index = join(this.host.privateDir, newId('index'));
    const git = new Git(this.host, this.cwd, { ...this.env, GIT_INDEX_FILE: index }, [
      'core.splitIndex=false',
      'core.hooksPath=/dev/null',
    ]);
    const empty = await git.text(['hash-object', '--stdin'], { input: '' });
    const ignored: string[] = [];
    // An index cannot have a name both as a file and as a directory.
    for (let left = names; left.length > 0; ) {
      try {
        const input = zeroTerminated(left.map((name) => `100644 ${empty}\t${name}`));
        await git.bytes(['update-index', '-z', '--index-info'], { input });
        const taken = new Set(await git.list(['ls-files', '-z']));
        for (const name of await git.list([...IGNORED_ENTRIES, ...moreRules])) ignored.push(name);
        left = taken.size > 0 ? left.filter((name) => !taken.has(name)) : [];
      } finally {
        await this.host.remove(index);
      }
    }
    return ignored;
  }

  /** Those of `names` whose content git changes as it stores it, line endings aside. */
  async converted(names: string[]): Promise<Set<string>> {
    const fields = await this.list(['check-attr', '--stdin', '-z', ...CONVERTING_ATTRIBUTES], {
      input: zeroTerminated(names),
    });
    return new Set(
      fields.filter((_, index) => index % 3 === 0 && !['unspecified', 'unset'].includes(fields[index + 2] ?? '')),
    );
  }

  /** The sizes of objects; NaN for one that is missing. */
  async sizes(objects: string[]): Promise<number[]> {
    if (objects.length === 0) return [];
    const lines = await this.text(['cat-file', '--buffer', '--batch-check=%(objectsize)'], {
      input: `${objects.join('\n')}\n`,
    });
    return lines.split('\n').map(Number);
  }

  async blobs(objects: string[]): Promise<Map<string, Buffer>> {
    const wanted = [...new Set(objects)];
    const blobs = new Map<string, Buffer>();
    if (wanted.length === 0) return blobs;
    const output = await this.bytes(['cat-file', '--buffer', '--batch=%(objectsize)'], {
      input: `${wanted.join('\n')}\n`,
    });
    let at = 0;
    for (const object of wanted) {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start));
      if (Number.isNaN(size)) throw new GitError(`git no longer has the object ${object}`);
      blobs.set(object, output.subarray(start, start + size));
      at = start + size + 1;
    }
    return blobs;
  }

  /** The files that differ between two trees. */
  async differences(from: string, to: string): Promise<{ path: string; before: Entry | null; after: Entry | null }[]> {
    const fields = await this.list(['diff-tree', '-r', '-z', '--no-renames', from, to]);
    const entry = (mode = '', object = '') => (Number(mode) ? { mode: Number.parseInt(mode, 8), object } : null);
    return fields.flatMap((line, index) => {
      if (index % 2) return [];
      const [oldMode, newMode, oldObject, newObject] = line.slice(1).split(' ');
      return { path: fields[index + 1] ?? '', before: entry(oldMode, oldObject), after: entry(newMode, newObject) };
    });
  }
}

export interface Entry {
  mode: number;
  object: string;
}
