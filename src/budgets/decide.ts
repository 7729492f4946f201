import { type Limit, levelOf, type Spend, UNPRICED_USD_PER_MILLION, WARN_AT } from '../contract/index.ts';

/** Where no token limit covers the tokens without a price, they count at a stand-in price. */
function dollarsOf({ tokens }: Limit, { costUsd, unpricedTokens }: Spend): number {
  return (costUsd ?? 0) + (tokens === null ? (unpricedTokens * UNPRICED_USD_PER_MILLION) / 1e6 : 0);
}

const usdShare = (limit: Limit, used: Spend) => (limit.usd === null ? 0 : dollarsOf(limit, used) / limit.usd);
const tokenShare = (limit: Limit, used: Spend) => (limit.tokens === null ? 0 : used.tokens / limit.tokens);

export const shareOf = (limit: Limit, used: Spend): number => Math.max(usdShare(limit, used), tokenShare(limit, used));

/** The limit that the inbox offers: each amount that is nearly used up grows by whole multiples of itself, to leave room. */
export function raised(limit: Limit, used: Spend): Limit {
  const grow = (amount: number | null, share: number) =>
    amount === null || levelOf(share) === 'ok' ? amount : amount * (Math.floor(share / WARN_AT + 1e-6) + 1);
  return { ...limit, usd: grow(limit.usd, usdShare(limit, used)), tokens: grow(limit.tokens, tokenShare(limit, used)) };
}

/** What a level is measured against. Under a new term, as after a raise or on a new day, a level can be crossed anew. */
export const termOf = ({ usd, tokens, per }: Limit, day: string): string =>
  JSON.stringify([usd, tokens, per === 'day' ? day : null]);
