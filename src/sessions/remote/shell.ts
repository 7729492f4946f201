import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { CappedText } from '../../text/index.ts';
import { defineTool, RESULT_CHARS } from './calls.ts';

export const shell = defineTool({
  label: 'Bash',
  description:
    'Run a command line on the host, with bash or else sh. Each starts afresh in the folder, without input, and leaves nothing running: start a server or a long job with task_spawn. Use the other remote tools to read, search and change files.',
  input: z.object({
    command: z.string().min(1),
    description: z.string().optional().describe('What it is for, in a few words, shown to the user'),
    timeout_seconds: z.int().min(1).max(600).default(120),
  }),
  prepare: ({ command, description, timeout_seconds: seconds }, { host, root: cwd }) => ({
    title: command,
    reason: description,
    action: { kind: 'command', command, cwd, sandbox: 'none' },
    async perform(signal, print) {
      const output = new CappedText('', RESULT_CHARS / 2);
      const timeout = AbortSignal.timeout(seconds * 1000);
      const code = await host.shell(command, {
        cwd,
        launcher: [],
        signal: AbortSignal.any([signal, timeout]),
        onOutput(text) {
          output.append(text);
          print(text);
        },
      });
      signal.throwIfAborted();
      const ending =
        code !== null ? `Exit code ${code}` : timeout.aborted ? `Stopped after ${seconds} s.` : 'It was killed.';
      const shown = [stripVTControlCharacters(String(output)).trimEnd(), code === 0 ? '' : ending]
        .filter(Boolean)
        .join('\n');
      return { text: shown || '(no output)', shown, failed: code !== 0 };
    },
  }),
});
