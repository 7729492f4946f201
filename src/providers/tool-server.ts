import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  type CallToolRequest,
  CallToolRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { MCP_SERVER, type ToolResult, type ToolSpec } from './driver.ts';

/** The MCP server on which an agent program finds Crewdeck's own tools. */
export function createToolServer(
  tools: ToolSpec[],
  call: (params: CallToolRequest['params'], signal: AbortSignal) => Promise<ToolResult>,
): McpServer {
  const mcp = new McpServer({ name: MCP_SERVER, version: '1' }, { capabilities: { tools: {} } });
  // Claude Code would otherwise keep them behind its tool search.
  const listed = tools.map((tool) => ({ ...tool, _meta: { 'anthropic/alwaysLoad': true } }));
  mcp.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const { text, isError } = await call(params, signal);
    return { content: [{ type: 'text', text }], isError };
  });
  return mcp;
}
