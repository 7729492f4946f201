import type {
  ContentBlock,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { SlashCommand } from '../../contract/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { Agent, AgentPort, AgentSpec, TurnInput, TurnOutcome } from '../driver.ts';
import { type Conversation, openConversation } from './conversation.ts';
import { outcomeOf } from './failures.ts';
import { Meter } from './meter.ts';
import { Narrator } from './narrator.ts';
import { type Program, type Setup, startProgram } from './program.ts';
import { compose, fromHub, LEFT_PLAN, PLAN_ACCEPTED, PLAN_NOTE, planIn } from './prompt.ts';

/** An agent lists its commands unasked, soon after a conversation opens, or never. */
const COMMANDS_MS = 1000;
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };
const CUT_SHORT: Partial<Record<StopReason, string>> = {
  max_tokens: 'The agent stopped at its token limit.',
  max_turn_requests: 'The agent stopped at its limit of model requests.',
  refusal: 'The model refused to go on.',
};

interface Turn {
  narrator: Narrator;
  abort: AbortController;
  /** Set while a prompt is under way. What an agent replays of its history comes before. */
  prompting?: Conversation;
  /** Its first prompt carries the instructions. */
  instructs?: boolean;
  /** The reasons for denials, and whether the model has been told each. */
  denials: Map<string, boolean>;
  /** opencode asks twice about a call that leaves the folder; the user is asked once. */
  allowed: Set<string>;
  /** The first call that the program made unasked. */
  unasked?: string;
}

/** One conversation, in a process of its own. */
export class AcpAgent implements Agent {
  private program: Program | undefined;
  private conversation: Promise<Conversation> | undefined;
  private turn: Turn | undefined;
  private model: string | undefined;
  private instructed = false;
  private planning = false;
  /** Notes that wait for a message that is no slash command. */
  private notes: string[] = [];
  private listed: SlashCommand[] | undefined;
  private onListed = () => {};
  private closed = false;
  private readonly meter: Meter;

  constructor(
    private readonly setup: Setup,
    private readonly spec: AgentSpec,
    private readonly port: AgentPort,
  ) {
    this.meter = new Meter(port);
  }

  async run(input: TurnInput): Promise<TurnOutcome> {
    const { known } = this.setup;
    const narrator = new Narrator(this.port, this.spec.cwd, known, (title) => this.noteUnasked(turn, title));
    const turn: Turn = { narrator, abort: new AbortController(), denials: new Map(), allowed: new Set() };
    this.turn = turn;
    let outcome: TurnOutcome;
    try {
      outcome = await this.converse(turn, await this.open(), input);
    } catch (error) {
      const { program } = this;
      outcome = program?.isGone() ? { type: 'interrupted', message: await program.ended } : outcomeOf(error, known);
    }
    this.turn = undefined;
    narrator.endText();
    if (!this.conversation || this.program?.isGone()) this.port.emit({ type: 'exited' });
    if (known && turn.unasked !== undefined) {
      const message = `The agent went past the gate with "${turn.unasked}", so it was stopped. Check its own settings and version.`;
      return { type: 'failed', failure: { cause: 'program', message } };
    }
    return turn.abort.signal.aborted ? { type: 'stopped' } : outcome;
  }

  /** The protocol has no way to add to a running prompt. */
  async steer(): Promise<boolean> {
    return false;
  }

  interrupt(): void {
    this.turn?.abort.abort();
    const { program, sessionId } = this.turn?.prompting ?? {};
    // It fails only if the program has gone, which ends the turn too.
    program?.agent.notify('session/cancel', { sessionId }).catch(() => {});
  }

  async commands(): Promise<SlashCommand[]> {
    await this.open();
    if (!this.listed) await within(systemClock, COMMANDS_MS, new Promise<void>((resolve) => (this.onListed = resolve)));
    return this.listed ?? [];
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.setup.processes.kill();
    await this.program?.ended;
  }

  private open(): Promise<Conversation> {
    this.conversation ??= this.start().catch(async (error: unknown) => {
      this.program = undefined;
      await this.setup.processes.kill();
      this.conversation = undefined;
      throw error;
    });
    return this.conversation;
  }

  private async start(): Promise<Conversation> {
    const program = await startProgram(this.setup, this.spec, {
      update: (update) => this.hear(update),
      permit: (request, signal) => this.permit(request, signal),
    });
    if (this.closed) throw new Error('The session was closed while its agent started.');
    this.program = program;
    const conversation = await openConversation(program, this.spec);
    void program.ended.then(() => this.turn || this.port.emit({ type: 'exited' }));
    this.model = conversation.initial;
    this.instructed = !conversation.isNew;
    return conversation;
  }

