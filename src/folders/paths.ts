import { readlink, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, Refusal } from '../contract/index.ts';
import type { FileFacts, Host } from './host.ts';

const MAX_LINKS = 40;
/** Each gives undefined where the disk has no answer. */
const LOCAL_LINKS = {
  realpath: (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined),
  readlink: (path: string): Promise<string | undefined> => readlink(path).catch(() => undefined),
};

/** Whether `path` is `directory` or lies below it. Both must be resolved. */
export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export const overlaps = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a);

export const expandHome = (path: string, home = homedir()): string => path.replace(/^~(?=$|[\\/])/, () => home);

/** Joins without folding `..`, which after a symlink means the parent of its target. */
export const fromDirectory = (directory: string, path: string): string =>
  isAbsolute(path) ? path : directory + sep + path;

/** Where a read or write of `path` would land, through symlinks (dangling ones too) and parts that do not exist yet. */
export async function resolvePath(path: string, disk = LOCAL_LINKS, links = 0): Promise<string> {
  const real = await disk.realpath(path);
  if (real) return real;
  if (links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links`);
  if (dirname(path) === path) return path;
  const parent = await resolvePath(dirname(path), disk, links);
  const joined = join(parent, basename(path));
  const target = await disk.readlink(joined);
  return target === undefined ? joined : resolvePath(fromDirectory(parent, target), disk, links + 1);
}

/** What a path leads to, through symlinks. */
export async function kindAt(host: Host, path: string): Promise<FileFacts['kind'] | undefined> {
  const kind = (await host.stat(path))?.kind;
  return kind === 'link' ? (await host.stat(await host.resolve(path)))?.kind : kind;
}

/** False also where the host cannot say. */
export const isDirectory = (host: Host, path: string): Promise<boolean> =>
  kindAt(host, path).then(
    (kind) => kind === 'directory',
    () => false,
  );

function pathOfUrl(url: string): string | undefined {
  try {
    return fileURLToPath(url);
  } catch {
    return undefined;
  }
}

/** The directory that a typed or pasted path names: quoted, with `~`, as a file URL, or with escaped spaces. */
export async function existingDirectory(host: Host, typed: string): Promise<string> {
  const unquoted = typed.replace(/^(["'])(.*)\1$/, '$2');
  const refuse = (problem: string) => new Refusal('invalid', `path: ${unquoted} ${problem}`, 'path');
  const path = unquoted.startsWith('file:///') ? pathOfUrl(unquoted) : expandHome(unquoted, host.home);
  if (path === undefined) throw refuse('is not a valid file URL.');
  if (!isAbsolute(path)) throw refuse('is not a full path. Start it with / or ~.');
  for (const spelling of new Set([path, path.replace(/\\([ ()&'])/g, '$1')])) {
    const kind = await kindAt(host, spelling).catch((error: unknown) => {
      throw error instanceof Refusal ? error : refuse(`cannot be opened: ${messageOf(error)}`);
    });
    if (kind === 'directory') return host.resolve(spelling);
    if (kind) throw refuse('is a file, not a directory.');
  }
  throw refuse('does not exist.');
}
