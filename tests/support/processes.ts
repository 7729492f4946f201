import { execFileSync, spawnSync } from 'node:child_process';

/** A process that has ended but has not been reaped counts as gone. */
export function isAlive(pid: number) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch {
    return false;
  }
}

export const isOwnChild = (pid: number) =>
  Number(spawnSync('ps', ['-o', 'ppid=', '-p', String(pid)], { encoding: 'utf8' }).stdout) === process.pid;
