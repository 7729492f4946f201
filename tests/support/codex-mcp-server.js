import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'shop', version: '1' });
const say = (text) => ({ content: [{ type: 'text', text }] });
server.registerTool('stock', { description: 'Count the stock' }, () => say('12 left'));
server.registerTool('order', { description: 'Order more' }, async () => {
  const requestedSchema = { type: 'object', properties: { count: { type: 'number' } } };
  const { action, content } = await server.server.elicitInput({ message: 'How many?', requestedSchema });
  return say(`${action} ${JSON.stringify(content ?? {})}`);
});
await server.connect(new StdioServerTransport());
