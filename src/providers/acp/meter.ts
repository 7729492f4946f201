import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk';
import type { AgentPort } from '../driver.ts';
import { stringAt, valueAt } from './fields.ts';

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** An agent may report its conversation's cost so far, and the tokens of each prompt. Without a cost, those are priced. */
export class Meter {
  model = 'unknown';
  private reportsCost = false;

  constructor(private readonly port: AgentPort) {}

  context({ used, size, cost }: UsageUpdate): void {
    this.port.emit({ type: 'context', used, max: size || null });
    // Agents report zero for a model whose price they do not know.
    if (cost?.currency !== 'USD' || cost.amount === 0) return;
    this.reportsCost = true;
    const counter = { key: 'conversation', model: this.model, tokens: NO_TOKENS, costUsd: cost.amount };
    this.port.emit({ type: 'usage', counters: [counter] });
  }

  prompt(response: PromptResponse): void {
    const count = (name: string) => Number(valueAt(response, 'usage', `${name}Tokens`)) || 0;
    const [cacheRead, cacheWrite] = [count('cachedRead'), count('cachedWrite')];
    // Gemini CLI counts cached tokens as input too, and names the model that `auto` chose.
    const quota = valueAt(response._meta, 'quota');
    const input = count('input') - (quota ? cacheRead : 0);
    const tokens = { input, output: count('output') + count('thought'), cacheRead, cacheWrite };
    if (Object.values(tokens).every((amount) => amount === 0)) return;
    const model = stringAt(quota, 'model_usage', 0, 'model') ?? this.model;
    const counter = { key: 'prompt', model, tokens, ...(this.reportsCost && { costUsd: 0 }) };
    // The hub's counters are cumulative, so this one is taken back to zero first.
    this.port.emit({ type: 'usage', counters: [{ ...counter, tokens: NO_TOKENS }, counter] });
  }
}
