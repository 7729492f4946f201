import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { checkout, type World } from './world.ts';

export const entry = join(checkout, 'dist/crewdeck.js');

/** Runs the built hub as a process of its own. */
export async function serve(
  { dataDir, env, home }: World,
  port = 0,
  [program, ...first] = [process.execPath, entry],
  flags: string[] = [],
  /** Where this process sees the data folder. */
  seenAt = dataDir,
) {
  const args = [...first, 'serve', '--port', String(port), '--data-dir', dataDir, '--no-open', '--json', ...flags];
  const child = spawn(program, args, { env, cwd: home, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(([code]) => Promise.reject(new Error(`The hub exited with ${code}`))),
  ]);
  const { url, signInUrl } = JSON.parse(line);
  const { token } = JSON.parse(readFileSync(join(seenAt, 'hub.json'), 'utf8'));
  return {
    url,
    port: Number(new URL(url).port),
    signInUrl,
    token,
    pid: child.pid,
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      await exited;
    },
  };
}
