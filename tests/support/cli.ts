import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { entry } from './serve.ts';
import type { World } from './world.ts';

/** The built `crewdeck`, run in the world's folder. */
export function cliOf(world: World) {
  function start(args: string[], env = {}) {
    const options = { cwd: world.folder, env: { ...world.env, CREWDECK_DATA_DIR: world.dataDir, ...env } };
    return spawn(process.execPath, [entry, ...args], options);
  }
  async function run(args: string[], { input = '', env = {} } = {}) {
    const child = start(args, env);
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { stdout, stderr, code };
  }
  async function json(...args: string[]) {
    const { stdout, stderr, code } = await run([...args, '--json']);
    if (code !== 0) throw new Error(`crewdeck ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }
  return { start, run, json };
}
