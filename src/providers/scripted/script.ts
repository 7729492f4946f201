import { readFile } from 'node:fs/promises';
import * as z from 'zod';

const count = z.number().min(0);

const step = z.union([
  /** `everyMs` streams it word by word at that pace. `{now}` becomes the time at which the word is sent. */
  z.strictObject({ say: z.string(), everyMs: count.optional() }),
  z.strictObject({ think: z.string(), everyMs: count.optional() }),
  z.strictObject({ read: z.string() }),
  z.strictObject({ write: z.string(), text: z.string() }),
  z.strictObject({ edit: z.string(), from: z.string(), to: z.string() }),
  z.strictObject({ run: z.string(), reason: z.string().optional() }),
  z.strictObject({ tool: z.string(), input: z.string().default(''), result: z.string().default('') }),
  /**
   * One of Crewdeck's own tools. In its input, the value `$from` becomes the id of the agent whose message this is,
   * `$last.FIELD` a field of the previous call's result, and `$chat:TITLE` the id of the agent with that title.
   */
  z.strictObject({ call: z.string(), input: z.unknown().optional() }),
  z.strictObject({ ask: z.string(), options: z.array(z.string()).default([]), multiple: z.boolean().default(false) }),
  z.strictObject({ plan: z.string() }),
  z.strictObject({
    todos: z.array(z.strictObject({ text: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })),
  }),
  /** Adds to the process's counter. Without `costUsd`, the model's price is looked up. */
  z.strictObject({ usage: z.strictObject({ input: count, output: count, costUsd: count.optional() }) }),
  /** Ends the turn, except every so many times that the session comes to it. */
  z.strictObject({ gather: z.int().min(1) }),
  /** Reports a compaction. */
  z.strictObject({ compact: z.literal(true) }),
  /** Says what the hub has given it beside the message. */
  z.strictObject({ sayNotes: z.literal(true) }),
  z.strictObject({ waitMs: count }),
  z.strictObject({ rateLimitMs: count }),
  z.strictObject({ fail: z.string() }),
  z.strictObject({ crash: z.string() }),
]);
const steps = z.array(step);
/** The first scene whose `when` occurs in the message is played; one without `when` always fits. */
const scenes = z.array(z.strictObject({ when: z.string().default(''), steps }));

export type Step = z.output<typeof step>;
export type Scenes = z.input<typeof scenes>;

function parse<T>(schema: z.ZodType<T>, json: string, source: string): T {
  const result = schema.safeParse(JSON.parse(json));
  if (!result.success) throw new Error(`${source} is not a script:\n${z.prettifyError(result.error)}`);
  return result.data;
}

export const readScenes = async (file: string) => parse(scenes, new TextDecoder().decode(await readFile(file)), file);

/** A message that is a JSON list of steps is its own script. Any other is looked up in `file`, or else echoed. */
export async function stepsFor(message: string, file: string | null): Promise<Step[]> {
  if (/^\s*\[\s*\{/.test(message)) return parse(steps, message, 'The message');
  const scene = file && (await readScenes(file)).find(({ when }) => message.toLowerCase().includes(when.toLowerCase()));
  return scene ? scene.steps : [{ say: message }];
}
