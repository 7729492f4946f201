import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import {
  LIVE_PATH,
  Refusal,
  RUNNER_PATH,
  refusalStatus,
  TERMINAL_PATH,
  TOKEN_PROTOCOL_PREFIX,
} from '../contract/index.ts';
import type { Fleet } from '../fleet/index.ts';
import type { Panels } from '../workbench/index.ts';
import type { Auth } from './auth.ts';
import { refusalOf } from './http.ts';
import type { Live } from './live.ts';
import { assertOwnOrigin, bearerOf, type Names } from './origin.ts';

function protocolToken({ headers }: IncomingMessage): string | undefined {
  const offered = headers['sec-websocket-protocol']?.split(/\s*,\s*/);
  return offered?.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX))?.slice(TOKEN_PROTOCOL_PREFIX.length);
}

/** Lets only the user's own clients open a WebSocket, and runners only theirs. */
export function createUpgradeListener(
  auth: Auth,
  names: Names,
  live: () => Promise<Live>,
  panels: Panels,
  fleet: Fleet,
) {
  return async (request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> => {
    socket.on('error', () => socket.destroy());
    try {
      assertOwnOrigin(request, names);
      const caller = auth.admit(bearerOf(request) ?? protocolToken(request), socket);
      if (request.url === RUNNER_PATH) {
        if (caller.type === 'runner') return await fleet.accept(request, socket, head);
        throw new Refusal(
          'unauthorized',
          "That is no runner's token, or it was revoked. Make one with `crewdeck token new NAME --runner`.",
        );
      }
      if (caller.type !== 'user') throw new Refusal('unauthorized', 'Sign in first.');
      if (request.url?.startsWith(TERMINAL_PATH))
        return await panels.acceptViewer(request.url.slice(TERMINAL_PATH.length), request, socket, head);
      if (request.url !== LIVE_PATH) throw new Refusal('not_found', `The socket is at ${LIVE_PATH}.`);
      (await live()).accept(request, socket, head);
    } catch (error) {
      const { code, message } = refusalOf(error);
      const status = refusalStatus[code];
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n${message}`);
    }
  };
}
