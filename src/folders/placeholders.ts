import { lstat, readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { reportFault } from '../store/index.ts';
import type { FileFacts } from './host.ts';

const DYING_MS = 2000;

/** While a sandboxed command runs, these stand in the folder as empty files that keep it from creating real ones. */
const PLACEHOLDERS =
  /^\.(gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc|mcp\.json|vscode|idea|claude|codex|agents)$|(^|\/)\.(claude|git)\//;

/** `path` is relative to the folder. */
export const isPlaceholder = (path: string, { size, mode }: Pick<FileFacts, 'size' | 'mode'>): boolean =>
  size === 0 && !(mode & 0o222) && (PLACEHOLDERS.test(basename(path)) || PLACEHOLDERS.test(path));

async function placeholdersIn(root: string, directory: string): Promise<string[]> {
  const names = await readdir(join(root, directory)).catch(() => []);
  const found = names
    .map((name) => directory + name)
    .filter((path) => PLACEHOLDERS.test(path))
    .map(async (path) => {
      const stats = await lstat(join(root, path)).catch(() => undefined);
      return stats?.isFile() && isPlaceholder(path, stats) ? [join(root, path)] : [];
    });
  return (await Promise.all(found)).flat();
}

/** Of every process that this user may look at. */
async function mountPoints(): Promise<Set<string>> {
  const points = new Set<string>();
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const mounts = await readFile(`/proc/${pid}/mountinfo`, 'utf8').catch(() => '');
    for (const [, point = ''] of mounts.matchAll(/^(?:\S+ ){4}(\S+)/gm))
      points.add(point.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8))));
  }
  return points;
}

/**
 * Removes what a sandbox that was killed has left in a local folder: `.git/config.lock`, for one, blocks `git config`.
 * One that a running sandbox has mounted over stays, as removing it would lift that guard. Only Linux has any.
 */
export async function sweepPlaceholders(root: string, looksAgain = true): Promise<void> {
  if (process.platform !== 'linux') return;
  const found = (await Promise.all(['', '.claude/', '.git/'].map((name) => placeholdersIn(root, name)))).flat();
  if (found.length === 0) return;
  const inUse = await mountPoints();
  // A sandbox that has just been killed keeps its mounts for a moment.
  if (looksAgain && found.some((path) => inUse.has(path)))
    setTimeout(() => sweepPlaceholders(root, false).catch(reportFault), DYING_MS).unref();
  await Promise.all(found.filter((path) => !inUse.has(path)).map((path) => rm(path, { force: true })));
}
