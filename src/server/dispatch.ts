import type * as z from 'zod';
import type { Secrets } from '../connections/index.ts';
import {
  type CredentialKind,
  type Handlers,
  type Operation,
  type OperationName,
  Refusal,
  type SessionKind,
} from '../contract/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { assertModest, parseJson } from './json.ts';
import { createOnce } from './once.ts';
import { createRateLimit } from './rate.ts';
import { loadSchemas } from './schemas.ts';

const SHOWN_ISSUES = 5;

const CALLERS = {
  stranger: 'a stranger',
  user: 'the user',
  outside: 'an outside program',
  session: 'this agent',
  runner: 'a runner',
};

export type Caller =
  | { type: 'stranger' }
  | { type: 'outside' }
  | { type: 'runner' }
  | { type: 'user'; credential?: { id: string; kind: CredentialKind } }
  | { type: 'session'; id: string; kind: SessionKind };

export function mayCall(caller: Caller, { caller: allowed }: Operation): boolean {
  if (caller.type === 'session') return typeof allowed !== 'string' && allowed.includes(caller.kind);
  return allowed === 'anyone' || allowed === caller.type;
}

export interface Invocation {
  name: string;
  caller: Caller;
  /** Gives the input as JSON. It is read only once the caller is known to have the right. */
  body(): Promise<string>;
  idempotencyKey: string | undefined;
  signal: AbortSignal;
  peer?: string;
}

function describeIssue(issue: z.core.$ZodIssue): { field: string; problem: string } {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path;
  const field = path.join('.').slice(0, 100) || 'input';
  if (issue.code === 'unrecognized_keys') return { field, problem: 'there is no such field' };
  if (issue.code === 'invalid_type' && issue.input === undefined) return { field, problem: 'is required' };
  if (issue.code === 'invalid_key') return { field, problem: issue.issues[0]?.message ?? issue.message };
  return { field, problem: issue.message.replace(/^Invalid (input|option): /, '') };
}

function parseInput(operation: Operation, body: string): unknown {
  assertModest(body);
  const result = operation.input.safeParse(parseJson(body || '{}'), { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, SHOWN_ISSUES).map(describeIssue);
  throw new Refusal(
    'invalid',
    `${issues.map(({ field, problem }) => `${field}: ${problem}`).join('; ')}.`,
    issues[0]?.field,
  );
}

/** The one way in to every operation: right, rate, input, idempotency, handler. Resolves to the result as JSON. */
export function createDispatch(store: Store, clock: Clock, secrets: Secrets, handlers: Handlers) {
  const once = createOnce(store, clock);
  const countCall = createRateLimit(clock);

  return async ({ name, caller, body, idempotencyKey, signal, peer }: Invocation): Promise<string> => {
    const { operations } = await loadSchemas();
    const operation: Operation | undefined = Object.hasOwn(operations, name)
      ? operations[name as OperationName]
      : undefined;
    if (caller.type === 'stranger' && operation?.caller !== 'anyone') {
      throw new Refusal('unauthorized', 'Sign in with `crewdeck open`, or send a token from `crewdeck token new`.');
    }
    if (!operation) throw new Refusal('not_found', `There is no operation "${name.slice(0, 100)}".`);
    if (!mayCall(caller, operation))
      throw new Refusal('forbidden', `${name} is not for ${CALLERS[caller.type]} to call.`);
    countCall(caller);
    const text = await body();
    const input = parseInput(operation, text);
    const run = () => {
      const sessionId = caller.type === 'session' ? caller.id : '';
      const credential = caller.type === 'user' ? caller.credential : undefined;
      const result = handlers[name as OperationName](input as never, { signal, sessionId, credential, peer });
      // If the commit fails, the caller hears of that, and nobody awaits the handler.
      if (result instanceof Promise) result.catch(() => {});
      return result;
    };
    if (operation.kind === 'query') return JSON.stringify(await run());
    if (idempotencyKey && operation.kind === 'mutation') return once(idempotencyKey, secrets.digest(name + text), run);
    return JSON.stringify(await store.transaction(run));
  };
}

export type Dispatch = ReturnType<typeof createDispatch>;
