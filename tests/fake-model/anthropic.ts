import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { FakeCall, FakeReply, FakeRequest } from './index.ts';

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function toolUses(call: FakeCall, raw: string): [name: string, input: unknown][] {
  if ('read' in call) return [['Read', { file_path: call.read }]];
  if ('write' in call) return [['Write', { file_path: call.write, content: call.text }]];
  if ('edit' in call) return [['Edit', { file_path: call.edit, old_string: call.from, new_string: call.to }]];
  if ('run' in call) return [['Bash', { command: call.run, dangerouslyDisableSandbox: call.outsideSandbox }]];
  if ('plan' in call) {
    // In plan mode the program names a file, and takes the plan from there.
    const file_path = raw.match(/\/[^\s"\\]+\/plans\/[\w-]+\.md/g)?.at(-1);
    return [
      ['Write', { file_path, content: call.plan }],
      ['ExitPlanMode', {}],
    ];
  }
  if ('ask' in call) {
    const options = call.options.map((label) => ({ label, description: '' }));
    return [
      ['AskUserQuestion', { questions: [{ question: call.ask, header: 'Choice', options, multiSelect: false }] }],
    ];
  }
  if ('todos' in call) {
    return [
      ['TodoWrite', { todos: call.todos.map(({ text, status }) => ({ content: text, activeForm: text, status })) }],
    ];
  }
  if ('crewdeck' in call) return [[`mcp__crewdeck__${call.crewdeck}`, call.input]];
  return [[call.tool, call.input]];
}

function refuse(response: ServerResponse, error: NonNullable<FakeReply['error']>) {
  const [status, type, message] =
    typeof error === 'object'
      ? [429, 'rate_limit_error', 'This request would exceed your rate limit.']
      : {
          bad_key: [401, 'authentication_error', 'invalid x-api-key'],
          no_credit: [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
          overloaded: [529, 'overloaded_error', 'Overloaded'],
        }[error];
  const wait = typeof error === 'object' ? { 'retry-after': String(error.rateLimitSeconds) } : {};
  response.writeHead(status, { 'content-type': 'application/json', ...wait });
  response.end(JSON.stringify({ type: 'error', error: { type, message } }));
}

/** The Messages API, as far as Claude Code uses it. */
export async function anthropic(request: FakeRequest, response: ServerResponse, nextReply: () => FakeReply) {
  const json = (body: object) =>
    void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (request.path.includes('/count_tokens')) return json({ input_tokens: Math.ceil(request.raw.length / 4) });
  const { model, stream } = JSON.parse(request.raw);
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model, stop_sequence: null };
  // The program checks that a model exists with a request that is not streamed.
  if (!stream) {
    const content = [{ type: 'text', text: 'OK.' }];
    return json({ ...message, content, stop_reason: 'end_turn', usage: { input_tokens: 0, output_tokens: 0 } });
  }
  const { think, say, calls = [], usage = { input: 100, output: 10 }, error } = nextReply();
  if (error) return refuse(response, error);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (type: string, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = 0;
  async function block(start: object, deltas: Iterable<object> | AsyncIterable<object>) {
    send('content_block_start', { index, content_block: start });
    for await (const delta of deltas) send('content_block_delta', { index, delta });
    send('content_block_stop', { index: index++ });
  }
  async function* textDeltas(pieces: NonNullable<FakeReply['say']>) {
    for await (const text of typeof pieces === 'string' ? [pieces] : pieces) yield { type: 'text_delta', text };
  }

  send('message_start', {
    message: { ...message, content: [], stop_reason: null, usage: { input_tokens: usage.input, output_tokens: 1 } },
  });
  if (think) {
    await block({ type: 'thinking', thinking: '', signature: '' }, [
      { type: 'thinking_delta', thinking: think },
      { type: 'signature_delta', signature: 'fake' },
    ]);
  }
  if (say) await block({ type: 'text', text: '' }, textDeltas(say));
  for (const [name, input] of calls.flatMap((call) => toolUses(call, request.raw))) {
    await block({ type: 'tool_use', id: newId('toolu'), name, input: {} }, [
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]);
  }
  send('message_delta', {
    delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null },
    usage: { output_tokens: usage.output },
  });
  send('message_stop');
  response.end();
}
