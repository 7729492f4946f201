import type { Query, SDKMessage, SDKSystemMessage } from '@anthropic-ai/claude-agent-sdk/core';
import { messageOf, type SlashCommand } from '../../contract/index.ts';
import { agentRecords } from '../../folders/index.ts';
import type { Agent, AgentPort, AgentSpec, TurnInput, TurnOutcome } from '../driver.ts';
import { Calls } from './calls.ts';
import { Checkpoint } from './checkpoint.ts';
import { Controls } from './controls.ts';
import { failed } from './failures.ts';
import { configDirectory, ownServers, SkippedInstructions } from './folder.ts';
import type { Launcher } from './launcher.ts';
import { Meter } from './meter.ts';
import { isSaved, Narrator } from './narrator.ts';
import { toolServer } from './options.ts';
import { type Program, settingsOf } from './program.ts';
import { composeMessage } from './prompt.ts';
import { namesCommand } from './rules.ts';
import { Turn } from './turn.ts';
import { windowsOf } from './windows.ts';

/** Built-in commands that need a terminal, or tools that are turned off. */
const UNUSABLE = /^(__.*|color|focus|heapdump|loop|batch|list-agents|auto-mode-setup|workflow-.*)$/;
const LOST =
  'Claude Code no longer has this conversation saved, so it starts afresh and does not know the messages above.';

interface Live {
  query: Query;
  controls: Controls;
  meter: Meter;
}

export class ClaudeAgent implements Agent {
  private readonly calls: Calls;
  private readonly narrator: Narrator;
  private readonly checkpoint: Checkpoint;
  private readonly instructions: SkippedInstructions | undefined;
  private readonly live: Promise<Live>;
  private program: Program | undefined;
  private turn: Turn | undefined;
  /** Resolves when the turn's first message is with the program. */
  private begun: Promise<unknown> | undefined;
  private answering: (() => void) | undefined;
  /** The notes of the latest message, until a model has seen them. */
  private unreadNotes: string[] = [];
  private init: (SDKSystemMessage & { memory_paths?: { auto?: string } }) | undefined;
  private nativeId: string | undefined;
  /** The latest message that the program has saved. Null: the conversation has been cleared. */
  private saved: string | null | undefined;
  private measuredModel: string | undefined;
  private sandboxPrepared: Promise<void> | undefined;
  private lost = false;
  private closed = false;

  constructor(
    private readonly launcher: Launcher,
    private readonly spec: AgentSpec,
    private readonly port: AgentPort,
  ) {
    const { sandbox, driver } = launcher;
    this.calls = new Calls(port);
    this.narrator = new Narrator(port, this.calls);
    this.instructions = spec.trusted ? undefined : new SkippedInstructions(spec.cwd);
    this.checkpoint = new Checkpoint({
      root: spec.cwd,
      configDirectory: configDirectory(driver.env),
      port,
      calls: this.calls,
      instructions: this.instructions,
      memory: () => this.init?.memory_paths?.auto,
      lastWords: () => this.narrator.lastWords,
      settings: async () => (await settingsOf((await this.live).query)).effective,
      followMode: async () => (await this.live).controls.followMode(port.settings().mode),
      isRegistry: async (host) => (await sandbox.allowance()).registries.includes(host),
      prepareSandbox: (own) => {
        this.sandboxPrepared ??= Promise.all([this.live, sandbox.allowance(), agentRecords(driver.env, spec.cwd)]).then(
          ([{ query }, { caches }, records]) =>
            query.applyFlagSettings({ sandbox: sandbox.settings([...(spec.closed ?? []), ...records], caches, own) }),
        );
        return this.sandboxPrepared;
      },
    });
    this.live = this.start(spec.nativeId);
    // Whoever needs the program is told why it did not start.
    this.live.catch(() => {});
  }

  async run(input: TurnInput): Promise<TurnOutcome> {
    // A program that does not take the interrupt is closed by the hub, or has died.
    const turn = new Turn(this.narrator, () => void this.live.then(({ query }) => query.interrupt()).catch(() => {}));
    this.turn = turn;
    this.answering = this.launcher.turnStarting();
    this.begun = this.begin(turn, input).catch((error: unknown) => turn.finish(failed('program', messageOf(error))));
    const outcome = await turn.outcome;
    this.turn = undefined;
    this.answering();
    this.calls.clear();
    this.checkpoint.clear();
    return outcome;
  }

  async steer(input: TurnInput): Promise<boolean> {
    const { turn } = this;
    const [message] = await Promise.all([composeMessage(input, this.spec.remote), this.begun]);
    if (!turn || turn !== this.turn || turn.cut || turn.unanswered.size === 0) return false;
    turn.unanswered.add(message.uuid);
    this.program?.send(message);
    return true;
  }

  interrupt(): void {
    this.turn?.cutShort({ type: 'stopped' });
  }

