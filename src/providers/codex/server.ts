import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { messageOf, oneLine } from '../../contract/index.ts';
import { reportFault } from '../../store/index.ts';
import type { DriverOptions, ReportedWindow } from '../driver.ts';
import type { Processes } from '../processes.ts';
import { whyUnstarted } from '../processes.ts';
import type { Notification, Results, ServerRequest } from './protocol.ts';
import { type RateLimits, windowsOf } from './windows.ts';

export const INSTALL = 'npm install -g @openai/codex';

const EARLY_NOTIFICATIONS = 500;
const UNITS = { s: 1000, ms: 1 };

export interface ThreadListener {
  notify(notification: Notification): void;
  /** `signal` fires if the server stops waiting for the answer. */
  answer(request: ServerRequest, signal: AbortSignal): Promise<unknown>;
  /** The server is about to sleep through a rate limit. */
  rateLimited(turnId: string, delayMs: number): void;
  /** The account's windows, of which one listener hears for all. */
  rateWindows(windows: ReportedWindow[]): void;
  died(reason: string): void;
}

type Id = number | string;
type Message = { id?: Id; method?: string; params?: unknown; result?: unknown; error?: { message: string } };

/** Codex drops a message that holds half a surrogate pair, without an answer. */
const wellFormed = (_: string, value: unknown) =>
  typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;

function parseLine<T>(line: string): T | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** One `codex app-server` process: JSON-RPC over stdio, routed by thread. */
export class AppServer {
  readonly ready: Promise<Results['initialize']>;
  /** Says why, once the process is gone. */
  readonly ended: Promise<string>;
  endReason: string | undefined;
  /** When the subscription's used-up window resets, as of the latest model request. */
  limitResetsAt: number | undefined;
  private readonly processes: Processes;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly listeners = new Map<string, ThreadListener>();
  private readonly pending = new Map<Id, (message: Message) => void>();
  private readonly answering = new Map<Id, AbortController>();
  /** A subagent may speak before its parent has named it. */
  private early: Notification[] = [];
  private lastId = 0;
  private complaint = '';

  constructor({ command, args, env, processes }: DriverOptions, flags: string[]) {
    const program = command ?? 'codex';
    const direct = [env.no_proxy ?? env.NO_PROXY, 'localhost,127.0.0.1,::1'].filter(Boolean).join(',');
    this.processes = processes.branch();
    this.child = this.processes.spawn(program, [...args, ...flags, 'app-server'], {
      cwd: env.HOME ?? homedir(),
      env: {
        ...env,
        // The hub is on loopback, and its token must not go to a proxy.
        NO_PROXY: direct,
        no_proxy: direct,
        // Only this log tells how long a rate limit lasts.
        RUST_LOG: 'error,codex_core::responses_retry=warn',
        LOG_FORMAT: 'json',
      },
    });
    createInterface(this.child.stdout).on('line', (line) => this.receive(parseLine(line) ?? {}));
    createInterface(this.child.stderr).on('line', (line) => this.readLog(line));
    this.ended = new Promise<string>((resolve) => {
      this.child.once('error', (error: NodeJS.ErrnoException) => {
        resolve(`The program ${program} ${whyUnstarted(error)}. Install Codex with \`${INSTALL}\`.`);
      });
      // What it started may hold the pipes open.
      this.child.once('exit', () => void this.processes.kill());
      this.child.once('close', (code, signal) => {
        const words = signal ? '' : oneLine(this.complaint, 500);
        resolve(`Codex ended unexpectedly (${signal ?? `exit code ${code}`}). ${words}`.trim());
      });
    }).then((reason) => {
      this.endReason = reason;
      for (const settle of this.pending.values()) settle({ error: { message: reason } });
      for (const request of this.answering.values()) request.abort();
      for (const listener of new Set(this.listeners.values())) listener.died(reason);
      return reason;
    });
    const hello = { clientInfo: { name: 'crewdeck', version: '1' }, capabilities: { experimentalApi: true } };
    this.ready = this.call('initialize', hello).finally(() => this.send({ method: 'initialized' }));
  }

