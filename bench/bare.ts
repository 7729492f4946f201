import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { World } from '../tests/support/world.ts';

const manifest = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/package.json`;
const program = join(dirname(createRequire(import.meta.url).resolve(manifest)), 'claude');

/** Claude Code on stdio with no manager: the same binary that the hub runs. */
export function bareClaude({ env, folder }: World) {
  const args = [
    '-p',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--include-partial-messages',
    '--verbose',
    '--permission-mode=default',
  ];
  const child = spawn(program, args, { env, cwd: folder, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout);
  return {
    pid: child.pid,
    turn(content: string, onText: (text: string) => void) {
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
      return new Promise<void>((resolve) => {
        lines.removeAllListeners('line').on('line', (line) => {
          const { type, event } = JSON.parse(line);
          if (event?.delta?.text) onText(event.delta.text);
          if (type === 'result') resolve();
        });
      });
    },
    async close() {
      child.stdin.end();
      await once(child, 'exit');
    },
  };
}
