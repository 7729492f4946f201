import type { IncomingMessage, ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { HOOK_TOOL, type TokenHolder } from './driver.ts';
import { createToolServer } from './tool-server.ts';

/** Answers one MCP request of a session's agent program. The hook's tool is not listed, so no model is offered it. */
export async function serveMcp(
  holder: TokenHolder,
  message: unknown,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const server = createToolServer(holder.tools, async (params, signal) => {
    const agent = await holder.agent;
    if (params.name !== HOOK_TOOL || !agent.hook) return holder.port.callTool(params.name, params.arguments);
    const answer = await agent.hook({ ...params.arguments, ...params._meta }, signal);
    return { text: JSON.stringify(answer), isError: false };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.once('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, message);
}
