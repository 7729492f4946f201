import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import type { FakeCall, FakeReply, FakeRequest } from './index.ts';

const lines = (sign: string, text: string) => text.replace(/\n$/, '').replace(/^/gm, sign);
const patch = (body: string) => ({ tool: 'apply_patch', input: `*** Begin Patch\n${body}\n*** End Patch` });

function toolOf(call: Exclude<FakeCall, { plan: string }>): { tool: string; input: unknown } {
  if ('read' in call) return toolOf({ run: `cat '${call.read.replaceAll("'", "'\\''")}'` });
  if ('write' in call) return patch(`*** Add File: ${call.write}\n${lines('+', call.text)}`);
  if ('edit' in call) return patch(`*** Update File: ${call.edit}\n@@\n${wholeLines(call)}`);
  if ('run' in call) {
    const escalation = { sandbox_permissions: 'require_escalated', justification: 'It has to leave the sandbox.' };
    const input = { cmd: call.run, yield_time_ms: 30_000, ...(call.outsideSandbox && escalation) };
    return { tool: 'exec_command', input };
  }
  if ('ask' in call) {
    const options = call.options.map((label) => ({ label, description: label }));
    const questions = [{ id: 'q', header: 'Question', question: call.ask, options }];
    return { tool: 'request_user_input', input: { questions } };
  }
  if ('todos' in call) {
    return { tool: 'update_plan', input: { plan: call.todos.map(({ text, status }) => ({ step: text, status })) } };
  }
  if ('crewdeck' in call) return { tool: `mcp__crewdeck.${call.crewdeck}`, input: call.input };
  return call;
}

/** A patch replaces whole lines, so a part of one is widened to the line. */
function wholeLines({ edit, from, to }: { edit: string; from: string; to: string }) {
  const text = existsSync(edit) ? readFileSync(edit, 'utf8') : '';
  const at = text.indexOf(from);
  const head = at < 0 ? '' : text.slice(0, at).replace(/^[\s\S]*\n/, '');
  const tail = at < 0 || from.endsWith('\n') ? '' : text.slice(at + from.length).split('\n')[0];
  return `${lines('-', head + from + tail)}\n${lines('+', head + to + tail)}`;
}

/** `space.name` is a tool in a namespace. In code mode, all but a few tools are called from a script. */
function callItem({ tool, input }: { tool: string; input: unknown }, codeMode: boolean) {
  const call_id = `call_${randomUUID()}`;
  if (codeMode && !/^(exec$|wait$|request_user_input|send_message_to_user|collaboration\.)/.test(tool)) {
    const script = `text(await tools.${tool.replace('.', '__')}(${JSON.stringify(input)}));`;
    return { type: 'custom_tool_call', call_id, name: 'exec', input: script };
  }
  if (tool === 'web_search') return { type: 'web_search_call', status: 'completed', action: input };
  const [name, namespace] = tool.split('.').reverse();
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id, name, input }
    : { type: 'function_call', call_id, name, namespace, arguments: JSON.stringify(input) };
}

function refuse(response: ServerResponse, error: NonNullable<FakeReply['error']>, subscription?: boolean) {
  const send = (status: number, code: string, message: string, headers = {}) => {
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(JSON.stringify({ error: { type: code, code, message } }));
  };
  if (error === 'bad_key') send(401, 'invalid_api_key', 'Incorrect API key provided.');
  else if (error === 'no_credit') send(429, 'insufficient_quota', 'You exceeded your current quota.');
  else if (error === 'overloaded') send(503, 'server_is_overloaded', 'The server is overloaded.');
  else if (subscription) {
    const reset = String(Math.round(Date.now() / 1000) + error.rateLimitSeconds);
    const window = { 'x-codex-primary-used-percent': '100', 'x-codex-primary-reset-at': reset };
    send(429, 'usage_limit_reached', 'The usage limit has been reached.', window);
  } else send(429, 'rate_limit_exceeded', 'Rate limit reached.', { 'retry-after': String(error.rateLimitSeconds) });
}

/** The OpenAI Responses API, as Codex uses it. */
export async function responses(request: FakeRequest, response: ServerResponse, nextReply: () => FakeReply) {
  const body = JSON.parse(request.raw);
  const offered = [body, ...body.input].flatMap((part) => part.tools ?? []).flatMap((tool) => tool.tools ?? tool);
  const codeMode = offered.some((tool) => tool.name === 'exec');
  // Like a real model, it waits for a script that has not finished, unless the script says "nobody waits".
  const lastOutput = body.input.findLast((item) => item.output || item.role === 'assistant')?.output;
  const cell = /Script running with cell ID (\w+)/.exec(JSON.stringify(lastOutput ?? ''))?.[1];
  const reply: FakeReply =
    cell && !request.raw.includes('nobody waits')
      ? { calls: [{ tool: 'wait', input: { cell_id: cell } }], usage: { input: 0, output: 0 } }
      : nextReply();
  if (reply.error) return refuse(response, reply.error, reply.subscription);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (type: string, data: object) =>
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...data })}\n\n`);
  const phase = reply.calls?.length ? 'commentary' : 'final_answer';
  async function say(pieces: Iterable<string> | AsyncIterable<string>) {
    const item = { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', phase };
    send('output_item.added', { item: { ...item, content: [] } });
    let text = '';
    for await (const delta of pieces) {
      text += delta;
      send('output_text.delta', { item_id: item.id, delta });
    }
    send('output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
  }

  const id = `resp_${randomUUID()}`;
  send('created', { response: { id } });
  if (reply.think) {
    const item = { type: 'reasoning', id: `rs_${randomUUID()}` };
    send('output_item.added', { item: { ...item, summary: [] } });
    send('reasoning_summary_text.delta', { item_id: item.id, summary_index: 0, delta: reply.think });
    send('output_item.done', { item: { ...item, summary: [{ type: 'summary_text', text: reply.think }] } });
  }
  if (reply.say) await say(typeof reply.say === 'string' ? [reply.say] : reply.say);
  for (const call of reply.calls ?? []) {
    if ('plan' in call) await say([`<proposed_plan>\n${call.plan}\n</proposed_plan>`]);
    else send('output_item.done', { item: { id: `item_${randomUUID()}`, ...callItem(toolOf(call), codeMode) } });
  }
  const { input, output } = reply.usage ?? { input: 100, output: 10 };
  const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
  send('completed', { response: { id, usage } });
  response.end();
}
