import * as z from 'zod';
import type { Question } from '../contract/index.ts';
import type { AgentEvent, ToolRequest, TurnOutcome } from '../providers/index.ts';

// What an agent on a runner may tell the hub. A runner is trusted less than the user, so all of it is checked.

const id = z.string().max(500);
const text = z.string();
const path = z.string().max(8192);
const count = z.number().min(0);
const edits = z.array(
  z.object({
    path,
    op: z.enum(['add', 'update', 'delete']),
    movedTo: path.optional(),
    whole: z.boolean().optional(),
    patch: text,
    truncated: z.boolean().optional(),
  }),
);

export const toolRequest = z.object({
  callId: id,
  tool: id,
  title: text,
  action: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('read'), paths: z.array(path) }),
    z.object({ kind: z.literal('write'), edits }),
    z.object({
      kind: z.literal('command'),
      command: text,
      cwd: path,
      sandbox: z.enum(['none', 'read-only', 'workspace']),
    }),
    z.object({ kind: z.literal('other'), input: text, effect: z.enum(['none', 'reads', 'unknown']) }),
  ]),
  reason: text.optional(),
  programRules: z.enum(['undecided', 'ask']).optional(),
}) satisfies z.ZodType<ToolRequest>;

export const questions = z.array(
  z.object({
    text,
    header: text,
    options: z.array(z.object({ label: text, description: text })),
    multiple: z.boolean(),
  }),
) satisfies z.ZodType<Question[]>;

/** These concern the runner's own account, its saved conversation, or when a change was made, so they stay there. */
const UNSENT = ['bookmark', 'rate_windows', 'tool_backgrounded', 'ungated_command', 'ungated_write'] as const;
export type SentEvent = Exclude<AgentEvent, { type: (typeof UNSENT)[number] }>;
export const isSent = (event: AgentEvent): event is SentEvent => !UNSENT.some((type) => type === event.type);

const event = <Type extends SentEvent['type'], Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const agentEvent = z.discriminatedUnion('type', [
  event('identified', { nativeId: id }),
  event('model', { model: id }),
  event('text', { id, kind: z.enum(['text', 'thinking']), delta: text, parentId: id.optional() }),
  event('text_ended', { id }),
  event('tool_started', {
    id,
    name: id,
    title: text,
    kind: z.enum(['read', 'write', 'command', 'other']),
    input: text,
    edits: edits.optional(),
    parentId: id.optional(),
  }),
  event('tool_output', { id, delta: text }),
  event('tool_ended', { id, ok: z.boolean(), output: text.optional(), edits: edits.optional() }),
  event('todos', {
    todos: z
      .array(z.object({ text: text.max(10_000), status: z.enum(['pending', 'in_progress', 'completed']) }))
      .max(1000),
  }),
  event('context', { used: count, max: count.nullable() }),
  event('compacted', { tokensBefore: count.nullable(), tokensAfter: count.nullable() }),
  event('usage', {
    counters: z
      .array(
        z.object({
          key: id,
          model: id,
          tokens: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count }),
          costUsd: count.nullish(),
        }),
      )
      .max(1000),
    baseline: z.boolean().optional(),
  }),
  event('notice', { level: z.enum(['info', 'warning']), text: text.max(100_000) }),
  event('exited', {}),
]) satisfies z.ZodType<SentEvent>;

const message = text.transform((long) => long.slice(0, 10_000));

/** A runner cannot lay the blame on the hub, which would spare it the count of crashes. */
export const turnOutcome = z.discriminatedUnion('type', [
  z.object({ type: z.literal('completed') }),
  z.object({ type: z.literal('stopped') }),
  z.object({ type: z.literal('interrupted'), message }),
  z.object({
    type: z.literal('failed'),
    failure: z.object({ cause: z.enum(['auth', 'billing', 'program', 'folder', 'model']), message }),
  }),
  z.object({ type: z.literal('rate_limited'), retryInMs: count.nullable() }),
]) as z.ZodType<TurnOutcome, TurnOutcome>;
