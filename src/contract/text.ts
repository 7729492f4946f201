import type { Spend } from './session.ts';

/** The start of a text as one line. */
export function oneLine(text: string, max: number): string {
  const line = text
    .trimStart()
    .slice(0, max * 4)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > max ? `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}

export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${+(count / 1000).toFixed(1)}k` : `${+(count / 1e6).toFixed(1)}M`;
}

/** Tokens without a known price are named as such; they never read as $0. */
export function formatSpend({ costUsd, unpricedTokens }: Spend): string {
  const unpriced = `${formatTokens(unpricedTokens)} tokens, price unknown`;
  if (costUsd === null) return unpriced;
  const dollars = costUsd > 0 && costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`;
  return unpricedTokens > 0 ? `${dollars} + ${unpriced}` : dollars;
}
