import { randomUUID } from 'node:crypto';
import type { Tokens } from '../../contract/index.ts';
import type { AgentPort } from '../driver.ts';
import type { TokenCount, TokenUsage } from './protocol.ts';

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
  private used: number | null = null;
  private beforeCompaction: number | null = null;

  constructor(private readonly port: AgentPort) {}

  main(threadId: string, model: string, { total, last, modelContextWindow: max }: TokenUsage): void {
    this.used = last.totalTokens;
    this.port.emit({ type: 'usage', counters: [{ key: threadId, model, tokens: tokensOf(total) }] });
    this.port.emit({ type: 'context', used: this.used, max });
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
}
