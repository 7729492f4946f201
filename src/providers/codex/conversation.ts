import { randomUUID } from 'node:crypto';
import { systemClock } from '../../store/index.ts';
import type { AgentPort, ReportedWindow, TurnOutcome } from '../driver.ts';
import { Calls } from './calls.ts';
import { describeError, isAuthError, outcomeOfError } from './errors.ts';
import { Items } from './items.ts';
import { Meter } from './meter.ts';
import type { Notification, ServerRequest, Turn, UserConfig, UserInput } from './protocol.ts';
import { answerRequest } from './requests.ts';
import type { Ruling } from './rules.ts';
import type { Sandbox } from './sandbox.ts';
import type { AppServer, ThreadListener } from './server.ts';

/** Codex sits out a rate limit that is shorter than this by itself. */
const SHORT_LIMIT_MS = 4000;

export interface Thread {
  server: AppServer;
  id: string;
  cwd: string;
  user: UserConfig;
  model: string;
  sandboxed: boolean;
  askRules(command: string): Promise<Ruling>;
}

/** What is going on in a session's thread and in those of its subagents. */
export class Conversation implements ThreadListener {
  readonly server: AppServer;
  readonly id: string;
  readonly cwd: string;
  readonly user: UserConfig;
  readonly askRules: Thread['askRules'];
  readonly calls: Calls;
  readonly meter: Meter;
  /** The running turn of each thread. Empty: it has been asked for and has no id yet. */
  readonly turns = new Map<string, string>();
  /** Fires when the server is gone. */
  readonly gone = new AbortController();
  model: string;
  sandbox: Sandbox = 'none';
  /** How the main thread's turn ended, or is being made to end. */
  outcome: TurnOutcome | undefined;
  plan: string | undefined;
  openQuestions = 0;
  /** Answers that came after the turn that asked. */
  readonly lateAnswers: string[] = [];
  /** Steering messages that Codex has taken and has not yet put before the model, by their client id. */
  readonly unread = new Map<string, UserInput[]>();
  private readonly subagents = new Map<string, { callId: string; model: string; sandbox: Sandbox | undefined }>();
  private readonly unloaded = new Set<string>();
  private readonly items = new Items(this);
  private readonly watchers = new Set<() => void>();
  private readonly noticed = new Set<string>();

  /** In this turn, and since the last recap. */
  compacted = false;

  constructor(
    private readonly thread: Thread,
    readonly port: AgentPort,
  ) {
    ({ server: this.server, id: this.id, cwd: this.cwd, user: this.user, model: this.model } = thread);
    this.askRules = thread.askRules;
    this.calls = new Calls(port, this.changed);
    this.meter = new Meter(port);
  }

  readonly changed = (): void => {
    for (const watcher of [...this.watchers]) watcher();
  };

