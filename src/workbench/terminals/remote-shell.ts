import { promisify } from 'node:util';
import type { Client, ClientChannel, ExecOptions } from 'ssh2';
import { messageOf, Refusal, type TerminalSize } from '../../contract/index.ts';
import { quoted } from '../../text/index.ts';
import type { Shell } from './shell.ts';

/** The account's login shell on a host. It takes over `link`, whose end hangs the shell up. */
export async function remoteShell(link: Client, cwd: string, size: TerminalSize): Promise<Shell> {
  const exec = promisify<string, ExecOptions, ClientChannel>(link.exec.bind(link));
  const pty = { term: 'xterm-256color', ...size };
  const channel = await exec(`cd ${quoted(cwd)} && exec "$SHELL" -l`, { pty }).catch((error: unknown) => {
    link.end();
    throw new Refusal('conflict', `The host did not open a terminal: ${messageOf(error)}.`);
  });
  let exitCode: number | null = null;
  channel.on('exit', (code: number | null) => {
    exitCode = code;
  });
  channel.on('error', () => {});
  const ended = new Promise<number | null>((resolve) => channel.once('close', () => resolve(exitCode)));
  return {
    input: channel,
    output: channel,
    ended: ended.finally(() => link.end()),
    resize: ({ cols, rows }) => channel.setWindow(rows, cols, 0, 0),
    hangUp() {
      // Not `end`, which waits for a host that may have gone.
      link.destroy();
      return ended;
    },
  };
}
