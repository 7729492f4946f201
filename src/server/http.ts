import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { limits, messageOf, OPENAPI_PATH, Refusal, refusalStatus } from '../contract/index.ts';
import { loadMcpEndpoint } from '../providers/index.ts';
import type { Sessions } from '../sessions/index.ts';
import { reportFault, storageTrouble } from '../store/index.ts';
import { VISIT_PATH } from './address.ts';
import type { Auth } from './auth.ts';
import type { Dispatch } from './dispatch.ts';
import { parseJson } from './json.ts';
import { assertOwnOrigin, bearerOf, type Names } from './origin.ts';
import type { Visits } from './visits.ts';

const ANONYMOUS_BYTES = 4096;

function sendJson(response: ServerResponse, status: number, json: string): void {
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' });
  response.end(json);
}

export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  reportFault(error);
  return storageTrouble(error) ?? new Refusal('internal', `Crewdeck failed: ${messageOf(error)}`);
}

function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(new Refusal('too_large', `The request is over the limit of ${maxBytes / 1024} KiB.`));
    if (Number(request.headers['content-length']) > maxBytes) return refuse();
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > maxBytes) refuse();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    request.on('error', () => reject(new Refusal('invalid', 'The request was cut off.')));
  });
}

export function createRequestListener(routes: {
  auth: Auth;
  names: Names;
  /** Where other programs find the hub. */
  url(): string;
  dispatch: Dispatch;
  app: RequestListener;
  visits: Visits;
  holderOf: Sessions['holderOf'];
}): RequestListener {
  /** The one route that takes a session's token, and it takes no other. */
  async function mcp(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const holder = routes.holderOf(bearerOf(request) ?? '');
    if (!holder) throw new Refusal('unauthorized', "This endpoint takes only a running session's own token.");
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
    const [body, { serveMcp }] = await Promise.all([readBody(request, limits.requestBytes), loadMcpEndpoint()]);
    await serveMcp(holder, parseJson(body), request, response);
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    assertOwnOrigin(request, routes.names);
    const [path = ''] = (request.url ?? '').split('?');
    if (path === '/health') return sendJson(response, 200, '{"ok":true}');
    if (path === '/mcp') return mcp(request, response);
    if (!path.startsWith('/api/')) return routes.app(request, response);

    const caller = routes.auth.admit(bearerOf(request), response);
    const isUser = caller.type === 'user';
    if (isUser && path === VISIT_PATH) return routes.visits.admit(response);
    if (isUser && path === OPENAPI_PATH) {
      const { openApiDocument } = await import('./openapi.ts');
      return sendJson(response, 200, JSON.stringify(await openApiDocument(routes.url())));
    }
    const gone = new AbortController();
    response.on('close', () => response.writableFinished || gone.abort());
    const json = await routes.dispatch({
      name: path.slice('/api/'.length),
      caller,
      peer: request.socket.remoteAddress,
      idempotencyKey: request.headers['idempotency-key']?.toString(),
      signal: gone.signal,
      body() {
        if (request.method !== 'POST') throw new Refusal('invalid', 'Call an operation with POST and a JSON body.');
        return readBody(request, ['stranger', 'runner'].includes(caller.type) ? ANONYMOUS_BYTES : limits.requestBytes);
      },
    });
    sendJson(response, 200, json);
  }

  return (request, response) => {
    response.setHeader('x-content-type-options', 'nosniff');
    route(request, response).catch((error: unknown) => {
      const { code, message, field } = refusalOf(error);
      if (response.headersSent) response.destroy();
      else sendJson(response, refusalStatus[code], JSON.stringify({ error: { code, message, field } }));
    });
  };
}
