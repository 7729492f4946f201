import type { FileEdit, Question } from '../../contract/index.ts';
import type { ToolRequest } from '../driver.ts';
import type { Conversation } from './conversation.ts';
import type { Elicitation, FormField, ServerRequest } from './protocol.ts';

const ACCEPT = { decision: 'accept' };
const DECLINE = { decision: 'decline' };

const pathsOf = (edits: FileEdit[]) => edits.flatMap(({ path, movedTo }) => [path, movedTo ?? path]);

function choicesOf(field: FormField): string[] {
  if (field.type === 'boolean') return ['Yes', 'No'];
  return field.enum ?? field.items?.enum ?? (field.oneOf ?? field.items?.anyOf ?? []).map((choice) => choice.const);
}

function fieldValue({ type }: FormField, answer: string[]): unknown {
  const [first = ''] = answer;
  if (type === 'boolean') return /^(y|true)/i.test(first);
  return type === 'array' ? answer : type === 'string' ? first : Number(first);
}

async function elicit(talk: Conversation, asked: Elicitation, signal: AbortSignal): Promise<object> {
  const { serverName: header, mode, message, url, requestedSchema } = asked;
  // Codex's own question about an MCP call, which the gate has let through already.
  if (asked._meta?.codex_approval_kind === 'mcp_tool_call') return { action: 'accept', content: {} };
  if (mode !== 'form' && mode !== 'url') {
    talk.notice('warning', `The MCP server ${header} asked for a kind of input that Crewdeck cannot show: ${message}`);
    return { action: 'decline' };
  }
  const fields = Object.entries(requestedSchema?.properties ?? {});
  const question = (text: string, field: FormField): Question => ({
    header,
    text,
    options: choicesOf(field).map((label) => ({ label, description: '' })),
    multiple: field.type === 'array',
  });
  const confirmation = { type: 'boolean' };
  const questions = fields.length
    ? fields.map(([name, field]) => question(`${message} (${field.description ?? field.title ?? name})`, field))
    : [question([message, url].filter(Boolean).join('\n'), confirmation)];
  const reply = await talk.port.ask(questions, signal);
  if (reply.type === 'deny' || (fields.length === 0 && !fieldValue(confirmation, reply.answers[0] ?? [])))
    return { action: 'decline' };
  const values = fields.map(([name, field], index) => [name, fieldValue(field, reply.answers[index] ?? [])] as const);
  if (!values.some(([, value]) => Number.isNaN(value)))
    return { action: 'accept', content: Object.fromEntries(values) };
  talk.notice('warning', `The MCP server ${header} asked for a number, so that answer was not passed on.`);
  return { action: 'decline' };
}

/** Answers what Codex asks by itself, after the hook. Undefined: the request is not known. */
export async function answerRequest(
  talk: Conversation,
  { method, params }: ServerRequest,
  signal: AbortSignal,
): Promise<object | undefined> {
  async function gate(request: ToolRequest) {
    const verdict = await talk.port.gate({ ...request, programRules: undefined, signal });
    if (verdict.type !== 'deny') return ACCEPT;
    // A refusal here has no room for a reason.
    await talk.inform(params.threadId, [verdict.reason]).catch(() => {});
    return DECLINE;
  }

  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const { itemId: callId, networkApprovalContext: network } = params;
      if (network) {
        const action = { kind: 'other', input: network.host, effect: 'unknown' } as const;
        const request = { callId: `${callId}/network`, tool: `Network ${network.host}`, title: '', action };
        talk.calls.start({ request, threadId: params.threadId, stage: 'gating' }, talk.parentOf(params.threadId));
        const answer = await gate(request);
        talk.calls.end(request.callId, answer === ACCEPT);
        return answer;
      }
      const { request, ungated } = talk.calls.get(callId) ?? {};
      if (ungated || request?.action.kind !== 'command') return DECLINE;
      if (request.action.sandbox === 'none') return ACCEPT;
      return gate({ ...request, reason: params.reason ?? undefined, action: { ...request.action, sandbox: 'none' } });
    }
    case 'item/fileChange/requestApproval': {
      const { request, changes: edits, ungated } = talk.calls.get(params.itemId) ?? {};
      if (ungated || !request || !edits) return DECLINE;
      const cleared = request.action.kind === 'write' ? pathsOf(request.action.edits) : [];
      if (pathsOf(edits).every((path) => cleared.includes(path))) return ACCEPT;
      return gate({ ...request, action: { kind: 'write', edits } });
    }
    case 'item/permissions/requestApproval':
      // A standing grant would make the sandbox wider than the gate is told. Single commands can still ask.
      return { permissions: {}, scope: 'turn' };
    case 'item/tool/requestUserInput': {
      const questions = params.questions.map(({ question: text, header, options }) => ({
        text,
        header,
        options: options ?? [],
        multiple: false,
      }));
      const reply = await talk.port.ask(questions, signal);
      const answersTo = (index: number) => (reply.type === 'deny' ? [reply.reason] : (reply.answers[index] ?? []));
      return { answers: Object.fromEntries(params.questions.map(({ id }, n) => [id, { answers: answersTo(n) }])) };
    }
    case 'mcpServer/elicitation/request':
      return elicit(talk, params, signal);
  }
}
