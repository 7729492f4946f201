import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { systemClock, within } from '../store/index.ts';
import type { ShellOptions } from './host.ts';

/** A sandbox that is given this long removes the placeholders that it has put in the folder. */
const GRACE_MS = 500;

/**
 * Runs its arguments, and ends its process group when standard input closes. The hub holds the other end, so that
 * happens also when the hub is killed.
 */
export const LIFELINE = `exec 3<&0 </dev/null; (trap '' TERM; read _ <&3; kill -TERM 0; sleep ${GRACE_MS / 1000}; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`;

export async function runShell(
  command: string,
  { cwd, launcher, env, signal, onOutput }: ShellOptions,
): Promise<number | null> {
  if (signal.aborted) return null;
  const windows = process.platform === 'win32';
  const child = windows
    ? spawn(command, { cwd, env, shell: true, windowsHide: true })
    : spawn('bash', ['--norc', '-c', LIFELINE, 'bash', ...launcher, 'bash', '-c', command], {
        cwd,
        env,
        detached: true,
      });
  if (windows) child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput);
  const exited = once(child, 'exit');
  const closed = once(child, 'close').catch(() => {});

  function signalGroup(name: NodeJS.Signals): void {
    try {
      if (windows) spawn('taskkill', ['/pid', String(child.pid), '/t', '/f']).on('error', () => {});
      else if (child.pid) process.kill(-child.pid, name);
    } catch {
      // The group is empty.
    }
  }
  async function kill(): Promise<void> {
    signalGroup('SIGTERM');
    if (
      !(await within(
        systemClock,
        GRACE_MS,
        exited.catch(() => true),
      ))
    )
      signalGroup('SIGKILL');
  }

  signal.addEventListener('abort', kill);
  const [code] = await exited.finally(() => signal.removeEventListener('abort', kill));
  if (!windows) signalGroup('SIGKILL');
  // A daemon that has left the group may hold the pipes for ever.
  await within(systemClock, GRACE_MS, closed);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  return signal.aborted ? null : code;
}
