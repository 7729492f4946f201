import type { ElicitationRequest, ElicitationResult } from '@anthropic-ai/claude-agent-sdk/core';
import type { Question } from '../../contract/index.ts';
import type { AgentPort } from '../driver.ts';

/** A field of an MCP server's form. */
interface Field {
  type?: string;
  title?: string;
  description?: string;
  enum?: string[];
  oneOf?: { const: string }[];
  anyOf?: { const: string }[];
  items?: Field;
}

const YES = 'Yes';
const YES_OR_NO = [YES, 'No'];

function choicesOf(field: Field): string[] {
  if (field.type === 'boolean') return YES_OR_NO;
  if (field.items) return choicesOf(field.items);
  return field.enum ?? (field.oneOf ?? field.anyOf ?? []).map((choice) => choice.const);
}

function fieldValue({ type }: Field, answer: string[]) {
  if (type === 'array') return answer;
  if (type === 'boolean') return answer[0] === YES;
  return type === 'number' || type === 'integer' ? Number(answer[0]) : answer.join(', ');
}

/** Puts an MCP server's request for input to the user: a question for each field, or else one to say yes to. */
export async function elicit(
  port: AgentPort,
  { serverName, message, url, requestedSchema }: ElicitationRequest,
  signal: AbortSignal,
): Promise<ElicitationResult> {
  const fields = Object.entries((requestedSchema?.properties ?? {}) as Record<string, Field>);
  const question = (words: (string | undefined)[], labels: string[], multiple = false): Question => ({
    text: [message, ...words].filter(Boolean).join('\n'),
    header: serverName,
    options: labels.map((label) => ({ label, description: '' })),
    multiple,
  });
  const questions = fields.map(([name, field]) =>
    question([field.title ?? name, field.description], choicesOf(field), field.type === 'array'),
  );
  const reply = await port.ask(fields.length > 0 ? questions : [question([url], YES_OR_NO)], signal);
  if (reply.type === 'deny' || (fields.length === 0 && reply.answers[0]?.[0] !== YES)) return { action: 'decline' };
  const values = fields.map(([name, field], index) => [name, fieldValue(field, reply.answers[index] ?? [])]);
  return { action: 'accept', content: url ? undefined : Object.fromEntries(values) };
}
