import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { TerminalSize } from '../../contract/index.ts';
import type { Processes } from '../../providers/index.ts';
import { systemClock, within } from '../../store/index.ts';

/** Longer than the keeper gives a shell to save its history. */
const HANG_UP_MS = 1000;

/** A shell on a PTY. */
export interface Shell {
  input: Writable;
  output: Readable;
  resize(size: TerminalSize): void;
  /** Settles once nothing of it is left, with its exit code if it gave one. */
  ended: Promise<number | null>;
  hangUp(): Promise<unknown>;
}

function commandOf(env: Record<string, string>): string[] {
  if (process.platform === 'win32') return ['powershell.exe'];
  // As each system's own terminal starts it.
  return [env.SHELL || '/bin/sh', ...(process.platform === 'darwin' ? ['-l'] : [])];
}

export async function localShell(
  cwd: string,
  { cols, rows }: TerminalSize,
  env: Record<string, string>,
  family: Processes,
): Promise<Shell> {
  const keeper = fileURLToPath(new URL('./keeper.js', import.meta.url));
  const child = spawn(process.execPath, [keeper, String(cols), String(rows), ...commandOf(env)], {
    cwd,
    env: { ...env, ...family.env, COLORTERM: 'truecolor' },
    stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  await once(child, 'spawn');
  const [input, output] = [child.stdin as Writable, child.stdout as Readable];
  // Typing into a shell that has ended; `ended` says so.
  input.on('error', () => {});
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
  const ended = exited.finally(() => family.kill());
  return {
    input,
    output,
    ended,
    resize: (size) => void child.send(size, () => {}),
    async hangUp() {
      child.kill();
      await within(systemClock, HANG_UP_MS, exited);
      child.kill('SIGKILL');
      return ended;
    },
  };
}