  /** Resolves once `test` holds, the server is gone, or `ms` have passed. */
  until(test: () => unknown, ms?: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        this.watchers.delete(watcher);
        cancel?.();
        resolve();
      };
      const watcher = () => (test() || this.server.endReason) && finish();
      const cancel = ms === undefined ? undefined : systemClock.after(ms, finish);
      this.watchers.add(watcher);
      watcher();
    });
  }

  get threadIds(): string[] {
    return [...this.subagents.keys(), this.id];
  }

  parentOf(threadId: string): string | undefined {
    return this.subagents.get(threadId)?.callId;
  }

  /** A subagent may keep the sandbox of the turn that spawned it, so it is taken to have the wider one. */
  sandboxOf(threadId: string): Sandbox {
    if (threadId === this.id || this.sandbox !== 'read-only') return this.sandbox;
    return this.subagents.get(threadId)?.sandbox ?? 'workspace';
  }

  beginTurn(model: string, writes: boolean): void {
    this.model = model;
    this.sandbox = !this.thread.sandboxed ? 'none' : writes ? 'workspace' : 'read-only';
    if (writes) for (const subagent of this.subagents.values()) subagent.sandbox = undefined;
    this.outcome = undefined;
    this.plan = undefined;
    this.compacted = false;
    this.noticed.delete('retry');
  }

  adopt(threadId: string, callId: string, spawned: boolean, model: string | null): void {
    const known = this.subagents.get(threadId);
    if (threadId === this.id || (known && this.turns.has(threadId))) return;
    const sandbox = spawned ? this.sandbox : known?.sandbox;
    this.subagents.set(threadId, { callId, sandbox, model: model ?? known?.model ?? this.model });
    if (spawned) this.turns.set(threadId, '');
    this.server.listen(threadId, this);
  }

  /** Says a thing once. */
  notice(level: 'info' | 'warning', text: string, topic = text): void {
    if (!this.noticed.has(topic)) this.port.emit({ type: 'notice', level, text });
    this.noticed.add(topic);
  }

  /** Adds the hub's words to what the model sees next. */
  async inform(threadId: string, notes: string[]): Promise<void> {
    const content = notes.map((text) => ({ type: 'input_text', text }));
    await this.server.call('thread/inject_items', {
      threadId,
      items: [{ type: 'message', role: 'developer', content }],
    });
  }

  /**
   * Call it during a tool call, which another model request follows anyway. At any other time Codex may make a request
   * for these notes alone, and the answer to them would be the turn's last words.
   */
  async recap(): Promise<void> {
    const notes = this.compacted ? this.port.recap() : [];
    this.compacted = false;
    if (notes.length > 0) await this.inform(this.id, notes);
  }

  async steer(input: UserInput[]): Promise<boolean> {
    await this.until(() => this.turns.get(this.id) !== '');
    const expectedTurnId = this.turns.get(this.id);
    if (!expectedTurnId || this.outcome) return false;
    const clientUserMessageId = randomUUID();
    this.unread.set(clientUserMessageId, input);
    return this.server.call('turn/steer', { threadId: this.id, expectedTurnId, input, clientUserMessageId }).then(
      () => true,
      () => !this.unread.delete(clientUserMessageId),
    );
  }

  /** A turn that is cut short drops the steering messages that it has not come to. They go into the thread instead. */
  async keepUnread(): Promise<void> {
    const items = [...this.unread.values()].map((input) => ({
      type: 'message',
      role: 'user',
      content: input.map((part) => ({
        type: 'input_text',
        text: part.type === 'text' ? part.text : `Attached: ${part.path}`,
      })),
    }));
    this.unread.clear();
    if (items.length > 0) await this.server.tell('thread/inject_items', { threadId: this.id, items });
  }

  /** Questions that the model does not wait for. It expects the answers as a message. */
  async askAside(asked: { title: string; options: string[] | null }[]): Promise<void> {
    this.openQuestions++;
    const reply = await this.port.ask(
      asked.map(({ title, options }) => ({
        text: title,
        header: 'Question',
        options: (options ?? []).map((label) => ({ label, description: '' })),
        multiple: false,
      })),
    );
    const text =
      reply.type === 'deny'
        ? reply.reason
        : asked.map(({ title }, index) => `${title}\n${reply.answers[index]?.join(', ')}`).join('\n\n');
    if (!(await this.steer([{ type: 'text', text }]))) this.lateAnswers.push(text);
    this.openQuestions--;
    this.changed();
  }

  /** Interrupts every thread, and makes the turn end with `outcome`. */
  cut(outcome: TurnOutcome): void {
    if (!this.outcome || this.outcome.type === 'completed') this.outcome = outcome;
    for (const [threadId, turnId] of this.turns)
      if (turnId) void this.server.tell('turn/interrupt', { threadId, turnId });
    this.changed();
  }

  /** Resolves once the server has ended the commands and let go of the threads. */
  async unload(): Promise<void> {
    this.cut({ type: 'stopped' });
    await this.until(() => ![...this.turns.values()].some(Boolean));
    const unloading = this.threadIds.map(async (threadId) => {
      const reply = await this.server.call('thread/unsubscribe', { threadId }).catch(() => undefined);
      if (reply?.status === 'unsubscribed') await this.until(() => this.unloaded.has(threadId));
      this.server.forget(threadId);
    });
    await Promise.all(unloading);
  }

  answer(request: ServerRequest, signal: AbortSignal): Promise<unknown> {
    return answerRequest(this, request, signal);
  }

  died(message: string): void {
    this.cut({ type: 'interrupted', message });
    this.gone.abort();
    this.port.emit({ type: 'exited' });
  }

  rateLimited(turnId: string, delayMs: number): void {
    if (turnId === this.turns.get(this.id) && delayMs > SHORT_LIMIT_MS)
      this.cut({ type: 'rate_limited', retryInMs: Math.ceil(delayMs / 1000) * 1000 });
  }

  rateWindows(windows: ReportedWindow[]): void {
    this.port.emit({ type: 'rate_windows', windows });
  }

  notify(notification: Notification): void {
    const { method, params } = notification;
    const { threadId } = params;
    const subagent = this.subagents.get(threadId);
    switch (method) {
      case 'turn/started':
        this.turns.set(threadId, params.turn.id);
        if (this.outcome && this.outcome.type !== 'completed') this.cut(this.outcome);
        break;
      case 'turn/completed':
        this.endTurn(threadId, params.turn);
        break;
      case 'thread/tokenUsage/updated':
        // It comes when a model request and its tool calls are over, and once on resuming.
        if (!subagent)
          this.meter.main(threadId, this.model, params.tokenUsage, params.turnId === this.turns.get(threadId));
        else if (this.turns.has(threadId)) this.meter.subagent(threadId, subagent.model, params.tokenUsage);
        this.calls.endStep(threadId);
        break;
      case 'error':
        if (!params.willRetry) break;
        if (isAuthError(params.error)) this.cut(outcomeOfError(params.error, undefined));
        else this.notice('warning', `The model request failed: ${describeError(params.error)} Trying again.`, 'retry');
        break;
      case 'warning':
        this.notice('warning', params.message);
        break;
      case 'mcpServer/startupStatus/updated':
        if (params.status === 'failed') this.notice('warning', params.error ?? `${params.name} did not start.`);
        break;
      case 'thread/closed':
        this.unloaded.add(threadId);
        this.turns.delete(threadId);
        break;
      default:
        this.items.read(notification);
        return;
    }
    this.changed();
  }

  private endTurn(threadId: string, { id, status, error }: Turn): void {
    this.turns.delete(threadId);
    if (threadId === this.id) this.port.emit({ type: 'bookmark', bookmark: { nativeId: threadId, at: id } });
    const callId = this.parentOf(threadId);
    if (callId) this.calls.end(callId, status === 'completed', error ? describeError(error) : undefined);
    else if (error) this.cut(outcomeOfError(error, this.server.limitResetsAt));
    else this.outcome ??= { type: status === 'completed' ? 'completed' : 'stopped' };
  }
}
