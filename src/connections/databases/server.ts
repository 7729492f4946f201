import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { messageOf, Refusal } from '../../contract/index.ts';
import type { Target } from '../registry.ts';
import { CONNECT_MS, type Tunnel } from './driver.ts';

const MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
type TlsMode = (typeof MODES)[number];

/** MySQL's words for PostgreSQL's. */
const SYNONYMS: Record<string, string> = {
  'ssl-mode': 'sslmode',
  'ssl-ca': 'sslrootcert',
  'ssl-cert': 'sslcert',
  'ssl-key': 'sslkey',
  disabled: 'disable',
  preferred: 'prefer',
  required: 'require',
  verify_ca: 'verify-ca',
  verify_identity: 'verify-full',
};
const OPTIONS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'];
/** An application's URL has these for its own driver and pool, and they mean nothing here. */
const IGNORED = ['application_name', 'charset', 'connect_timeout', 'connection_limit', 'pgbouncer', 'pool_timeout'];
const PORTS = { postgres: 5432, mysql: 3306 };
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

const refuse = (problem: string) => new Refusal('invalid', `url: ${problem}`, 'url');

/** An unknown option is refused: it may be a misspelt demand for TLS. */
export function tlsOptionsOf(given: Record<string, string>): {
  mode?: TlsMode;
  ca?: string;
  cert?: string;
  key?: string;
} {
  const options = new Map(Object.entries(given).map(([name, value]) => [SYNONYMS[name] ?? name, value]));
  // Prisma's default, which is the server's too.
  if (options.get('schema') === 'public') options.delete('schema');
  const unknown = [...options.keys()].find((name) => !OPTIONS.includes(name) && !IGNORED.includes(name));
  if (unknown !== undefined) throw refuse(`there is no option "${unknown}". Remove it, or use ${OPTIONS.join(', ')}.`);
  const typed = options.get('sslmode')?.toLowerCase();
  const mode = MODES.find((known) => typed && known === (SYNONYMS[typed] ?? typed));
  if (typed !== undefined && !mode) throw refuse(`sslmode must be one of ${MODES.join(', ')}.`);
  return { mode, ca: options.get('sslrootcert'), cert: options.get('sslcert'), key: options.get('sslkey') };
}

const readPem = (path: string | undefined) =>
  path &&
  readFile(path, 'utf8').catch((error: unknown) => {
    throw refuse(`a TLS file cannot be read: ${messageOf(error)}`);
  });

async function direct(host: string, port: number): Promise<Duplex> {
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 });
  await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) }).catch((error: Error) => {
    socket.destroy();
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw error.name === 'AbortError' ? new Error(`${host}:${port} does not answer`) : cause;
  });
  return socket;
}

/** The drivers count on a socket's habits. An SSH channel stays half open, and outlives its `destroy`. */
function socketLike(channel: Duplex): Duplex {
  const socket = new Duplex({
    allowHalfOpen: false,
    read: () => void channel.resume(),
    write: (chunk, _, done) => void channel.write(chunk, done),
    destroy(error, done) {
      channel.destroy();
      channel.resume();
      done(error);
    },
  });
  channel
    .on('data', (chunk) => socket.destroyed || socket.push(chunk) || channel.pause())
    .on('end', () => socket.push(null))
    .on('error', (error) => socket.destroy(error));
  return socket;
}

export type Server = Awaited<ReturnType<typeof serverAt>>;

/** Where a database server is, and how to reach it. */
export async function serverAt(target: Extract<Target, { kind: 'postgres' | 'mysql' }>, tunnel?: Tunnel) {
  const { host, port = PORTS[target.kind], user, database, password = '' } = target;
  const options = tlsOptionsOf(target.options);
  const mode = options.mode ?? (LOOPBACK.test(host) && !options.ca ? 'prefer' : 'verify-full');
  const [ca, cert, key] = await Promise.all([options.ca, options.cert, options.key].map(readPem));
  return {
    login: { host, port, user, database },
    password,
    mode,
    // As in libpq, naming an authority makes `require` check the certificate.
    tls: { ca, cert, key, rejectUnauthorized: mode.startsWith('verify') || (mode === 'require' && !!ca) },
    dial: () => (tunnel ? tunnel(host, port).then(socketLike) : direct(host, port)),
  };
}

/** Opens a connection with TLS unless the mode is `disable`. Only `prefer` goes on where the server has none. */
export async function withTls<T>({ mode }: Server, open: (tls: boolean) => Promise<T>): Promise<T> {
  return open(mode !== 'disable').catch((error: unknown) => {
    const message = messageOf(error);
    if (/does not support (SSL|secure)/.test(message)) {
      if (mode === 'prefer') return open(false);
      throw new Error('the server offers no TLS. To connect without it, add ?sslmode=disable to the URL');
    }
    if (!/certificate/.test(message)) throw error;
    throw new Error(`${message}. The URL's sslrootcert names the authority to trust, and sslmode how much is checked`);
  });
}
