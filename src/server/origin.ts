import type { IncomingMessage } from 'node:http';
import { Refusal } from '../contract/index.ts';
import { isLoopback } from './address.ts';

/** The names, besides loopback's, under which the user has said that the hub is reached. */
export interface Names {
  publicUrl: URL | undefined;
  /** Whether the hub's certificate is for this host name or address. */
  certifies(hostname: string): boolean;
}

/**
 * Refuses what a page on another site could send: through a name that it points at this machine (Host), or straight
 * from its own origin, which may be another port here (Origin). The port is free, so that a tunnel can change it.
 */
export function assertOwnOrigin({ headers, socket }: IncomingMessage, { publicUrl, certifies }: Names): void {
  const { host = '', origin } = headers;
  const hostname = host.replace(/:\d+$/, '').toLowerCase();
  const encrypted = 'encrypted' in socket;
  const direct = isLoopback(hostname) || (encrypted && certifies(hostname));
  if (!direct && hostname !== publicUrl?.hostname) {
    throw new Refusal(
      'forbidden',
      'The Host header must name this machine: localhost or a loopback address, a name in its certificate, or the one given with --public-url.',
    );
  }
  // A proxy may have put the hub's own address in Host.
  if (origin === undefined || origin === publicUrl?.origin) return;
  if (!direct || origin !== `${encrypted ? 'https' : 'http'}://${host}`) {
    throw new Refusal(
      'forbidden',
      'Requests from another Origin are refused. Behind a proxy, name it with --public-url.',
    );
  }
}

export const bearerOf = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
