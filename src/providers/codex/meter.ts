import { randomUUID } from 'node:crypto';
import type { Tokens } from '../../contract/index.ts';
import type { AgentPort } from '../driver.ts';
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
  private used: number | null = null;
  private beforeCompaction: number | null = null;

  constructor(private readonly port: AgentPort) {}

  main(threadId: string, model: string, { total, last, modelContextWindow: max }: TokenUsage): void {
    this.used = last.totalTokens;
    this.report(threadId, model, total);
    this.port.emit({ type: 'context', used: this.used, max });
  }

  /** Counts the requests that Codex has recorded and not reported: those of a review, and one cut off by a crash. */
  async catchUp(rollouts: Iterable<string> = this.rollouts): Promise<void> {
    for (const rollout of rollouts) {
      this.rollouts.add(rollout);
      const usage = await recordedUsage(rollout);
      if (usage && !this.subagents.has(usage.threadId)) this.report(usage.threadId, usage.model, usage.total);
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
  private report(key: string, model: string, total: TokenCount): void {
    const sum = total.inputTokens + total.outputTokens;
    if (sum <= (this.highest.get(key) ?? 0)) return;
    this.highest.set(key, sum);
    this.port.emit({ type: 'usage', counters: [{ key, model, tokens: tokensOf(total) }] });
  }
}
