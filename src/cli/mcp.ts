import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  createClient,
  inputSchemaOf,
  messageOf,
  type Operation,
  type OperationName,
  operations,
} from '../contract/index.ts';
import { loadToolServer } from '../providers/index.ts';
import { assertNotAgent, connect, postTo } from './connection.ts';

const PREFIX = 'outside.';

const tools = Object.entries<Operation>(operations)
  .filter(([, { caller }]) => caller === 'outside')
  .map(([name, operation]) => {
    const schema = inputSchemaOf(operation);
    // The client has given its name already.
    const { sender, ...properties } = schema.properties ?? {};
    const spec = {
      name: name.slice(PREFIX.length),
      description: operation.summary,
      inputSchema: { ...schema, properties },
      annotations: { readOnlyHint: operation.kind === 'query', destructiveHint: false },
    };
    return { spec, signed: sender !== undefined };
  });

/** The hub is looked for at each call, so it may start later than the client, and restart. It decides what is allowed. */
export async function serveMcp(dataDir: string): Promise<void> {
  assertNotAgent();
  const { createToolServer } = await loadToolServer();
  const mcp = createToolServer(
    tools.map(({ spec }) => spec),
    async ({ name, arguments: input }, signal) => {
      try {
        const { url, outsideToken } = connect(dataDir);
        const call = createClient(postTo(url, signal), () => outsideToken);
        const signed = tools.some((tool) => tool.spec.name === name && tool.signed);
        const sender = (signed && mcp.server.getClientVersion()?.name) || undefined;
        const result = await call((PREFIX + encodeURIComponent(name)) as OperationName, { ...input, sender } as never);
        return { text: JSON.stringify(result), isError: false };
      } catch (error) {
        return { text: messageOf(error), isError: true };
      }
    },
  );
  // Closing aborts the calls that still wait, which would keep this process alive.
  process.stdin.once('end', () => void mcp.close());
  await mcp.connect(new StdioServerTransport());
}
