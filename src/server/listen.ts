import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { messageOf, Refusal } from '../contract/index.ts';
import { isLoopback } from './address.ts';
import type { Names } from './origin.ts';

export interface ListenOptions {
  /** 0 takes any free port. */
  port: number;
  host?: string;
  /** Paths of PEM files. */
  tlsCert?: string;
  tlsKey?: string;
  /** The origin at which a proxy or tunnel offers the hub. */
  publicUrl?: string;
}

export interface Urls {
  /** The one that `--port` names. */
  port: number;
  /** Plain HTTP on loopback, for commands and agent programs, which then need not trust the certificate. */
  url: string;
  /** For a browser on this machine. */
  browserUrl: string;
  /** For other devices, if they can reach the hub. */
  publicUrl: string | undefined;
}

const LOOPBACK = '127.0.0.1';

const urlOf = (scheme: string, host: string, port: number) =>
  new URL(`${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`).origin;

function parsePublicUrl(typed: string): URL {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  const secure = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
  if (url && secure && url.href === `${url.origin}/`) return url;
  const problem = secure ? 'must have no path, query or password' : 'must start with https://, or be http://localhost';
  throw new Refusal('invalid', `--public-url ${problem}, as in https://desk.example.ts.net.`, 'publicUrl');
}

async function secureServer(certPath: string, keyPath: string) {
  const https = await import('node:https');
  try {
    const [cert, key] = [readFileSync(certPath), readFileSync(keyPath)];
    const certificate = new X509Certificate(cert);
    return { server: https.createServer({ cert, key }), certificate };
  } catch (error) {
    const problem = `${certPath} and ${keyPath} cannot be used as a certificate and its key in PEM`;
    throw new Refusal('invalid', `${problem}: ${messageOf(error)}.`, 'tlsCert');
  }
}

function covers(certificate: X509Certificate, hostname: string): boolean {
  const bare = hostname.replace(/^\[(.*)]$/, '$1');
  return bare !== '' && (isIP(bare) ? certificate.checkIP(bare) : certificate.checkHost(bare)) !== undefined;
}

/** The name to put in links: the one that is listened on, or else one from the certificate that other devices can use. */
function certifiedName(certificate: X509Certificate, host: string): string {
  if (covers(certificate, host)) return host;
  const listed = (certificate.subjectAltName ?? '').matchAll(/(?:^|, )(?:DNS|IP Address):([\w.:-]+)(?=, |$)/g);
  const names = [...listed].flatMap(([, name]) => name ?? []);
  const name = names.find((one) => !isLoopback(one)) ?? names[0];
  if (name) return name;
  throw new Refusal('invalid', 'The certificate names no single host. Give the address with --public-url.', 'tlsCert');
}

async function bind(server: Server, host: string, port: number): Promise<number> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRNOTAVAIL' || error.syscall === 'getaddrinfo')
      throw new Refusal('invalid', `Cannot listen on ${host}: this machine has no such address.`, 'host');
    const problem = error.code === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
    throw new Refusal('conflict', `Cannot listen on port ${port}: ${problem}. Choose another with --port.`, 'port');
  });
  return (server.address() as AddressInfo).port;
}

/** Checks where and how the hub is to listen, and makes its servers. They take no connection until `listen`. */
export async function prepareServers({ port, host = LOOPBACK, tlsCert, tlsKey, publicUrl: typedUrl }: ListenOptions) {
  if (!tlsCert !== !tlsKey) throw new Refusal('invalid', 'Give both --tls-cert and --tls-key.', 'tlsCert');
  const named = typedUrl ? parsePublicUrl(typedUrl) : undefined;
  const tls = tlsCert && tlsKey ? await secureServer(tlsCert, tlsKey) : undefined;
  if (!isLoopback(host) && !tls && !named) {
    throw new Refusal(
      'invalid',
      `The hub can run commands, so without TLS it listens on loopback only, not on ${host}. Give --tls-cert and --tls-key, or name the proxy in front of it with --public-url.`,
      'host',
    );
  }
  const ownName = tls && !named ? certifiedName(tls.certificate, host) : undefined;
  const front: Server = tls?.server ?? createServer();
  const local = !tls && isLoopback(host) ? front : createServer();
  const names: Names = { publicUrl: named, certifies: (hostname) => !!tls && covers(tls.certificate, hostname) };

  async function listen(): Promise<Urls> {
    const frontPort = await bind(front, host, port);
    const publicUrl = ownName ? urlOf('https', ownName, frontPort) : named?.origin;
    if (local === front) {
      const url = urlOf('http', host, frontPort);
      return { url, browserUrl: url, publicUrl, port: frontPort };
    }
    const localPort = await bind(local, LOOPBACK, 0).catch((error: unknown) => {
      front.close();
      throw error;
    });
    const url = urlOf('http', LOOPBACK, localPort);
    return { url, browserUrl: publicUrl ?? url, publicUrl, port: frontPort };
  }

  return { all: [...new Set([front, local])], names, listen };
}
