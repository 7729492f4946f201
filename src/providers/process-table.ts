import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { AGENT_VARIABLE } from '../contract/index.ts';

export interface ProcessEntry {
  pid: number;
  parent: number;
  tag: string | undefined;
  isGit: boolean;
}

const TAG = new RegExp(`(?:^|[\\0 ])${AGENT_VARIABLE}=([^\\0 ]+)`);

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    // It has ended, or is another user's.
    return '';
  }
}

function fromProc(): ProcessEntry[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    const stat = readOrEmpty(`/proc/${name}/stat`);
    const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!parent || state === 'Z') return [];
    const tag = TAG.exec(readOrEmpty(`/proc/${name}/environ`))?.[1];
    return { pid: Number(name), parent: Number(parent), tag, isGit: stat.startsWith(`${name} (git) `) };
  });
}

async function fromListing(command: string, args: string[]): Promise<ProcessEntry[]> {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 256 * 1024 * 1024, windowsHide: true });
  return [...stdout.matchAll(/^\s*(\d+)\s+(\d+)(.*)$/gm)].map(([, pid, parent, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    tag: TAG.exec(rest ?? '')?.[1],
    isGit: /^ (\S*\/)?git /.test(rest ?? ''),
  }));
}

/** Every live process. Windows does not show environments, so there no entry has a tag. */
export async function processTable(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return fromProc();
  if (process.platform !== 'win32') return fromListing('ps', ['-axEww', '-o', 'pid=,ppid=,command=']);
  const script =
    'Get-CimInstance Win32_Process | Sort-Object CreationDate | Format-Table -HideTableHeaders ProcessId,ParentProcessId';
  const oldestFirst = await fromListing('powershell.exe', ['-NoProfile', '-Command', script]);
  // An orphan keeps its parent's id there, which a younger process may have got since.
  const older = new Set<number>();
  return oldestFirst.map((entry) => {
    const parent = older.has(entry.parent) ? entry.parent : 0;
    older.add(entry.pid);
    return { ...entry, parent };
  });
}
