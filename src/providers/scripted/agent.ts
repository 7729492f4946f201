import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type SlashCommand } from '../../contract/index.ts';
import type { Agent, AgentPort, TurnInput, TurnOutcome } from '../driver.ts';
import { type Step, stepsFor } from './script.ts';
import { prepareCall, remoteCallOf, type ToolStep, type Workshop } from './tools.ts';

export const SCRIPTED_MODEL = 'script';
const CONTEXT_TOKENS = 200_000;

export class ScriptedAgent implements Agent {
  private turn: { abort: AbortController; inputs: TurnInput[] } | undefined;
  /** What a rate limit cut off; the next turn goes on with it. */
  private unplayed: Step[] | undefined;
  private ids = 0;
  private readonly used = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  private costUsd = 0;

  constructor(
    private readonly scriptFile: string | null,
    private readonly workshop: Workshop,
    private readonly port: AgentPort,
  ) {}

  async run(input: TurnInput): Promise<TurnOutcome> {
    const turn = { abort: new AbortController(), inputs: [input] };
    const { signal } = turn.abort;
    this.turn = turn;
    try {
      for (const { text, relayed } of turn.inputs) {
        this.workshop.memory.from = relayed?.sessionId ?? this.workshop.memory.from;
        const steps = this.unplayed ?? (await stepsFor(relayed?.words ?? text, this.scriptFile));
        this.unplayed = undefined;
        for (const [index, step] of steps.entries()) {
          signal.throwIfAborted();
          const outcome = await this.play(step, signal);
          if (outcome?.type === 'rate_limited') this.unplayed = steps.slice(index + 1);
          if (outcome) return outcome;
        }
      }
      return { type: 'completed' };
    } catch (error) {
      if (signal.aborted) return { type: 'stopped' };
      return { type: 'failed', failure: { cause: 'program', message: messageOf(error) } };
    } finally {
      this.turn = undefined;
    }
  }

  async steer(input: TurnInput): Promise<boolean> {
    return !!this.turn?.inputs.push(input);
  }

  interrupt(): void {
    this.turn?.abort.abort();
  }

  async commands(): Promise<SlashCommand[]> {
    return [];
  }

  async close(): Promise<void> {
    this.interrupt();
    await this.workshop.processes.kill();
  }

  /** Returns an outcome if the step ends the turn. */
  private async play(step: Step, signal: AbortSignal): Promise<TurnOutcome | undefined> {
    const { port } = this;
    if ('rateLimitMs' in step) return { type: 'rate_limited', retryInMs: step.rateLimitMs };
    if ('fail' in step) return { type: 'failed', failure: { cause: 'model', message: step.fail } };
    if ('crash' in step) {
      port.emit({ type: 'exited' });
      return { type: 'interrupted', message: step.crash };
    }
    if ('plan' in step) {
      const verdict = await port.proposePlan(step.plan);
      return verdict.type === 'deny' ? this.giveUp(verdict.reason, signal) : undefined;
    }
    if ('gather' in step) {
      const { memory } = this.workshop;
      memory.gathered = ((memory.gathered ?? 0) + 1) % step.gather;
      return memory.gathered === 0 ? undefined : { type: 'completed' };
    }
    if ('say' in step) await this.stream('text', step.say, step.everyMs, signal);
    else if ('think' in step) await this.stream('thinking', step.think, step.everyMs, signal);
    else if ('compact' in step) port.emit({ type: 'compacted', tokensBefore: null, tokensAfter: null });
    else if ('sayNotes' in step)
      await this.stream('text', this.turn?.inputs[0]?.notes.join('\n\n') ?? '', undefined, signal);
    else if ('waitMs' in step) await sleep(step.waitMs, undefined, { signal });
    else if ('todos' in step) port.emit({ type: 'todos', todos: step.todos });
    else if ('usage' in step) this.spend(step.usage);
    else if ('ask' in step) {
      const options = step.options.map((label) => ({ label, description: '' }));
      const reply = await port.ask([{ text: step.ask, header: '', options, multiple: step.multiple }]);
      if (reply.type === 'deny') return this.giveUp(reply.reason, signal);
      await this.stream('text', `Going with: ${reply.answers.flat().join(', ')}`, undefined, signal);
    } else return this.call(step, signal);
    return undefined;
  }

  /** The rest of a script builds on the step that was denied. */
  private async giveUp(reason: string, signal: AbortSignal): Promise<TurnOutcome> {
    signal.throwIfAborted();
    await this.stream('text', `I stopped here. ${reason}`, undefined, signal);
    return { type: 'completed' };
  }

  private async stream(kind: 'text' | 'thinking', text: string, everyMs: number | undefined, signal: AbortSignal) {
    const id = `text-${++this.ids}`;
    for (const word of everyMs === undefined ? [text] : text.split(/(?<=\s)(?=\S)/)) {
      if (everyMs !== undefined) await sleep(everyMs, undefined, { signal });
      const delta = word.replaceAll('{now}', () => (performance.timeOrigin + performance.now()).toFixed(3));
      this.port.emit({ type: 'text', id, kind, delta });
    }
    this.port.emit({ type: 'text_ended', id });
  }

  private spend({ input, output, costUsd }: { input: number; output: number; costUsd?: number }): void {
    this.used.input += input;
    this.used.output += output;
    this.costUsd += costUsd ?? 0;
    const model = this.port.settings().model ?? SCRIPTED_MODEL;
    const price = costUsd === undefined ? {} : { costUsd: this.costUsd };
    this.port.emit({ type: 'usage', counters: [{ key: 'process', model, tokens: { ...this.used }, ...price }] });
    this.port.emit({ type: 'context', used: Math.min(input + output, CONTEXT_TOKENS), max: CONTEXT_TOKENS });
  }

  private async call(step: ToolStep, signal: AbortSignal): Promise<TurnOutcome | undefined> {
    const { port } = this;
    const remote = this.workshop.remote && remoteCallOf(step);
    if (remote) {
      const { text, denied } = await port.callTool(...remote);
      signal.throwIfAborted();
      return denied ? this.giveUp(text, signal) : undefined;
    }
    const { perform, ...request } = await prepareCall(step, this.workshop, port);
    const { tool: name, title, action } = request;
    const id = `call-${++this.ids}`;
    const edits = action.kind === 'write' ? action.edits : [];
    port.emit({ type: 'tool_started', id, name, title, kind: action.kind, input: title, edits });
    const verdict = await port.gate({ ...request, callId: id });
    signal.throwIfAborted();
    if (verdict.type === 'deny') {
      port.emit({ type: 'tool_ended', id, ok: false, output: verdict.reason });
      return this.giveUp(verdict.reason, signal);
    }
    const print = (delta: string) => port.emit({ type: 'tool_output', id, delta });
    try {
      await perform(print, signal);
      port.emit({ type: 'tool_ended', id, ok: true });
    } catch (error) {
      signal.throwIfAborted();
      print(messageOf(error));
      port.emit({ type: 'tool_ended', id, ok: false });
    }
    return undefined;
  }
}
