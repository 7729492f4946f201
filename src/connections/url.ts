import { homedir } from 'node:os';
import { type ConnectionKind, pastedUrl, Refusal } from '../contract/index.ts';

const SCHEMES = new Map<string, ConnectionKind>([
  ['ssh', 'ssh'],
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mysql2', 'mysql'],
  ['mariadb', 'mysql'],
  ['sqlite', 'sqlite'],
]);

/** What a URL says, decoded. What it leaves out is undefined. */
export type Address =
  { kind: 'sqlite'; path: string } | ServerAddress<'ssh'> | ServerAddress<'postgres'> | ServerAddress<'mysql'>;

interface ServerAddress<Kind> {
  kind: Kind;
  host: string;
  port: number | undefined;
  user: string | undefined;
  database: string | undefined;
  /** The query string, such as `sslmode`. */
  options: Record<string, string>;
}

/** Never quotes the URL, which may hold a password. */
const invalid = (problem: string) => new Refusal('invalid', `url: ${problem}.`, 'url');
const ENCODE = 'Inside a part, write / ? # % @ as %2F %3F %23 %25 %40, or give the password separately';

function decode(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined;
  } catch {
    throw invalid(`has a stray %. ${ENCODE}`);
  }
}

/** Splits a URL into its address, its password, and the URL that is safe to show. */
export function parseUrl(typed: string): { address: Address; url: string; password?: string } {
  const text = pastedUrl(typed);
  const [, scheme = '', rest = ''] = /^(\w+):(.*)$/.exec(text) ?? [];
  const kind = SCHEMES.get(scheme.toLowerCase());
  if (!kind) throw invalid('must start with ssh://, postgres://, mysql:// or sqlite:');
  if (kind === 'sqlite') {
    const path = rest.replace(/^\/{2,}(?=[/~])/, '').replace(/^~(?=\/)/, homedir);
    if (!/^\/[^/]/.test(path)) throw invalid('must name a file by its full path, as in sqlite:/srv/shop.db');
    return { address: { kind, path }, url: `sqlite:${path}` };
  }
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped / ? or # in a password ends the authority early, and would leave the rest of it in the shown URL.
  if (!url?.hostname || url.hash || url.port === '0' || (url.pathname + url.search).includes('@')) {
    throw invalid(`must look like ${scheme}://user@host:port${kind === 'ssh' ? '' : '/database'}. ${ENCODE}`);
  }
  const password = decode(url.password) ?? (url.searchParams.get('password') || undefined);
  url.password = '';
  if (url.searchParams.has('password')) url.searchParams.delete('password');
  const options = Object.fromEntries(url.searchParams);
  if (Object.keys(options).some((name) => /pass|pwd|secret|token/i.test(name))) {
    throw invalid('has an option that looks like a secret, which would be stored and shown as it is');
  }
  const database = decode(url.pathname.slice(1));
  if (kind === 'ssh' && (database || url.search)) throw invalid('an SSH host takes no path and no options');
  const host = decode(url.hostname.replace(/^\[|\]$/g, '')) ?? '';
  if (kind === 'ssh' && !/^[\p{L}\p{N}_.:+%-]+$/u.test(host)) throw invalid('has no valid host name');
  const port = url.port ? Number(url.port) : undefined;
  return { address: { kind, host, port, user: decode(url.username), database, options }, url: url.href, password };
}
