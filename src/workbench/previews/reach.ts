import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { Duplex } from 'node:stream';
import type { PreviewRoute } from '../../contract/index.ts';
import { portOf } from './address.ts';

/** A dev server that takes longer is compiling its first page, and the browser can wait for that. */
const ANSWER_MS = 1500;

/** Connects to a port on the machine of a preview's folder. */
export type Dial = (host: string, port: number) => Promise<Duplex>;

export const dialLocally: Dial = async (host, port) => {
  const socket = connect({ host, port });
  await once(socket, 'connect');
  return socket;
};

/** Browsers take any name below `localhost` for this machine; a system's resolver may not. */
export const dialAddress = (dial: Dial, url: URL) =>
  dial(url.hostname.endsWith('localhost') ? 'localhost' : url.hostname, portOf(url));

/** `frame-ancestors` overrides the older header. A list that names this machine is left for the browser to judge. */
function forbidsFraming(headers: IncomingHttpHeaders): boolean {
  const ancestors = /frame-ancestors([^;,]*)/i.exec(String(headers['content-security-policy']))?.[1];
  if (ancestors !== undefined) return !/\*|localhost|127\.0\.0\.1|\shttps?:(\s|$)/.test(ancestors);
  return /deny|sameorigin/i.test(String(headers['x-frame-options']));
}

/** Uses up the connection. */
export async function obstacleAt(url: URL, connection: Duplex): Promise<PreviewRoute['obstacle']> {
  try {
    if (url.protocol === 'https:') return null;
    const asked = request(url, { method: 'HEAD', createConnection: () => connection }).on('error', () => {});
    const [response] = await once(asked.end(), 'response', { signal: AbortSignal.timeout(ANSWER_MS) });
    return forbidsFraming((response as IncomingMessage).headers) ? 'unframeable' : null;
  } catch {
    return null;
  } finally {
    connection.destroy();
  }
}

/** A port on this machine's loopback that leads to `dial`. It carries bytes, so WebSockets and TLS pass as they are. */
export async function forward(dial: () => Promise<Duplex>) {
  const closing = new Set<Duplex>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, async (near) => {
    closing.add(near.on('error', () => {}).on('close', () => closing.delete(near)));
    const far = await dial().catch(() => undefined);
    if (!far || near.destroyed) return void [near, far].map((stream) => stream?.destroy());
    near.on('close', () => far.destroy());
    far.on('error', () => near.destroy()).on('close', () => near.destroySoon());
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close();
      for (const socket of closing) socket.destroy();
    },
  };
}
