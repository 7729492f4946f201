import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { AGENT_VARIABLE } from '../contract/index.ts';
import { type ProcessEntry, processTable } from './process-table.ts';

const KILL_ROUNDS = 20;
const GIT_EXIT_MS = 25;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself.
  }
}

/** Ends the frozen git processes among `pids` so that they remove their locks, which would block the user's repository. */
async function dismissGit(pids: Set<number>, table: ProcessEntry[]): Promise<void> {
  const gitsIn = (entries: ProcessEntry[]) => entries.filter(({ pid, isGit }) => isGit && pids.has(pid));
  let gits = gitsIn(table);
  for (const { pid } of gits) for (const name of ['SIGTERM', 'SIGCONT'] as const) signal(pid, name);
  for (let round = 0; gits.length > 0 && round < KILL_ROUNDS; round++) {
    await sleep(GIT_EXIT_MS);
    gits = gitsIn(await processTable());
  }
}

/**
 * A family of processes, known by a tag in their environment and by descent from one that has it. A tag is inherited
 * by daemons and outlives the hub, and unlike a stored pid it cannot come to mean somebody else's process.
 */
export class Processes {
  private constructor(
    private readonly tag: string,
    /** The tags of the live children of this hub, by pid. */
    private readonly spawned: Map<number, string>,
  ) {}

  /** Everything that any hub on this data folder has started. */
  static of(dataDir: string): Processes {
    return new Processes(`${createHash('sha256').update(dataDir).digest('hex').slice(0, 16)}/`, new Map());
  }

  /** A part of this family that can be ended by itself. */
  branch(name = randomBytes(4).toString('hex')): Processes {
    return new Processes(`${this.tag}${name}/`, this.spawned);
  }

  /** Makes a process that another program starts a member. */
  get env(): Record<string, string> {
    return { [AGENT_VARIABLE]: this.tag };
  }

  spawn(
    command: string,
    args: readonly string[],
    options: { cwd?: string; env: Record<string, string | undefined> },
  ): ChildProcessWithoutNullStreams {
    // Unlike Node's own, this starts the `.cmd` shims that npm installs on Windows.
    const child = spawn(command, args, {
      cwd: options.cwd,
      env: { ...options.env, ...this.env },
      // In a group of its own, it does not get the Ctrl-C that is meant for the hub.
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    // Writing to a program that has died; its `exit` says so.
    child.stdin.on('error', () => {});
    const { pid } = child;
    if (pid !== undefined) {
      this.spawned.set(pid, this.tag);
      child.once('exit', () => this.spawned.delete(pid));
    }
    return child;
  }

  /** Kills every member. They are frozen first, so that none can fork a child that would lose its line of descent. */
  async kill(): Promise<void> {
    const found = new Set<number>();
    let table: ProcessEntry[] = [];
    for (let round = 0; round < KILL_ROUNDS; round++) {
      table = await processTable();
      const fresh = this.members(table).filter((pid) => !found.has(pid));
      if (fresh.length === 0) break;
      for (const pid of fresh) {
        found.add(pid);
        if (process.platform !== 'win32') signal(pid, 'SIGSTOP');
      }
    }
    await dismissGit(found, table);
    for (const pid of found) signal(pid, 'SIGKILL');
  }

  private members(table: ProcessEntry[]): number[] {
    const parents = new Map(table.map(({ pid, parent }) => [pid, parent]));
    // A hub that an agent started carries that agent's tag.
    const spared = new Set([process.pid]);
    for (const pid of spared) spared.add(parents.get(pid) ?? pid);
    const members = new Set(
      table
        .filter(({ pid, tag }) => !spared.has(pid) && (this.spawned.get(pid) ?? tag)?.startsWith(this.tag))
        .map(({ pid }) => pid),
    );
    for (const member of members) {
      for (const { pid, parent } of table) if (parent === member) members.add(pid);
    }
    return [...members];
  }
}

/** Completes a sentence that begins with the program's name. */
export const whyUnstarted = (error: NodeJS.ErrnoException) =>
  error.code === 'ENOENT' ? 'was not found' : `cannot be run (${error.message})`;
