import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BUNDLED_CLAUDE } from './claude.ts';
import type { World } from './world.ts';

/** The agent programs as a user runs them, without Crewdeck. */
export function outside(world: World, cwd = world.folder) {
  async function run(command: string, args: string[], env = {}) {
    const running = promisify(execFile)(command, args, { cwd, env: { ...world.env, ...env } });
    running.child.stdin.end();
    return (await running).stdout;
  }
  return {
    run,
    /** Each runs one turn, and gives the conversation's id. */
    async claude(prompt: string, resume?: string, env = {}) {
      const flags = [
        '--output-format',
        'json',
        '--permission-mode',
        'acceptEdits',
        ...(resume ? ['--resume', resume] : []),
      ];
      return JSON.parse(await run(BUNDLED_CLAUDE, ['-p', prompt, ...flags], env)).session_id;
    },
    async codex(prompt: string, resume?: string) {
      const flags = [
        '--json',
        '--skip-git-repo-check',
        '--sandbox',
        'workspace-write',
        ...(resume ? ['resume', resume] : []),
      ];
      return JSON.parse((await run('codex', ['exec', ...flags, prompt])).split('\n')[0]).thread_id;
    },
  };
}
