import { randomUUID } from 'node:crypto';
import type { Tokens } from '../../contract/index.ts';
import type { AgentPort, UsageCounter } from '../driver.ts';
import type { TokenCount, TokenUsage } from './protocol.ts';
import { recordedUsage } from './rollout.ts';

function tokensOf(count: TokenCount, less?: Tokens): Tokens {
  const { inputTokens, cachedInputTokens, cacheWriteInputTokens = 0, outputTokens } = count;
  return {
    input: Math.max(0, inputTokens - cachedInputTokens - cacheWriteInputTokens - (less?.input ?? 0)),
    output: Math.max(0, outputTokens - (less?.output ?? 0)),
    cacheRead: Math.max(0, cachedInputTokens - (less?.cacheRead ?? 0)),
    cacheWrite: Math.max(0, cacheWriteInputTokens - (less?.cacheWrite ?? 0)),
  };
}

/** Reports usage and context. Codex keeps a running total for each thread, which outlives the process. */
export class Meter {
  private readonly subagents = new Map<string, { key: string; inherited: Tokens }>();
  private readonly rollouts = new Set<string>();
  private readonly highest = new Map<string, number>();
  /** What an adopted thread had used before, until its first request here. */
  private past: Map<string, UsageCounter> | undefined;
  private used: number | null = null;
  private beforeCompaction: number | null = null;

  constructor(private readonly port: AgentPort) {}

  async open(rollout: string | null, adopted: boolean): Promise<void> {
    if (adopted) this.past = new Map();
    if (rollout) await this.catchUp([rollout], adopted);
  }

  /** `current`: it is of the running turn, and not the total that Codex repeats on resuming. */
  main(threadId: string, model: string, { total, last, modelContextWindow: max }: TokenUsage, current: boolean): void {
    this.used = last.totalTokens;
    this.report(threadId, model, { total, last }, !current);
    this.port.emit({ type: 'context', used: this.used, max });
  }

  /** Counts the requests that Codex has recorded and not reported: those of a review, and one cut off by a crash. */
  async catchUp(rollouts: Iterable<string> = this.rollouts, earlier = false): Promise<void> {
    for (const rollout of rollouts) {
      this.rollouts.add(rollout);
      const usage = await recordedUsage(rollout);
      if (usage && !this.subagents.has(usage.threadId)) this.report(usage.threadId, usage.model, usage, earlier);
    }
  }

  /** A subagent's total may start from that of the thread it was forked from. */
  subagent(threadId: string, model: string, { total, last }: TokenUsage): void {
    const start = this.subagents.get(threadId) ?? { key: randomUUID(), inherited: tokensOf(total, tokensOf(last)) };
    this.subagents.set(threadId, start);
    this.port.emit({ type: 'usage', counters: [{ key: start.key, model, tokens: tokensOf(total, start.inherited) }] });
  }

  compaction(ended: boolean): void {
    if (ended) this.port.emit({ type: 'compacted', tokensBefore: this.beforeCompaction, tokensAfter: this.used });
    else this.beforeCompaction = this.used;
  }

  /** Either source may lag behind the other, and the hub takes a total that fell for a new one. */
  private report(
    key: string,
    model: string,
    { total, last }: Pick<TokenUsage, 'total' | 'last'>,
    earlier: boolean,
  ): void {
    const sum = total.inputTokens + total.outputTokens;
    if (sum <= (this.highest.get(key) ?? 0)) return;
    this.highest.set(key, sum);
    const counter = { key, model, tokens: tokensOf(total) };
    // A fork says nothing of what it has inherited until its first request.
    if (!earlier && this.past?.has(key) === false)
      this.writeOff({ key, model, tokens: tokensOf(total, tokensOf(last)) });
    if (!earlier) this.past = undefined;
    if (this.past) this.writeOff(counter);
    else this.port.emit({ type: 'usage', counters: [counter] });
  }

  private writeOff(counter: UsageCounter): void {
    if (this.past)
      this.port.emit({ type: 'usage', counters: [...this.past.set(counter.key, counter).values()], baseline: true });
  }
}
