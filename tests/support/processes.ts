import { execFileSync, spawnSync } from 'node:child_process';
import { AGENT_VARIABLE } from '../../src/contract/index.ts';
import { Processes } from '../../src/providers/index.ts';
import { processTable } from '../../src/providers/process-table.ts';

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

/** The live processes that a hub on this data folder has started for its agents. */
export async function processesOf({ dataDir }: { dataDir: string }) {
  const family = Processes.of(dataDir).env[AGENT_VARIABLE];
  return (await processTable()).filter(({ tag }) => tag?.startsWith(family)).map(({ pid }) => pid);
}
