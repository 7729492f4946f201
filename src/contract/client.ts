import type { Input, OperationName, Output } from './operations.ts';
import { messageOf, Refusal, type RefusalCode } from './refusal.ts';

/** Posts a body and returns the reply; rejects only if no reply came. */
export type Post = (
  path: string,
  headers: Record<string, string>,
  body: string,
) => Promise<{ status: number; text: string }>;

export type Call = <Name extends OperationName>(name: Name, input: Input<Name>) => Promise<Output<Name>>;

const RETRY_MS = [100, 400, 1500];

/** What is not JSON comes from a proxy or tunnel that could not reach the hub. */
function read({ status, text }: Awaited<ReturnType<Post>>) {
  try {
    return { ok: status === 200, value: JSON.parse(text) };
  } catch {
    throw new Error(`something else replied, with status ${status}.`);
  }
}

/** A call whose connection drops is repeated under the same idempotency key, so it takes effect once. */
export function createClient(post: Post, token: () => string | null): Call {
  return async (name, input) => {
    const credential = token();
    const headers = {
      'content-type': 'application/json',
      'idempotency-key': crypto.getRandomValues(new Uint32Array(4)).join('-'),
      ...(credential && { authorization: `Bearer ${credential}` }),
    };
    const body = JSON.stringify(input);
    for (let attempt = 0; ; attempt++) {
      const reply = await post(`/api/${name}`, headers, body)
        .then(read)
        .catch(async (error: unknown) => {
          const delay = RETRY_MS[attempt];
          if (delay === undefined) throw new Refusal('unreachable', `The hub does not answer: ${messageOf(error)}`);
          await new Promise((resolve) => setTimeout(resolve, delay));
        });
      if (!reply) continue;
      if (reply.ok) return reply.value;
      const { error }: { error: { code: RefusalCode; message: string; field?: string } } = reply.value;
      throw new Refusal(error.code, error.message, error.field);
    }
  };
}
