import { messageOf, type SlashCommand } from '../../contract/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { Agent, AgentPort, AgentSpec, TurnInput, TurnOutcome } from '../driver.ts';
import type { Processes } from '../processes.ts';
import { Conversation } from './conversation.ts';
import { answerHook } from './hook.ts';
import type { Host, Lease } from './host.ts';
import { Composer, type Opening, saying } from './input.ts';
import { type OpenedThread, openThread } from './open.ts';
import { PROFILES } from './sandbox.ts';
import { settle } from './settle.ts';

const CLOSE_MS = 400;
const STOPPED = { type: 'stopped' } as const;
const LOST =
  'Codex no longer has this conversation, so a new one was started. The agent does not remember what is above.';

interface Live {
  thread: OpenedThread;
  talk: Conversation;
}

/** One session's thread on the provider's server. */
export class CodexAgent implements Agent {
  private readonly processes: Processes;
  private readonly composer: Composer;
  private readonly lease: Promise<Lease>;
  private readonly opening: Promise<Live>;
  private live: Live | undefined;
  private stopped = false;
  /** Resolves when the message that starts the turn has been handed over. */
  private started: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: Host,
    private readonly spec: AgentSpec,
    private readonly port: AgentPort,
  ) {
    this.processes = host.options.processes.branch();
    this.composer = new Composer(spec.cwd);
    this.lease = host.lease(spec.nativeId);
    this.opening = this.open();
    // The fault is the first turn's outcome.
    this.opening.catch(() => {});
  }

  async run(input: TurnInput): Promise<TurnOutcome> {
    this.stopped = false;
    try {
      const first = this.opening.then(async (live) => {
        await this.startTurn(live, await this.composer.compose(live.talk.server, input), input.notes);
        return live;
      });
      this.started = first.catch(() => {});
      return await this.follow(await first);
    } catch (error) {
      if (this.stopped) return STOPPED;
      const died = this.live?.talk.server.endReason;
      // The next turn starts afresh, when the user may have mended the cause.
      this.port.emit({ type: 'exited' });
      if (died) return { type: 'interrupted', message: died };
      return { type: 'failed', failure: { cause: 'program', message: messageOf(error) } };
    }
  }

  async steer(input: TurnInput): Promise<boolean> {
    await this.started;
    const talk = this.live?.talk;
    const opening = talk && (await this.composer.compose(talk.server, input).catch(() => undefined));
    return !!talk && opening?.method === 'turn/start' && talk.steer(opening.params.input);
  }

  interrupt(): void {
    this.stopped = true;
    this.live?.talk.cut(STOPPED);
  }

  async commands(): Promise<SlashCommand[]> {
    const { server } = await this.lease;
    await server.ready;
    return this.composer.commands(server);
  }

  async rulesOn(command: string): Promise<'deny' | 'ask' | undefined> {
    const ruling = await (await this.opening).talk.askRules(command);
    if (ruling === 'forbidden') return 'deny';
    return ruling === 'prompt' ? 'ask' : undefined;
  }

  async hook(input: unknown, signal: AbortSignal): Promise<unknown> {
    return answerHook((await this.opening).talk, input, signal);
  }

  async close(): Promise<void> {
    this.interrupt();
    const { nativeId, sessionId } = this.spec;
    const talk = this.opening.then((live) => live.talk);
    const unloaded = this.host.unload(this.live?.talk.id ?? nativeId ?? sessionId, talk);
    await within(systemClock, CLOSE_MS, unloaded);
    void this.lease.then(({ release }) => release());
    await Promise.all([this.processes.kill(), this.composer.close()]);
  }

  private async open(): Promise<Live> {
    const { server } = await this.lease;
    const thread = await openThread(this.host, server, this.spec, this.port, this.processes);
    const talk = new Conversation(thread, this.port);
    this.live = { thread, talk };
    await talk.meter.open(thread.rollout, !!this.spec.adopted && !thread.lost);
    server.listen(thread.id, talk);
    return this.live;
  }

  private async startTurn({ thread, talk }: Live, { method, params }: Opening, notes: string[] = []): Promise<void> {
    const { server, id: threadId, defaults } = thread;
    const { mode, effort, ...settings } = this.port.settings();
    const model =
      settings.model ??
      defaults.model ??
      (await server.call('model/list', {})).data.find(({ isDefault }) => isDefault)?.model ??
      thread.model;
    if (thread.lost) talk.notice('warning', LOST);
    if (notes.length > 0) await talk.inform(threadId, notes);
    talk.beginTurn(model, mode === 'act');
    const turnSettings = {
      threadId,
      permissions: PROFILES[talk.sandbox],
      // Without an environment the model is told of no local directory, and a patch has no disk to act on.
      ...(this.spec.remote && { environments: [] }),
      collaborationMode: {
        mode: mode === 'plan' ? 'plan' : 'default',
        settings: { model, reasoning_effort: effort ?? defaults.effort, developer_instructions: null },
      },
    };
    if (method !== 'turn/start') await server.call('thread/settings/update', turnSettings);
    if (this.stopped) return talk.cut(STOPPED);
    talk.turns.set(threadId, '');
    await server.call(method, { ...(method === 'turn/start' && turnSettings), threadId, ...params });
    this.port.emit({ type: 'model', model });
    this.port.emit({ type: 'identified', nativeId: threadId });
  }

  /** One of the hub's turns may take several of Codex's: after a plan, or after a question that it did not wait for. */
  private async follow(live: Live): Promise<TurnOutcome> {
    const { talk } = live;
    for (;;) {
      const outcome = await settle(talk);
      const answers = talk.lateAnswers.splice(0).join('\n\n');
      if (outcome.type !== 'completed' || !(answers || talk.plan)) return outcome;
      const verdict = answers ? undefined : await this.port.proposePlan(talk.plan ?? '', talk.gone.signal);
      const next = verdict?.type === 'deny' ? verdict.reason : answers || 'The plan is accepted. Carry it out now.';
      await this.startTurn(live, saying(next));
    }
  }
}
