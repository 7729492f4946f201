import { addSpend, type Spend, type Tokens } from '../../contract/index.ts';
import type { UsageCounter } from '../../providers/index.ts';

/** Spend as it is stored and summed. */
export interface Tally {
  costUsd: number;
  tokens: number;
  unpricedTokens: number;
}

const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export const countTokens = (tokens: Tokens): number => KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

export const spendOf = (tally: Tally): Spend => addSpend([tally]);

/** What a cumulative counter has grown by. One that fell in any part has started again, so all of it is new. */
export function growth(before: UsageCounter | undefined, now: UsageCounter): UsageCounter {
  if (!before) return now;
  const tokens = { ...now.tokens };
  for (const kind of KINDS) tokens[kind] -= before.tokens[kind];
  const costUsd = typeof now.costUsd === 'number' ? now.costUsd - (before.costUsd ?? 0) : now.costUsd;
  // A program that saves and reloads its total may round it.
  const fell = KINDS.some((kind) => tokens[kind] < 0) || (costUsd ?? 0) < -1e-6;
  return fell ? now : { ...now, tokens, costUsd: costUsd && Math.max(costUsd, 0) };
}