  call<Method extends string>(
    method: Method,
    params: object,
  ): Promise<Method extends keyof Results ? Results[Method] : unknown> {
    return new Promise((resolve, reject) => {
      if (this.endReason) return reject(new Error(this.endReason));
      const id = ++this.lastId;
      this.pending.set(id, ({ result, error }) => {
        this.pending.delete(id);
        if (error) reject(new Error(error.message));
        else resolve(result as never);
      });
      this.send({ id, method, params });
    });
  }

  /** For a request that fails only when there is nothing left for it to do. */
  async tell(method: string, params: object): Promise<void> {
    await this.call(method, params).catch(() => {});
  }

  listen(threadId: string, listener: ThreadListener): void {
    this.listeners.set(threadId, listener);
    const own = this.early.filter(({ params }) => params.threadId === threadId);
    this.early = this.early.filter(({ params }) => params.threadId !== threadId);
    for (const notification of own) listener.notify(notification);
  }

  forget(threadId: string): void {
    this.listeners.delete(threadId);
  }

  kill(): Promise<void> {
    return this.processes.kill();
  }

  private send(message: Message): void {
    this.child.stdin.write(`${JSON.stringify(message, wellFormed)}\n`);
  }

  private receive(message: Message): void {
    try {
      if (!message.method) this.pending.get(message.id ?? '')?.(message);
      else if (message.id !== undefined) void this.answer(message.id, message as ServerRequest);
      else if (message.method === 'account/rateLimits/updated') this.noteLimits(message.params as never);
      else this.route(message as Notification);
    } catch (error) {
      reportFault(error);
    }
  }

  private route(notification: Notification): void {
    const threadId = notification.params?.threadId;
    const listener = this.listeners.get(threadId);
    if (notification.method === 'serverRequest/resolved') this.answering.get(notification.params.requestId)?.abort();
    else if (listener) listener.notify(notification);
    else if (threadId && this.early.push(notification) > EARLY_NOTIFICATIONS) this.early.shift();
  }

  private async answer(id: Id, request: ServerRequest): Promise<void> {
    const waiting = new AbortController();
    this.answering.set(id, waiting);
    try {
      const result = await this.listeners.get(request.params?.threadId)?.answer(request, waiting.signal);
      if (result === undefined) throw new Error(`Crewdeck does not answer ${request.method}.`);
      this.send({ id, result });
    } catch (error) {
      this.send({ id, error: { code: -32603, message: messageOf(error) } as Message['error'] });
    } finally {
      this.answering.delete(id);
    }
  }

  private noteLimits({ rateLimits }: { rateLimits: RateLimits }): void {
    const windows = windowsOf(rateLimits);
    const resets = windows.map(({ usedPercent, resetsAt }) => ((usedPercent ?? 0) >= 100 && resetsAt) || 0);
    this.limitResetsAt = Math.max(0, ...resets) || undefined;
    const [listener] = this.listeners.values();
    if (windows.length > 0) listener?.rateWindows(windows);
  }

  private readLog(line: string): void {
    type Fields = { turn_id?: string; delay?: string; error_kind?: string; http_status_code?: number };
    const fields = parseLine<{ fields?: Fields } | null>(line)?.fields;
    if (!fields) {
      this.complaint = `${this.complaint}\n${line}`.slice(-500);
      return;
    }
    const [, amount, unit] = /^([\d.]+)(m?s)$/.exec(fields.delay ?? '') ?? [];
    if (!amount || !(fields.http_status_code === 429 || fields.error_kind?.includes('rate_limit'))) return;
    const delayMs = Number(amount) * UNITS[unit as keyof typeof UNITS];
    for (const listener of new Set(this.listeners.values())) listener.rateLimited(fields.turn_id ?? '', delayMs);
  }
}
