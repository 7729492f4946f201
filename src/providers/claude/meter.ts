import type { ModelUsage, Query } from '@anthropic-ai/claude-agent-sdk/core';
import type { AgentPort, UsageCounter } from '../driver.ts';

/** With a subscription, each reading also asks Anthropic for the plan's limits. */
const SUBSCRIPTION_READING_MS = 60_000;

function counterOf([model, usage]: [string, ModelUsage]): UsageCounter {
  const tokens = {
    input: usage.inputTokens,
    output: usage.outputTokens,
    cacheRead: usage.cacheReadInputTokens,
    cacheWrite: usage.cacheCreationInputTokens,
  };
  // For a model that it does not know, the program makes up a price.
  return { key: model, model, tokens, costUsd: usage.costBasis === 'unknown' ? null : usage.costUSD };
}

const sizeOf = ({ tokens }: UsageCounter) => Object.values(tokens).reduce((sum, count) => sum + count);

/** Reports the program's running totals. They survive a clean exit, and after a crash go back to the last one. */
export class Meter {
  private sizes = new Map<string, number>();
  private reading = false;
  private stale = false;
  private nextReadingAt = 0;

  constructor(
    private readonly query: Query,
    private readonly port: AgentPort,
  ) {}

  /** Must be done before the first message. */
  async resume(): Promise<void> {
    this.restart((await this.read()).session.model_usage);
  }

  restart(totals: Record<string, ModelUsage> = {}): void {
    this.sizes = new Map();
    this.port.emit({ type: 'usage', counters: Object.entries(totals).map(counterOf), baseline: true });
  }

  /** A reading may be overtaken by a turn's result, and the hub would take its lower totals for a new start. */
  report(totals: Record<string, ModelUsage>): void {
    const counters = Object.entries(totals)
      .map(counterOf)
      .filter((counter) => sizeOf(counter) > (this.sizes.get(counter.key) ?? 0));
    for (const counter of counters) this.sizes.set(counter.key, sizeOf(counter));
    if (counters.length > 0) this.port.emit({ type: 'usage', counters });
  }

  /** Reads the totals within a turn, so that its cost shows as it runs and a crash does not lose it. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.reading || (Date.now() < this.nextReadingAt && !this.port.nearLimit())) return;
    const { sizes } = this;
    this.reading = true;
    this.stale = false;
    // The turn's result brings the totals too.
    const usage = await this.read().catch(() => undefined);
    this.reading = false;
    if (!usage || sizes !== this.sizes) return;
    this.report(usage.session.model_usage);
    if (usage.rate_limits_available) this.nextReadingAt = Date.now() + SUBSCRIPTION_READING_MS;
    if (this.stale) await this.refresh();
  }

  private read() {
    return this.query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
  }
}
