import { randomBytes } from 'node:crypto';
import type { Client } from 'ssh2';
import { CappedText, quoted } from '../../text/index.ts';

/** Every login shell, csh and fish too, reads this alike. The script then comes on standard input. */
const SHELL = `exec sh -c 'command -v bash >/dev/null && exec bash; exec sh'`;

/** Characters. The output goes into a model's context. */
const KEPT_AT_EACH_END = 10_000;

export interface Finished {
  /** `cut`: by the signal. `lost`: the link or the shell went away. `no_directory`: the command was not run. */
  end: number | 'cut' | 'lost' | 'no_directory';
  output: string;
  /** Where the command left its shell, if that is known. */
  cwd: string | undefined;
}

/**
 * Standard input stays open, and a watcher kills the process group when it ends. That also covers a dropped link and a
 * killed hub, and sshd ignores signal requests in root's sessions. The notes on descriptor 4 follow the output in order,
 * so a background process that keeps the channel open holds nothing up.
 */
function script(command: string, cwd: string | null, mark: string): string {
  const note = (name: string, value: string) => `printf '\\000%s\\000' ${mark}${name}=${value} >&4`;
  return `{
exec 3<&0 4>&1 2>&1 </dev/null
${cwd ? `cd ${quoted(cwd)} || { ${note('end', 'no_directory')}; exit; }` : ''}
(while read -r _; do :; done <&3; kill -s KILL -- -$$ || kill -s KILL $$) >/dev/null 2>&1 4>&- &
(trap ${quoted(note('cwd', '"$PWD"'))} EXIT; eval ${quoted(command)}) 3<&-
end=$?
exec 2>/dev/null
kill $!
${note('end', '$end')}
exit
}
`;
}

/** Runs a command without a terminal or input, and keeps the start and end of what it prints. */
export function runCommand(client: Client, command: string, cwd: string | null, signal: AbortSignal) {
  const mark = randomBytes(12).toString('hex');
  const output = new CappedText('', KEPT_AT_EACH_END);
  /** What may be the start of a note, or all that has come since the first one. */
  let held = '';
  const noted = (name: string) => new RegExp(`\0${mark}${name}=([^\0]*)\0`).exec(held)?.[1];

  function take(text: string): void {
    held += text;
    const start = held.indexOf(`\0${mark}`);
    const plain = start < 0 ? Math.max(0, held.length - mark.length) : start;
    output.append(held.slice(0, plain));
    held = held.slice(plain);
  }

  return new Promise<Finished>((resolve, reject) => {
    let close = () => {};
    function finish(end: Finished['end']): void {
      signal.removeEventListener('abort', cut);
      resolve({ end, output: output + (held.startsWith(`\0${mark}`) ? '' : held), cwd: noted('cwd') });
      close();
    }
    const cut = () => finish('cut');
    if (signal.aborted) return cut();
    signal.addEventListener('abort', cut);
    client.exec(SHELL, (error, channel) => {
      if (error) return reject(error);
      close = () => channel.end().close();
      channel.on('error', () => {}).once('close', () => finish('lost'));
      channel.stderr.setEncoding('utf8').on('data', (text: string) => output.append(text));
      channel.setEncoding('utf8').on('data', (text: string) => {
        take(text);
        const end = noted('end');
        if (end) finish(end === 'no_directory' ? end : Number(end));
      });
      if (signal.aborted) close();
      else channel.write(script(command, cwd, mark));
    });
  });
}
