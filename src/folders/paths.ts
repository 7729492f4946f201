import { readlink, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, Refusal } from '../contract/index.ts';

const MAX_LINKS = 40;

/** Whether `path` is `directory` or lies below it. Both must be resolved. */
export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export const overlaps = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a);

export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir());

/** Joins without folding `..`, which after a symlink means the parent of its target. */
export const fromDirectory = (directory: string, path: string): string =>
  isAbsolute(path) ? path : directory + sep + path;

/** Where a read or write of `path` would land, through symlinks (dangling ones too) and parts that do not exist yet. */
export async function resolvePath(path: string, links = 0): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real) return real;
  if (links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links`);
  if (dirname(path) === path) return path;
  const parent = await resolvePath(dirname(path), links);
  const joined = join(parent, basename(path));
  const target = await readlink(joined).catch(() => undefined);
  return target === undefined ? joined : resolvePath(fromDirectory(parent, target), links + 1);
}

export const isDirectory = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** The directory that a typed or pasted path names: quoted, with `~`, as a file URL, or with escaped spaces. */
export async function existingDirectory(typed: string): Promise<string> {
  const unquoted = typed.replace(/^(["'])(.*)\1$/, '$2');
  const refuse = (problem: string) => new Refusal('invalid', `path: ${unquoted} ${problem}`, 'path');
  const path = unquoted.startsWith('file:///') ? fileURLToPath(unquoted) : expandHome(unquoted);
  if (!isAbsolute(path)) throw refuse('is not a full path. Start it with / or ~.');
  const real = await realpath(path)
    .catch(() => realpath(path.replace(/\\([ ()&'])/g, '$1')))
    .catch((error: NodeJS.ErrnoException) => {
      throw refuse(error.code === 'ENOENT' ? 'does not exist.' : `cannot be opened: ${messageOf(error)}`);
    });
  if (!(await isDirectory(real))) throw refuse('is a file, not a directory.');
  return real;
}
