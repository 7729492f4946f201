import { createRequire } from 'node:module';
import type { Tokens } from '../../contract/index.ts';

// The table is large and is needed inside a transaction, so it is loaded on first use and synchronously.
const require = createRequire(import.meta.url);

/** The list price of one model request, from the bundled table; null for a model that it lacks. */
export function priceOf(model: string, { input, output, cacheRead, cacheWrite }: Tokens): number | null {
  const { calcPrice }: typeof import('@pydantic/genai-prices') = require('@pydantic/genai-prices');
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  // The table also lists models without any rate.
  return calcPrice(usage, model)?.total_price || null;
}
