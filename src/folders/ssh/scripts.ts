import type { Readable } from 'node:stream';
import type { ClientChannel } from 'ssh2';
import { oneLine, Refusal } from '../../contract/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { Ran } from '../host.ts';
import type { Links } from './links.ts';

const READY = 'crewdeck-ready\n';
/**
 * All that the login shell has to parse, in a form that fish and csh take too. `sh` then reads one line of script and
 * leaves the rest of its input to that. What the login files print comes before the marks.
 */
const WAITER = `exec sh -c 'echo ${READY.trim()}; echo ${READY.trim()} >&2; read -r crewdeck && eval "$crewdeck"'`;
const NEWLINE = `crewdeck=$(printf '\\n.'); crewdeck=\${crewdeck%.}; `;
/** A shell takes two round trips to start and one to use, so this many keep a chain of commands from waiting. */
const SPARES = 3;
const START_MS = 30_000;

interface Started {
  channel: ClientChannel;
  /** The exit code; null for a signal; undefined if the channel closed without either. */
  exited: Promise<number | null | undefined>;
  /** All of its output has come. */
  closed: Promise<unknown>;
}

/** Runs `sh` scripts on a host, each in one round trip, since its shell has been started ahead. */
export class Scripts {
  private spares: Promise<Started>[] = [];

  constructor(private readonly links: Links) {}

  /** `script` may have line breaks only inside words that are `quoted`. Its input stays open. */
  async start(script: string): Promise<Started> {
    if (script.includes('\0')) throw new Error('a path or a command cannot hold a NUL character');
    // Spares follow the first shell, so that a host which refuses the sign-in is asked once.
    const started = await (this.spares.shift()?.catch(() => this.prepare()) ?? this.prepare());
    while (this.spares.length < SPARES) this.addSpare();
    const line = script.includes('\n') ? NEWLINE + script.replaceAll('\n', `'"$crewdeck"'`) : script;
    started.channel.write(`${line}\n`);
    return started;
  }

  /** `ifLost` says what is then known of its work. */
  run(script: string, input?: string | Buffer, ifLost?: string): Promise<Ran> {
    return this.links.during(async () => {
      const { channel, exited, closed } = await this.start(script);
      const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
      channel.on('data', (chunk: Buffer) => stdout.push(chunk));
      channel.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      if (input?.length) channel.write(input);
      channel.end();
      const [code] = await Promise.all([exited, closed]);
      if (code === undefined) throw this.links.lost(ifLost);
      return { code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
    });
  }

  private addSpare(): void {
    const spare = this.prepare();
    const forget = () => {
      this.spares = this.spares.filter((other) => other !== spare);
    };
    spare.then(({ exited }) => exited).then(forget, forget);
    this.spares.push(spare);
  }

  private async prepare(): Promise<Started> {
    const channel = await this.links.channel<ClientChannel>((client, done) => client.exec(WAITER, done));
    const when = (emitter: Readable, event: string) =>
      new Promise<undefined>((resolve) => emitter.once(event, () => resolve(undefined)));
    const closed = Promise.all([when(channel, 'close'), when(channel.stderr, 'end')]);
    // `exit` may have come with the answer to the request, before anything listened. `close` repeats its code.
    const exited = new Promise<number | null | undefined>((resolve) =>
      channel.once('exit', resolve).once('close', resolve),
    );
    let said = '';
    const marked = (stream: Readable) =>
      new Promise<void>((resolve) => {
        let text = '';
        stream.on('data', function listen(chunk: Buffer) {
          text += chunk;
          said += chunk;
          if (!text.includes(READY)) return;
          stream.off('data', listen);
          resolve();
        });
      });
    const ready = Promise.all([marked(channel), marked(channel.stderr)]).then(() => 'ready');
    const outcome = await within(
      systemClock,
      START_MS,
      Promise.race([ready, closed.then(() => exited).then((code) => (code === undefined ? 'lost' : 'ended'))]),
    );
    if (outcome === 'ready') return { channel, exited, closed };
    channel.close();
    if (outcome === 'lost') throw this.links.lost();
    throw new Refusal(
      'conflict',
      `${this.links.name} did not start a shell for this account. ${oneLine(said, 200)}`.trim(),
    );
  }
}
