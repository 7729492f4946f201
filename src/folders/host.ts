import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import type { Check } from '../contract/index.ts';

export interface FileFacts {
  kind: 'file' | 'link' | 'directory' | 'other';
  /** As `lstat` gives it, with the type bits. */
  mode: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

export interface DirectoryEntry {
  name: string;
  kind: FileFacts['kind'];
}

/** A file, or a symlink, whose data is its target. */
export interface Content {
  mode: number;
  data: Buffer;
}

export interface Ran {
  /** Null: it was killed. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface RunOptions {
  cwd: string;
  /** On top of the user's environment. */
  env?: Record<string, string>;
  input?: string | Buffer;
}

export interface ShellOptions {
  cwd: string;
  /** From `Sandbox.around`. */
  launcher: string[];
  env?: Record<string, string>;
  /** Kills it. */
  signal: AbortSignal;
  /** Standard output and error, as they come. */
  onOutput(text: string): void;
}

export interface Access {
  /** The first is the working directory, whose git hooks and agent settings stay read-only. */
  writable: string[];
  readable?: string[];
  /** Files that it must not read. */
  closed?: string[];
  /** The working directory is a throw-away copy, so it needs no guard on its hooks and settings, whose placeholders tools trip over. */
  scratch?: boolean;
}

export interface Sandbox {
  /** Tries it afresh. */
  check(): Promise<Omit<Check, 'subject' | 'topic'>>;
  /** Gives `work` the words to put before a command so that it can write only to `writable`, and of the data folder read only
   * what is named; none where there is no sandbox. */
  around<T>(access: Access, work: (launcher: string[]) => Promise<T>): Promise<T>;
}

/** Where a folder lives: its files, and programs that run beside them. Paths are absolute, and no call follows a final symlink. */
export interface Host {
  /** Its SSH connection; null for the hub's own machine. The same path on two hosts is two files. */
  connectionId: string | null;
  home: string;
  /** A directory there that is Crewdeck's own. */
  privateDir: string;
  sandbox: Sandbox;
  stat(path: string): Promise<FileFacts | undefined>;
  /** As `stat`, for thousands of paths. */
  statEach(paths: string[]): Promise<(FileFacts | undefined | 'denied')[]>;
  /** `facts`, where they have just been asked for, may save a round trip. */
  read(path: string, facts?: FileFacts): Promise<Content | null>;
  /** In no order. It does follow a symlink to a directory, and rejects if there is none. */
  list(directory: string): Promise<DirectoryEntry[]>;
  /** All at once, making the directories above. `amongMany`: others are under way, so its cost counts for more than its delay. */
  write(path: string, content: Content, amongMany?: boolean): Promise<void>;
  /** A file or a whole tree; fine if it is absent. */
  remove(path: string): Promise<void>;
  /** Only if it is empty. Says whether it did. */
  removeDirectory(path: string): Promise<boolean>;
  /** Keeps the modification time. */
  copy(from: string, to: string): Promise<void>;
  /** Where a write to `path` would land. */
  resolve(path: string): Promise<string>;
  /** Whether names in this directory match whatever their letter case. */
  ignoresCase(directory: string): Promise<boolean>;
  /** Rejects only if the program cannot be started, or the host is lost. */
  run(program: string, args: string[], options: RunOptions): Promise<Ran>;
  /** Runs a command line without the model keys, and leaves none of its process group behind. Gives the exit code, or null if it was killed. */
  shell(command: string, options: ShellOptions): Promise<number | null>;
  /** Calls `onChange` once an entry of the directory may have changed, unless the result is called first. Then watch anew. */
  watch(directory: string, onChange: () => void): () => void;
}

/** What it takes to look at a host's paths. */
export type Disk = Pick<Host, 'home' | 'privateDir' | 'stat' | 'list' | 'resolve'>;

const TYPE_BITS = 0o170000;
const LINK = 0o120000;

export function kindOf(entry: Record<'isFile' | 'isSymbolicLink' | 'isDirectory', () => boolean>): FileFacts['kind'] {
  return entry.isFile() ? 'file' : entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'directory' : 'other';
}

export const isLink = (mode: number): boolean => (mode & TYPE_BITS) === LINK;

/** One name per file, so that what a crash leaves is replaced by the write that is done again. */
export function draftOf(path: string): string {
  const name = basename(path);
  // A long name leaves no room for the ending, and its start may be another's too.
  const own = name.length > 50 ? createHash('sha256').update(name).digest('hex') : name;
  return join(dirname(path), `.${own}.crewdeck-draft`);
}

/** The path with the letter case of its last name swapped. */
export const otherCase = (path: string): string =>
  join(
    dirname(path),
    basename(path).replace(/[a-z]/gi, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase())),
  );
