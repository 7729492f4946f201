import * as z from 'zod';
import { gitMode, type Transition, type Version } from '../changes/index.ts';
import { limits, type Provider, poolName } from '../contract/index.ts';
import type { Access } from '../folders/index.ts';
import type { AgentPort, AgentSpec, TurnInput, TurnSettings } from '../providers/index.ts';
import type { Methods } from './peer.ts';
import { agentEvent, questions, toolRequest, turnOutcome } from './reports.ts';

// A socket has one channel for the runner itself, one for each attempt at a step, and one for each agent.

/** Hub and runner must agree on this. Raise it with any change here that the other side would not understand. */
export const PROTOCOL = 1;
export const LINK_CHANNEL = 'link';

/** The runner takes the hub's word. */
const given = <T>() => z.custom<T>(() => true).optional() as z.ZodType as z.ZodType<T, T>;
const none = z.null();
const id = z.string().regex(/^[\w-]{1,100}$/);
const label = z.string().regex(/^\P{C}{1,200}$/u);
const absolute = z.string().max(4096).startsWith('/');
const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const kind = z.enum(['file', 'link', 'directory', 'other']);

/** Git's own directory, in every spelling that some disk takes for it. */
const GIT_NAME = /^(\.git|git~1)[. ]*(:.*)?$/i;
const isWithin = (path: string) =>
  !/[\0\\]/.test(path) &&
  path.split('/').every((name) => !/^\.{0,2}$/.test(name) && !GIT_NAME.test(name.replace(/\p{Cf}/gu, '')));
const within = z.string().max(4096).refine(isWithin, 'must be a path within the folder');
export const isCarried = (path: string): boolean => within.safeParse(path).success;

const version = z
  .object({ mode: z.int(), data: z.base64().max(Math.ceil(limits.changedFileBytes / 3) * 4) })
  .nullable();
const change = z.object({ path: within, before: version, after: version });
type SentChange = z.output<typeof change>;

const encoded = (one: Version) => one && { mode: one.mode, data: one.data.toString('base64') };
const decoded = (one: SentChange['after']) => one && { mode: gitMode(one.mode), data: Buffer.from(one.data, 'base64') };
export const decodeChange = ({ path, before, after }: SentChange): Transition => ({
  path,
  before: decoded(before),
  after: decoded(after),
});

const BATCH_BYTES = 8 * 2 ** 20;

/** In batches that each fit a frame. */
export function encodeChanges(changes: Transition[]): SentChange[][] {
  const batches: SentChange[][] = [];
  let bytes = BATCH_BYTES;
  for (const { path, before, after } of changes) {
    if (bytes >= BATCH_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    bytes += path.length + (before?.data.length ?? 0) + (after?.data.length ?? 0);
    batches.at(-1)?.push({ path, before: encoded(before), after: encoded(after) });
  }
  return batches;
}

export const greeting = z.object({
  runnerId: id,
  name: label,
  pool: poolName,
  slots: z.int().min(1).max(1000),
  cores: z.int().min(1),
  home: absolute,
  privateDir: absolute,
});
export type Greeting = z.output<typeof greeting>;

export const hubLink = {
  /** Its shape never changes, so that any two versions can tell that they differ. */
  hello: {
    input: z.object({ protocol: z.int(), version: label, greeting: z.unknown() }),
    result: given<{ heartbeatMs: number }>(),
  },
  beat: { input: z.object({ load: z.number().min(0), draining: z.boolean() }) },
  /** The runner has opened `channel` for this attempt. False: the step is over. */
  claim: {
    input: z.object({ channel: id, workerId: id, runId: id, attempt: z.int() }),
    result: z.boolean(),
  },
} satisfies Methods;

export const hubAttempt = {
  /** The runner has given the attempt up. */
  quit: { input: none },
} satisfies Methods;

export interface Base {
  folderId: string;
  commit: string;
  /** The folder within its repository. */
  prefix: string;
}

export const runnerAttempt = {
  /** The latest commit that its cache of this folder has. */
  cached: { input: given<Base>(), result: objectId.nullable() },
  /** The next piece of a pack. */
  pack: { input: z.string() },
  /** The next of the card's changes so far. */
  changes: { input: given<SentChange[]>() },
  /** Makes the checkout out of what has been sent. `unfit`: the files whose changes do not apply. */
  checkOut: {
    input: given<Base & { cardId: string; shallow: string | null }>(),
    result: z.object({ root: absolute, files: absolute, unfit: z.array(within) }),
  },
  /** From here on, changes count. */
  begin: { input: none },
  collect: {
    input: none,
    result: z.object({
      changes: z.array(change).max(limits.commandFiles),
      skipped: z.array(z.object({ path: z.string().max(4096), reason: z.string().max(1000) })).max(100),
      more: z.boolean(),
    }),
  },
  stat: {
    input: z.string(),
    result: z.object({ kind, mode: z.int(), size: z.number(), mtimeMs: z.number(), ctimeMs: z.number() }).optional(),
  },
  list: { input: z.string(), result: z.array(z.object({ name: z.string(), kind })) },
  resolve: { input: z.string(), result: absolute },
  /** Reports the launcher as JSON, which is good until the call is cancelled. */
  confine: { input: given<Access>() },
  /** Reports the output. */
  shell: {
    input: given<{ command: string; cwd: string; launcher: string[]; env?: Record<string, string> }>(),
    result: z.int().nullable(),
  },
  attach: { input: given<{ path: string; data: string }>() },
  open: { input: given<{ channel: string; provider: Provider; spec: Omit<AgentSpec, 'hub'>; standing: Standing }>() },
  /** `done`: the step needs no other attempt. */
  end: { input: given<{ done: boolean }>() },
} satisfies Methods;

/** The answers that a driver needs without waiting. */
export interface Standing {
  settings: TurnSettings;
  nearLimit: boolean;
  recap: string[];
}

type Answer<Name extends 'gate' | 'callTool' | 'ask' | 'proposePlan'> = Awaited<ReturnType<AgentPort[Name]>>;

export const hubAgent = {
  emit: { input: agentEvent },
  gate: { input: toolRequest, result: given<Answer<'gate'>>() },
  callTool: {
    input: z.object({ name: label, input: z.unknown().optional() }),
    result: given<Answer<'callTool'>>(),
  },
  ask: { input: questions, result: given<Answer<'ask'>>() },
  proposePlan: { input: z.string().max(limits.replyChars), result: given<Answer<'proposePlan'>>() },
} satisfies Methods;

export const runnerAgent = {
  standing: { input: given<Partial<Standing>>() },
  run: { input: given<TurnInput>(), result: turnOutcome },
  steer: { input: given<TurnInput>(), result: z.boolean() },
  interrupt: { input: none },
  commands: {
    input: none,
    result: z.array(z.object({ name: label, description: z.string(), argumentHint: z.string() })),
  },
  rulesOn: { input: z.string(), result: z.enum(['deny', 'ask']).optional() },
  close: { input: none },
} satisfies Methods;
