import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from './measure.ts';

/** How to start a tool on a port, and a path that answers 200 once it is ready. */
export interface Server {
  command(port: number): { program: string; args: string[]; env: Record<string, string> };
  readyPath: string;
}

const START_MS = 60_000;

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as { port: number };
  await once(probe.close(), 'close');
  return port;
}

const answers = (url: string) =>
  new Promise((resolve) => {
    const request = get(url, { agent: false, timeout: 250 }, (response) =>
      resolve(response.resume().statusCode === 200),
    );
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });

/** Starts a tool and times it to its first HTTP 200, the same way for every tool. */
export async function launch({ command, readyPath }: Server, cwd: string) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { program, args, env } = command(port);
  const began = now();
  const child = spawn(program, args, { env, cwd, stdio: 'ignore' });
  const exited = once(child, 'exit');
  while (!(await answers(url + readyPath))) {
    if (child.exitCode !== null || now() - began > START_MS) {
      child.kill();
      throw new Error(`${program} ${args.join(' ')} did not start`);
    }
    await sleep(2);
  }
  return {
    url,
    pid: child.pid,
    startMs: now() - began,
    async stop() {
      child.kill();
      await exited;
    },
  };
}
