import type { ServerResponse } from 'node:http';
import type { FakeReply, FakeRequest } from './index.ts';

export async function anthropic(_request: FakeRequest, response: ServerResponse, _nextReply: () => FakeReply) {
  response.writeHead(501).end();
}
