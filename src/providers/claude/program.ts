import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Options, Query, SDKUserMessage, Settings, SpawnOptions } from '@anthropic-ai/claude-agent-sdk/core';
import { messageOf, oneLine } from '../../contract/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { DriverOptions } from '../driver.ts';
import type { Processes } from '../processes.ts';
import { whyUnstarted } from '../processes.ts';

/** How long the program gets to save its conversation and to take its sandbox's placeholders out of the folder. */
const EXIT_MS = 300;
const START_MS = 60_000;
const STDERR_CHARS = 2000;

interface CurrentSettings {
  effective: Settings;
  applied: { model: string };
}

/** The merged settings that the program runs on. The SDK has this call, and its types leave it out. */
export const settingsOf = (query: Query) =>
  (query as Query & { getSettings(): Promise<CurrentSettings> }).getSettings();

/** One Claude Code process, and all that it starts. */
export class Program {
  /** The prompt of its query. */
  readonly input = new PassThrough({ objectMode: true });
  private readonly processes: Processes;
  private child: ChildProcess | undefined;
  private stderr = '';
  /** Why the user's own command could not be run, which the SDK would blame on its bundled program. */
  private unstartable: string | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly driver: DriverOptions) {
    this.processes = driver.processes.branch();
  }

  /** The options that make the SDK start this process. */
  get launch(): Options {
    return {
      env: this.driver.env,
      // With a command of the user's, the bundled program need not be installed.
      pathToClaudeCodeExecutable: this.driver.command ? 'claude' : undefined,
      settingsDelivery: 'initialize',
      spawnClaudeCodeProcess: (options) => this.spawn(options),
    };
  }

  send(message: SDKUserMessage): void {
    this.input.write(message);
  }

  /** Gives the first answer of the program, or an error that says why there is none. */
  async started<T extends object>(answer: Promise<T>): Promise<T> {
    const value = await within(systemClock, START_MS, answer).catch((error: unknown) => {
      throw new Error(this.explain(error));
    });
    if (!value) throw new Error(this.explain(`It did not answer within ${START_MS / 1000} s.`));
    return value;
  }

  /** An error of the SDK, with the program's last words. */
  explain(error: unknown): string {
    if (this.unstartable) return this.unstartable;
    const message = messageOf(error);
    const lastWords = this.stderr.trim();
    return oneLine(message.includes(lastWords) ? message : `${message} (${lastWords})`, STDERR_CHARS);
  }

  close(): Promise<void> {
    this.closing ??= (async () => {
      if (this.child?.kill('SIGTERM')) await within(systemClock, EXIT_MS, once(this.child, 'exit'));
      await this.processes.kill();
      this.input.end();
    })();
    return this.closing;
  }

  private spawn({ command, args, cwd, env }: SpawnOptions) {
    if (this.closing) throw new Error('It was closed before it started.');
    const child = this.processes.spawn(this.driver.command ?? command, [...this.driver.args, ...args], { cwd, env });
    const remember = (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_CHARS);
    };
    child.stderr.setEncoding('utf8').on('data', remember);
    child.on('error', (error: NodeJS.ErrnoException) => {
      remember(error.message);
      if (this.driver.command) this.unstartable = `${this.driver.command} ${whyUnstarted(error)}.`;
    });
    if (child.pid !== undefined) this.child = child;
    return child;
  }
}
