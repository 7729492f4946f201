import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Disk, Host } from './host.ts';

/** Runs a git command that only reads. A folder need not be trusted for this, so its config may start no monitor. */
export async function readGit(host: Host, cwd: string, ...args: string[]): Promise<string> {
  const safe = ['-c', 'core.fsmonitor=false', '--no-optional-locks', '--literal-pathspecs'];
  const { code, stdout, stderr } = await host.run('git', [...safe, ...args], { cwd });
  if (code !== 0) throw new Error(stderr.trim());
  return stdout.toString();
}

/** An empty `.git` does not count: Codex's sandbox puts one in each directory that it makes writable. */
export function isRepositoryRoot(directory: string): boolean {
  const marker = join(directory, '.git');
  return existsSync(join(marker, 'HEAD')) || (existsSync(marker) && statSync(marker).isFile());
}

/** `isRepositoryRoot`, on any host. */
export async function isRepositoryOn(host: Disk, directory: string): Promise<boolean> {
  const facts = (name: string) => host.stat(join(directory, name)).catch(() => undefined);
  const [head, marker] = await Promise.all([facts('.git/HEAD'), facts('.git')]);
  return !!head || marker?.kind === 'file';
}
