import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { TokenCount } from './protocol.ts';

/** Two facts that the protocol lacks are read from the rollout, Codex's own record of a thread. */

const TAIL_BYTES = 128 * 1024;
const JUSTIFICATION = /justification"?\s*:\s*("(?:[^"\\]|\\.)*")/;

/** The latest entries that match, newest first. There are none if the file cannot be read. */
async function latest<Payload>(path: string, pattern: RegExp): Promise<Payload[]> {
  try {
    const { size } = await stat(path);
    for (let bytes = TAIL_BYTES; ; bytes *= 8) {
      const tail = await text(createReadStream(path, { start: Math.max(0, size - bytes) }));
      // The first and the last line may be cut.
      const lines = tail.split('\n').slice(1, -1);
      const found = lines.filter((line) => pattern.test(line.slice(0, 200)));
      if (found.length > 0 || bytes >= size) return found.reverse().map((line) => JSON.parse(line).payload);
    }
  } catch {
    return [];
  }
}

/**
 * Whether the model wants a command to leave the sandbox. The hook is not told, so this looks at the model's own words.
 * It only saves the user a second question: a miss is caught by Codex's approval request.
 */
export async function foreseeEscalation(
  rollout: string | null,
  callId: string,
  command: string,
): Promise<{ reason?: string } | undefined> {
  type Call = { call_id: string; input?: string; arguments?: string };
  const calls = rollout ? await latest<Call>(rollout, /"type":"(custom_tool|function)_call"/) : [];
  const direct = calls.find((call) => call.call_id === callId)?.arguments;
  const scripted = calls.flatMap((call) => call.input?.split('exec_command(') ?? []);
  const words = direct ?? scripted.find((part) => part.includes(JSON.stringify(command)));
  if (!words || !/sandbox_permissions"?\s*:\s*.require_escalated/.test(words)) return undefined;
  return {
    reason: JUSTIFICATION.exec(words)?.[1]
      ?.slice(1, -1)
      .replace(/\\(["\\])/g, '$1'),
  };
}

const countOf = (count: Record<string, number>): TokenCount => ({
  totalTokens: count.total_tokens ?? 0,
  inputTokens: count.input_tokens ?? 0,
  cachedInputTokens: count.cached_input_tokens ?? 0,
  cacheWriteInputTokens: count.cache_write_input_tokens,
  outputTokens: count.output_tokens ?? 0,
});

/** A thread's total as of its last model request. The protocol reports one only after that request's tools have run. */
export async function recordedUsage(
  rollout: string,
): Promise<{ threadId: string; model: string; total: TokenCount; last: TokenCount } | undefined> {
  type Entry = { thread_id: string; model: string } & Partial<
    Record<'usage' | 'thread_token_usage', Record<string, number>>
  >;
  const [entry] = await latest<Entry>(rollout, /"type":"token_usage_record"/);
  if (!entry?.thread_token_usage) return undefined;
  const [total, last] = [countOf(entry.thread_token_usage), countOf(entry.usage ?? {})];
  return { threadId: entry.thread_id, model: entry.model, total, last };
}
