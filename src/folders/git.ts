import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Runs a git command that only reads. A folder need not be trusted for this, so its config may start no monitor. */
export async function readGit(cwd: string, ...args: string[]): Promise<string> {
  const safe = ['-c', 'core.fsmonitor=false', '--no-optional-locks', '--literal-pathspecs'];
  const { stdout } = await promisify(execFile)('git', [...safe, ...args], { cwd, maxBuffer: 256 * 1024 * 1024 });
  return stdout;
}

/** An empty `.git` does not count: Codex's sandbox puts one in each directory that it makes writable. */
export function isRepositoryRoot(directory: string): boolean {
  const marker = join(directory, '.git');
  return existsSync(join(marker, 'HEAD')) || (existsSync(marker) && statSync(marker).isFile());
}
