import { readdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { glob, parse } from 'ssh-config';
import { parseUrl } from '../url.ts';

const MAX_DEPTH = 16;
const DEFAULT_KEYS = ['id_rsa', 'id_ecdsa', 'id_ed25519'].map((name) => `~/.ssh/${name}`);

export interface Destination {
  host: string;
  port?: number;
  user?: string;
  identityFile?: string | null;
}

/** One SSH server on the way, with what `~/.ssh/config` says about it. */
export interface Hop {
  host: string;
  port: number;
  user: string;
  /** Its name in `known_hosts`. */
  knownAs: string;
  /** A key that the user confirms goes into the first. */
  knownHostsFiles: string[];
  identityFiles: string[];
  /** Of the agent's keys, only those in `identityFiles` are offered. */
  identitiesOnly: boolean;
  agent: string | undefined;
  timeoutMs: number;
}

type Env = Record<string, string>;

export function readIfThere(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}

const homeOf = (env: Env): string => env.HOME ?? userInfo().homedir;
const fromHome = (path: string, env: Env): string => path.replace(/^~(?=\/|$)/, () => homeOf(env));

function namesIn(directory: string): string[] {
  try {
    return readdirSync(directory).sort();
  } catch {
    return [];
  }
}

const filesMatching = (pattern: string): string[] =>
  pattern
    .split('/')
    .reduce(
      (found, part) =>
        found.flatMap((directory) =>
          (/[*?]/.test(part) ? namesIn(directory).filter((name) => name[0] !== '.' && glob([part], name)) : [part]).map(
            (name) => join(directory, name),
          ),
        ),
      ['/'],
    );

/** The settings for one destination, by lower-case keyword. The parser leaves `Include` to its caller. */
function settingsFor({ host, user }: Destination, env: Env) {
  const compute = (lines: string[]) =>
    parse(lines.join('\n')).compute({ Host: host, User: user }, { ignoreCase: true, matchExec: false });
  const lines: string[] = [];
  function read(file: string, depth: number): void {
    if (depth > MAX_DEPTH) throw new Error(`${file} includes itself`);
    let section = 'Host *';
    for (const line of readIfThere(file).split(/\r?\n/)) {
      const [, keyword = '', value = ''] = /^\s*(\w+)[\s=]+(.*)$/.exec(line) ?? [];
      if (/^(host|match)$/i.test(keyword)) section = line;
      if (!/^include$/i.test(keyword)) lines.push(line);
      else if (compute([...lines, 'Applies yes']).applies) {
        for (const [, quoted, bare = ''] of value.replace(/\s#.*/, '').matchAll(/"([^"]*)"|(\S+)/g)) {
          for (const included of filesMatching(resolve(homeOf(env), '.ssh', fromHome(quoted ?? bare, env)))) {
            read(included, depth + 1);
            lines.push(section);
          }
        }
      }
    }
  }
  read(join(homeOf(env), '.ssh/config'), 0);
  const settings = compute(lines);
  return (keyword: string): string[] => [settings[keyword] ?? []].flat();
}

/** The servers to go through, the destination last. */
export function routeTo(destination: Destination, env: Env, { jumps = true, depth = 0 } = {}): Hop[] {
  if (depth > MAX_DEPTH) throw new Error('the ProxyJump settings in ~/.ssh/config go round in a circle');
  const all = settingsFor(destination, env);
  const one = (keyword: string) => all(keyword)[0];
  const host = (one('hostname')?.replaceAll('%h', destination.host) ?? destination.host).toLowerCase();
  const port = destination.port ?? Number(one('port') ?? 22);
  const user = one('user') ?? userInfo().username;
  const tokens: Env = { '%': '%', d: homeOf(env), h: host, n: destination.host, p: `${port}`, r: user };
  const expand = (path: string) =>
    fromHome(path, env).replace(/%(.)|\$\{(\w+)\}/g, (whole, token: string | undefined, name: string) =>
      token === 'u' ? userInfo().username : ((token ? tokens[token] : env[name]) ?? whole),
    );
  const paths = (keyword: string, defaults: string[]) =>
    (one(keyword) ? all(keyword) : defaults).filter((path) => path !== 'none').map(expand);
  const agent = (one('identityagent') ?? 'SSH_AUTH_SOCK').replace(
    /^(\$\w+|SSH_AUTH_SOCK)$/,
    (name) => env[name.replace('$', '')] ?? '',
  );
  const hop: Hop = {
    host,
    port,
    user,
    knownAs: one('hostkeyalias')?.toLowerCase() ?? (port === 22 ? host : `[${host}]:${port}`),
    knownHostsFiles: [
      ...(one('userknownhostsfile') === 'none' ? ['/dev/null'] : paths('userknownhostsfile', ['~/.ssh/known_hosts'])),
      ...paths('globalknownhostsfile', ['/etc/ssh/ssh_known_hosts']),
    ],
    identityFiles: destination.identityFile
      ? [fromHome(destination.identityFile, env)]
      : paths('identityfile', DEFAULT_KEYS),
    identitiesOnly: !!destination.identityFile || /^(yes|true)$/i.test(one('identitiesonly') ?? ''),
    agent: agent && agent !== 'none' ? expand(agent) : undefined,
    timeoutMs: (Number(one('connecttimeout')) || 15) * 1000,
  };
  const proxy = one('proxyjump') ?? 'none';
  if (jumps && !one('proxyjump') && (one('proxycommand') ?? 'none') !== 'none') {
    throw new Error(
      `~/.ssh/config gives ${destination.host} a ProxyCommand, which Crewdeck does not run. Use ProxyJump`,
    );
  }
  if (!jumps || proxy === 'none') return [hop];
  // As in OpenSSH, only the first jump host's own ProxyJump counts.
  const before = proxy.split(',').flatMap((jump, index) => {
    const { address } = parseUrl(expand(jump.trim()).replace(/^(ssh:\/\/)?/, 'ssh://'));
    return routeTo(address as Destination, env, { jumps: index === 0, depth: depth + 1 });
  });
  return [...before, hop];
}
