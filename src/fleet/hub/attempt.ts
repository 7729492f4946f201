import { stripVTControlCharacters } from 'node:util';
import type { Difference } from '../../changes/index.ts';
import { limits } from '../../contract/index.ts';
import { type Ground, quote, type Seat } from '../../sessions/index.ts';
import { createSerial } from '../../store/index.ts';
import { CappedText } from '../../text/index.ts';
import type { Dependencies } from '../context.ts';
import { type Channel, Gone } from '../peer.ts';
import { decodeChange, hubAttempt, runnerAttempt } from '../protocol.ts';
import { RemoteAgent } from './agent.ts';
import type { Claim, Joined } from './machines.ts';
import { provision } from './provision.ts';

export type AttemptChannel = Channel<typeof runnerAttempt>;

const SETUP_CHARS = 2000;

/** The runner's machine, as far as the gate and background tasks need it. */
function hostOver(channel: AttemptChannel, { home, privateDir }: Joined): Ground['host'] {
  return {
    home,
    privateDir,
    stat: (path) => channel.call('stat', path),
    list: (path) => channel.call('list', path),
    resolve: (path) => channel.call('resolve', path),
    shell: (command, { signal, onOutput, ...options }) =>
      channel.call('shell', { command, ...options }, { signal, onProgress: onOutput }),
    sandbox: {
      async around(access, work) {
        const over = new AbortController();
        const launcher = new Promise<string>((onProgress, reject) => {
          channel.call('confine', access, { signal: over.signal, onProgress }).then(() => reject(new Gone()), reject);
        });
        return launcher.then((json) => work([JSON.parse(json)].flat().map(String))).finally(() => over.abort());
      },
    },
  };
}

/** One runner's go at a step. All that the runner sends for it comes by channels that close when it ends. */
export class Attempt {
  readonly cardId: string;
  preparing = true;
  retired = false;
  private ready: Seat | undefined;
  private ended = false;
  private readonly channel: AttemptChannel;
  private readonly step;
  private readonly agents = new Map<string, RemoteAgent>();
  private readonly serially = createSerial();

  constructor(
    private readonly hub: Dependencies,
    readonly machine: Joined,
    private readonly claim: Claim,
    onQuit: () => void,
  ) {
    this.step = hub.projects.stepOf(claim.workerId);
    this.cardId = this.step?.cardId ?? '';
    this.channel = machine.peer.open(claim.channel, runnerAttempt, hubAttempt, { quit: onQuit });
  }

  /** Where a new turn may run. */
  get seat(): Seat | undefined {
    return this.retired ? undefined : this.ready;
  }

  async prepare(): Promise<void> {
    const { hub, channel, machine, step, claim } = this;
    if (!step) throw new Error('Its card has been deleted.');
    // The last attempt may have ended with the hub.
    step.retractVerdict();
    const folder = hub.folders.get(hub.sessions.get(claim.workerId).folderId);
    const { root, files } = await provision(hub, channel, folder, claim.workerId, step);
    const host = hostOver(channel, machine);
    const notes = step.setup ? await this.setUp({ root, host }, step.setup, step.setupMinutes) : [];
    await channel.call('begin', null);

    const told = new Set<string>();
    const site = { hub, machine, channel, root, folder, files };
    this.preparing = false;
    this.ready = {
      root,
      host,
      machine: machine.name,
      attachmentsOf: (sessionId) => `${files}/${sessionId}`,
      collect: (record) => this.serially('collect', () => this.collect(record)),
      lease: (providerId) => ({
        outdated: () => this.ended,
        release() {},
        driver: Promise.resolve({
          open: (spec, port) => {
            const { sessionId } = spec;
            const news = told.has(sessionId) ? undefined : sessionId === claim.workerId ? notes : [];
            told.add(sessionId);
            const agent = new RemoteAgent(site, hub.providers.get(providerId), spec, port, news);
            this.agents.set(sessionId, agent);
            return agent;
          },
        }),
      }),
    };
  }

  refresh(sessionId: string): void {
    this.agents.get(sessionId)?.refresh();
  }

  retire(): void {
    this.retired = true;
  }

  /** Resolves once the changes that have been asked for are in. */
  collected(): Promise<void> {
    return this.serially('collect', async () => {});
  }

  end(how: { done: boolean }): void {
    this.ended = true;
    this.channel.tell('end', how);
    this.channel.close();
    for (const agent of this.agents.values()) agent.sever();
  }

  /** A fresh checkout lacks what the hub's folder has installed. If that fails, the worker may know better. */
  private async setUp({ root, host }: Ground, command: string, minutes: number): Promise<string[]> {
    const log = new CappedText('', SETUP_CHARS);
    const code = await host.sandbox.around({ writable: [root] }, (launcher) =>
      host.shell(command, {
        cwd: root,
        launcher,
        env: { CI: 'true' },
        signal: AbortSignal.timeout(Math.ceil(minutes * 60_000)),
        onOutput: (text) => log.append(text),
      }),
    );
    const output = quote(stripVTControlCharacters(String(log)).trimEnd());
    return code === 0 ? [] : [`The project's setup command, \`${command}\`, failed in your folder:\n\n${output}`];
  }

  /** All or nothing, as half of a command's changes would be a state that the checkout never had. */
  private async collect(record: (difference: Difference) => void): Promise<void> {
    const found: Difference = { transitions: [], skipped: [] };
    let bytes = 0;
    try {
      for (let more = true; more; ) {
        const batch = await this.channel.call('collect', null);
        for (const change of batch.changes.map(decodeChange)) {
          found.transitions.push(change);
          bytes += (change.before?.data.length ?? 0) + (change.after?.data.length ?? 0);
        }
        found.skipped = batch.skipped;
        more = batch.more && batch.changes.length > 0;
        if (found.transitions.length > limits.commandFiles || bytes > limits.commandBytes)
          throw new Error(`${this.machine.name} sent more than one command may change`);
      }
    } catch (error) {
      if (this.ended) return;
      throw error;
    }
    if (!this.ended) record(found);
  }
}
