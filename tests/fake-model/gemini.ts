import type { ServerResponse } from 'node:http';
import type { FakeCall, FakeReply, FakeRequest } from './index.ts';

function functionCall(call: FakeCall): { name: string; args: unknown } {
  if ('read' in call) return { name: 'read_file', args: { file_path: call.read } };
  if ('write' in call) return { name: 'write_file', args: { file_path: call.write, content: call.text } };
  if ('edit' in call) {
    const args = { file_path: call.edit, instruction: 'Edit it', old_string: call.from, new_string: call.to };
    return { name: 'replace', args };
  }
  if ('run' in call) return { name: 'run_shell_command', args: { command: call.run } };
  if ('crewdeck' in call) return { name: `mcp_crewdeck_${call.crewdeck}`, args: call.input };
  if ('tool' in call) return { name: call.tool, args: call.input };
  throw new Error(`Gemini CLI has no tool for ${JSON.stringify(call)}`);
}

function refuse(response: ServerResponse, error: NonNullable<FakeReply['error']>) {
  const [code, status, message] =
    error === 'bad_key'
      ? [400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.']
      : error === 'overloaded'
        ? [503, 'UNAVAILABLE', 'The model is overloaded.']
        : [429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota.'];
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code, status, message } }));
}

/** The Gemini API, as far as Gemini CLI uses it with a fixed model. */
export async function gemini(_request: FakeRequest, response: ServerResponse, nextReply: () => FakeReply) {
  const { think, say = [], calls = [], usage = { input: 100, output: 10 }, error } = nextReply();
  if (error) return refuse(response, error);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (parts: object[], candidate = {}, more = {}) =>
    response.write(
      `data: ${JSON.stringify({ candidates: [{ content: { role: 'model', parts }, ...candidate }], ...more })}\n\n`,
    );
  if (think) send([{ text: think, thought: true }]);
  for await (const text of typeof say === 'string' ? [say] : say) send([{ text }]);
  // In plan mode, Crewdeck asks an ACP agent to end its turn with the plan.
  const parts = calls.map((call) =>
    'plan' in call ? { text: `\n# Plan\n${call.plan}` } : { functionCall: functionCall(call) },
  );
  const usageMetadata = {
    promptTokenCount: usage.input,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  };
  send(parts, { finishReason: 'STOP' }, { usageMetadata });
  response.end();
}
