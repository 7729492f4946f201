import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import { Refusal } from '../contract/index.ts';

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || host === '[::1]' || (isIPv4(host) && host.startsWith('127.'));

/**
 * Refuses what a page on another site could send: through a name that it points at this machine (Host), or straight
 * from its own origin, which may be another port here (Origin). The port is free, so that a tunnel can change it.
 */
export function assertOwnOrigin({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!isLoopback(host.replace(/:\d+$/, '').toLowerCase())) {
    throw new Refusal('forbidden', 'The Host header must name this machine: localhost or a loopback address.');
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new Refusal('forbidden', 'Requests from another Origin are refused.');
  }
}

export const bearerOf = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