  private async converse(turn: Turn, conversation: Conversation, input: TurnInput): Promise<TurnOutcome> {
    const { port } = this;
    const { program, sessionId } = conversation;
    for (const text of conversation.warnings.splice(0)) port.emit({ type: 'notice', level: 'warning', text });
    const model = port.settings().model ?? conversation.initial;
    if (model && model !== this.model) await conversation.choose(program.agent, sessionId, model);
    this.model = model;
    if (model) {
      this.meter.model = model;
      port.emit({ type: 'model', model });
    }
    const takesImages = !!program.greeting.agentCapabilities?.promptCapabilities?.image;
    let prompt: ContentBlock[] | undefined = await compose(input, await this.notesFor(turn, input), takesImages);
    while (prompt && !turn.abort.signal.aborted) {
      turn.prompting = conversation;
      turn.narrator.lastWords = '';
      const response = await program.agent.request('session/prompt', { sessionId, prompt });
      this.identify(turn);
      turn.prompting = undefined;
      turn.narrator.endText();
      this.meter.prompt(response);
      if (response.stopReason === 'cancelled') return { type: 'stopped' };
      const message = CUT_SHORT[response.stopReason];
      if (message) return { type: 'failed', failure: { cause: 'model', message } };
      const sequel = await this.sequelOf(turn);
      prompt = sequel.length > 0 ? [fromHub(sequel)] : undefined;
    }
    return { type: 'completed' };
  }

  private async notesFor(turn: Turn, { text, relayed, notes }: TurnInput): Promise<string[]> {
    this.notes.push(...notes);
    const name = relayed ? undefined : /^\/(\S+)/.exec(text)?.[1];
    if (name && (await this.commands()).some((command) => command.name.split(' ')[0] === name)) return [];
    const wasPlanning = this.planning;
    this.planning = this.port.settings().mode === 'plan';
    turn.instructs = !this.instructed;
    const instructions = turn.instructs ? [this.spec.instructions] : [];
    return [
      ...instructions,
      ...this.notes.splice(0),
      ...(this.planning ? [PLAN_NOTE] : wasPlanning ? [LEFT_PLAN] : []),
    ];
  }

  /** What the protocol cannot say during a prompt follows it within the turn: a plan's verdict, or why a call was denied. */
  private async sequelOf({ narrator, denials, abort }: Turn): Promise<string[]> {
    const plan = this.port.settings().mode === 'plan' && planIn(narrator.lastWords);
    if (plan) {
      denials.clear();
      const verdict = await this.port.proposePlan(plan, abort.signal);
      this.planning = verdict.type === 'deny';
      return [verdict.type === 'allow' ? PLAN_ACCEPTED : verdict.reason];
    }
    const untold = [...denials].flatMap(([reason, told]) => (told ? [] : reason));
    for (const reason of untold) denials.set(reason, true);
    return untold.map((reason) => `A tool call of yours was denied. ${reason}`);
  }

  private hear(update: SessionUpdate): void {
    if (update.sessionUpdate === 'available_commands_update') {
      this.listed = update.availableCommands.map(({ name, description, input }) => ({
        name,
        description,
        argumentHint: input?.hint ?? '',
      }));
      this.onListed();
    } else if (update.sessionUpdate === 'usage_update') this.meter.context(update);
    else if (this.turn?.prompting) {
      this.identify(this.turn);
      this.turn.narrator.tell(update);
    }
  }

  /** A conversation is worth resuming once it holds the instructions. An agent may drop a prompt that failed. */
  private identify({ instructs, prompting }: Turn): void {
    if (this.instructed || !instructs || !prompting) return;
    this.instructed = true;
    this.port.emit({ type: 'identified', nativeId: prompting.sessionId });
  }

  /** Only ever for this once: an "always" would keep the next call from the gate. */
  private async permit({ toolCall, options }: RequestPermissionRequest, signal: AbortSignal) {
    const { turn } = this;
    if (!turn?.prompting) return CANCELLED;
    const request = await turn.narrator.asks(toolCall);
    if (!request) return CANCELLED;
    const key = JSON.stringify([request.callId, request.action]);
    const verdict = turn.allowed.has(key)
      ? ({ type: 'allow' } as const)
      : await this.port.gate({ ...request, signal: AbortSignal.any([signal, turn.abort.signal]) });
    if (turn.abort.signal.aborted) return CANCELLED;
    if (verdict.type === 'allow' && this.setup.known?.asksEarly) turn.allowed.add(key);
    if (verdict.type === 'deny') {
      turn.narrator.refused(request.callId, verdict.reason);
      if (!turn.denials.has(verdict.reason)) turn.denials.set(verdict.reason, false);
    }
    const option = options.find(({ kind }) => kind === (verdict.type === 'allow' ? 'allow_once' : 'reject_once'));
    return option ? ({ outcome: { outcome: 'selected', optionId: option.optionId } } as const) : CANCELLED;
  }

  private noteUnasked(turn: Turn, title: string): void {
    if (turn.unasked !== undefined) return;
    turn.unasked = title;
    if (this.setup.known) void this.setup.processes.kill();
    else this.port.emit({ type: 'notice', level: 'warning', text: `The agent did not ask before "${title}".` });
  }
}
