import { spawn } from 'node:child_process';
import { userInfo } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { note } from './output.ts';

const SHELL_MS = 10_000;
const MARK = 'crewdeck-environment:';

type Environment = NodeJS.ProcessEnv;

/** systemd sets the first and launchd the second. A desktop's terminals inherit them too, but have `TERM`. */
const isService = ({ INVOCATION_ID, XPC_SERVICE_NAME, TERM }: Environment) =>
  !TERM && !!(INVOCATION_ID || XPC_SERVICE_NAME);

/** Interactive as well as login, as version managers put themselves in `.bashrc` and `.zshrc`. */
async function askShell(shell: string): Promise<Environment | undefined> {
  // Both words come through variables, whose syntax sh, fish and csh share.
  const question = { CREWDECK_NODE: process.execPath, CREWDECK_ASK: `'\\n${MARK}' + JSON.stringify(process.env)` };
  const child = spawn(shell, ['-i', '-l', '-c', '"$CREWDECK_NODE" -p "$CREWDECK_ASK"'], {
    env: { ...process.env, ...question },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  const lines = createInterface(child.stdout);
  child.on('error', () => lines.close());
  const timer = setTimeout(() => lines.close(), SHELL_MS);
  try {
    for await (const line of lines) {
      if (!line.startsWith(MARK)) continue;
      const { CREWDECK_NODE: _, CREWDECK_ASK: __, ...answer } = JSON.parse(line.slice(MARK.length)) as Environment;
      return answer;
    }
    return undefined;
  } finally {
    clearTimeout(timer);
    child.kill('SIGKILL');
    child.stdout.destroy();
  }
}

/** A service starts with a bare environment. It gets what the user's shell would add; what the unit sets stays. */
export async function adoptShellEnvironment(): Promise<void> {
  const { env } = process;
  if (!isService(env)) return;
  const shell = env.SHELL ?? userInfo().shell ?? '/bin/sh';
  const { PATH = '', ...rest } = (await askShell(shell)) ?? {};
  if (!PATH)
    note(`crewdeck: ${shell} did not report its environment. Set PATH in the unit, or agents may miss your tools.`);
  for (const [name, value] of Object.entries(rest)) env[name] ??= value;
  const directories = [PATH, dirname(process.execPath), env.PATH ?? ''].flatMap((list) => list.split(delimiter));
  env.PATH = [...new Set(directories.filter(Boolean))].join(delimiter);
}
