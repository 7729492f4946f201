import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { loadMcpEndpoint, type TokenHolder } from '../../providers/index.ts';
import { newSecret } from '../../store/index.ts';

const keyOf = (authorization = '') => createHash('sha256').update(authorization).digest('hex');

/**
 * The MCP endpoint of this machine's agents, on loopback. A hook is answered here by the agent's own driver, and a tool
 * goes through its port to the hub, so no agent holds anything that the hub would accept.
 */
export async function createEndpoint() {
  const holders = new Map<string, TokenHolder>();
  const server = createServer((request, response) => {
    const holder = holders.get(keyOf(request.headers.authorization));
    if (!holder) return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
    Promise.all([json(request), loadMcpEndpoint()])
      .then(([body, { serveMcp }]) => serveMcp(holder, body, request, response))
      .catch(() => (response.headersSent ? response.destroy() : response.writeHead(400).end()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const mcpUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;

  return {
    admit(holder: TokenHolder) {
      const token = newSecret();
      const key = keyOf(`Bearer ${token}`);
      holders.set(key, holder);
      return { mcpUrl, token, revoke: () => void holders.delete(key) };
    },
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
