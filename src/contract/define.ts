import * as z from 'zod';
import type { SessionKind } from './session.ts';

/**
 * `anyone` needs no credential. `outside` is an agent program that Crewdeck does not run, through `crewdeck mcp`. A list
 * names the kinds of session whose agents have the operation as a tool.
 */
export type CallerKind = 'anyone' | 'user' | 'outside' | readonly SessionKind[];

export const EVERY_SESSION = ['interactive', 'worker', 'subagent', 'brain'] as const;

export interface Operation<Input extends z.ZodType = z.ZodType, Output = unknown> {
  summary: string;
  /** A mutation honours the `Idempotency-Key` header. One whose result is `secret` does not, as that stores the result. */
  kind: 'query' | 'mutation' | 'secret';
  caller: CallerKind;
  input: Input;
  /** Carries the result's type; never set. */
  output?: Output;
}

const define =
  (kind: Operation['kind']) =>
  <Output>(summary: string, caller: CallerKind = 'user') =>
  <Shape extends z.ZodRawShape>(shape: Shape): Operation<z.ZodObject<Shape, z.core.$strict>, Output> => ({
    summary,
    kind,
    caller,
    input: z.strictObject(shape),
  });

export const query = define('query');
export const mutation = define('mutation');
export const secretMutation = define('secret');

export function inputSchemaOf({ input }: Operation) {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { ...schema, type: 'object' as const };
}

export const id = z.string().min(1).max(200);
const oneLine = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .regex(/^\P{Cc}*$/u, 'must be one line of text');
export const name = oneLine.max(200).normalize();
export const path = oneLine.max(4096);