  async commands(): Promise<SlashCommand[]> {
    const all = await (await this.live).query.supportedCommands();
    return all
      .filter(({ name, builtin }) => !(builtin && UNUSABLE.test(name)))
      .map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));
  }

  async rulesOn(command: string): Promise<'deny' | 'ask' | undefined> {
    const { permissions } = (await settingsOf((await this.live).query)).effective;
    return (['deny', 'ask'] as const).find((kind) => permissions?.[kind]?.some((rule) => namesCommand(rule, command)));
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.program?.close();
    // A turn whose program did not start ends with the reason.
    if (this.turn?.unanswered.size) this.turn.finish({ type: 'stopped' });
  }

  private async start(resume: string | null): Promise<Live> {
    const { launcher, spec, port } = this;
    const { env } = launcher.driver;
    const { model } = port.settings();
    const adopt = (program: Program) => {
      this.program = program;
      if (this.closed) void program.close();
    };
    try {
      const query = await launcher.start({ ...spec, resume, model, callbacks: this.checkpoint, adopt });
      const meter = new Meter(query, port);
      const servers = spec.trusted ? {} : ownServers(spec.cwd, env);
      // A server that this call leaves out is dropped.
      if (Object.keys(servers).length > 0)
        await query.setMcpServers({ ...servers, ...toolServer(spec.tools, port.callTool) });
      if (resume) await meter.resume();
      else meter.restart();
      const live = { query, meter, controls: new Controls(query, env, resume && !model ? undefined : model) };
      void this.listen(live);
      return live;
    } catch (error) {
      await this.program?.close();
      if (resume && messageOf(error).includes('No conversation found')) {
        this.lost = true;
        return this.start(null);
      }
      if (await launcher.sandbox.explains(messageOf(error))) return this.start(resume);
      port.emit({ type: 'exited' });
      throw new Error(`Claude Code did not start: ${messageOf(error)} Run \`crewdeck doctor\` to see what it needs.`);
    }
  }

  private async begin(turn: Turn, input: TurnInput): Promise<void> {
    const { controls } = await this.live;
    if (this.lost) this.narrator.notice('warning', LOST);
    const lost = this.lost ? ['The earlier part of this conversation was lost. Ask for what you need of it.'] : [];
    this.lost = false;
    const skipped = this.instructions?.take(this.spec.cwd) ?? [];
    this.unreadNotes = [...new Set([...this.unreadNotes, ...lost, ...skipped, ...input.notes])];
    const message = await composeMessage({ ...input, notes: this.unreadNotes }, this.spec.remote);
    try {
      await controls.beforeTurn(this.port.settings());
    } catch (error) {
      return turn.finish(failed('model', `Claude Code refused the session's model or effort: ${messageOf(error)}`));
    }
    if (turn.cut || this.closed) return turn.finish({ type: 'stopped' });
    turn.unanswered.add(message.uuid);
    this.program?.send(message);
  }

  private async listen(live: Live): Promise<void> {
    let end: unknown = 'It exited.';
    try {
      for await (const message of live.query) this.hear(live, message);
    } catch (error) {
      end = error;
    }
    if (this.closed) return;
    this.turn?.finish({ type: 'interrupted', message: `Claude Code ended mid-turn: ${this.program?.explain(end)}` });
    this.port.emit({ type: 'exited' });
  }

  private hear({ query, controls, meter }: Live, message: SDKMessage): void {
    this.narrator.hear(message);
    if (message.type === 'stream_event') {
      const { event } = message;
      if (event.type === 'message_start') {
        this.unreadNotes = [];
        this.answering?.();
        this.checkpoint.endSkillCommands();
      }
      if (event.type === 'message_delta' && event.delta.stop_reason === 'tool_use') void meter.refresh();
      return;
    }
    if (message.type === 'user' && message.parent_tool_use_id) void meter.refresh();
    if (message.type === 'rate_limit_event')
      this.port.emit({ type: 'rate_windows', windows: windowsOf(message.rate_limit_info) });
    if (message.type === 'conversation_reset') {
      meter.restart();
      this.saved = null;
    }
    if (isSaved(message)) this.saved = message.uuid;
    if (message.type === 'conversation_reset' || (message.type === 'system' && message.subtype === 'compact_boundary'))
      this.instructions?.forget();
    if (message.type === 'system' && 'permissionMode' in message && message.permissionMode)
      controls.permissionMode = message.permissionMode;
    if (message.type === 'system' && message.subtype === 'init') {
      this.identify(message.session_id);
      if (message.model !== this.init?.model) this.port.emit({ type: 'model', model: message.model });
      this.init = message;
    }
    if (message.type === 'result') {
      this.checkpoint.endSkillCommands();
      meter.report(message.modelUsage);
      // `/clear` starts a new conversation.
      this.identify(message.session_id);
      if (this.saved !== undefined)
        this.port.emit({ type: 'bookmark', bookmark: { nativeId: message.session_id, at: this.saved } });
      // A program that has ended meanwhile cannot answer, and its successor is asked.
      this.measureWindow(query).catch(() => {});
    }
    this.turn?.hear(message);
  }

  private identify(nativeId: string): void {
    if (nativeId !== this.nativeId) this.port.emit({ type: 'identified', nativeId });
    this.nativeId = nativeId;
  }

  /** The window that the program compacts at, which can be less than the model's. A summary makes no API call. */
  private async measureWindow(query: Query): Promise<void> {
    if (this.measuredModel === this.init?.model || this.narrator.contextUsed === 0) return;
    this.measuredModel = this.init?.model;
    const { maxTokens } = await query.getContextUsage({ detail: 'summary' });
    this.port.emit({ type: 'context', used: this.narrator.contextUsed, max: maxTokens });
  }
}
