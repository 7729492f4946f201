/*
 * Holds one PTY for the hub: typed input on stdin, output on stdout, sizes over IPC. It is a process of its own because
 * node-pty leaves the PTY's descriptor open across exec, so every agent that the hub started later could type into the
 * user's unsandboxed shell.
 */
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from '@lydell/node-pty';

const GRACE_MS = 500;
const FULL_RETRY_MS = 5;

const [cols, rows, program = '', ...args] = process.argv.slice(2);
const pty = spawn(program, args, { name: 'xterm-256color', cols: Number(cols), rows: Number(rows) });

pty.onData((text) => process.stdout.write(text) || pty.pause());
process.stdout.on('drain', () => pty.resume());
pty.onExit(({ exitCode, signal }) => process.stdout.write('', () => process.exit(signal ? 128 + signal : exitCode)));

function hangUp() {
  pty.kill();
  setTimeout(process.exit, GRACE_MS);
}
process.on('SIGTERM', hangUp).on('disconnect', hangUp);

process.on('message', (/** @type {{ cols: number, rows: number }} */ size) => {
  try {
    pty.resize(size.cols, size.rows);
  } catch {
    // The shell has just ended.
  }
});

/**
 * On Unix, node-pty's own write spins while the PTY is full, and so never reads the echo that would make room.
 * @param {Buffer} data
 */
async function type(data) {
  if (process.platform === 'win32') return pty.write(data.toString());
  for (let done = 0; done < data.length; ) {
    try {
      done += writeSync(Reflect.get(pty, 'fd'), data, done);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EAGAIN') return;
      await sleep(FULL_RETRY_MS);
    }
  }
}

for await (const data of process.stdin) await type(data);
