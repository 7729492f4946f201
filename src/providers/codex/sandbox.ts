import { existsSync } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, oneLine, type ToolAction } from '../../contract/index.ts';
import { type Allowance, isInside } from '../../folders/index.ts';
import type { AppServer } from './server.ts';

export type Sandbox = Extract<ToolAction, { kind: 'command' }>['sandbox'];

/** The permission profile that gives each sandbox. */
export const PROFILES: Record<Sandbox, string> = {
  none: ':danger-full-access',
  'read-only': 'crewdeck-read-only',
  workspace: 'crewdeck-workspace',
};

const LOCAL_HOST = /^(localhost|\[::1\]|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+)$/;

/** Why no command can be sandboxed here, if that is so. */
export async function findSandboxFault(server: AppServer): Promise<string | undefined> {
  if (process.platform === 'win32') return "Crewdeck does not use Codex's Windows sandbox.";
  return server.call('command/exec', { command: ['/bin/sh', '-c', ':'], sandboxPolicy: { type: 'readOnly' } }).then(
    ({ exitCode, stderr }) => (exitCode === 0 ? undefined : oneLine(stderr, 300) || `exit code ${exitCode}`),
    (error: unknown) => oneLine(messageOf(error), 300),
  );
}

/**
 * Codex guards only .git and its own settings. For a guarded path that is missing it mounts a placeholder, over which
 * two commands in one folder trip, so these must exist. In a trusted folder, new settings would apply unasked.
 */
async function claudeSettings(cwd: string, trusted: boolean): Promise<string[]> {
  const [directory, servers] = [join(cwd, '.claude'), join(cwd, '.mcp.json')];
  if (trusted) await mkdir(directory).catch(() => {});
  const hasServers = (await stat(servers).catch(() => undefined))?.size;
  return [directory, ...(hasServers ? [servers] : [])].filter(existsSync);
}

/**
 * Both profiles close the data folder. That also keeps Codex from ever dropping the sandbox: a command that may leave
 * it writes anywhere, but still cannot read that folder, and still reaches other hosts only through Codex's proxy.
 */
export async function permissionProfiles(
  places: { cwd: string; closed: string[]; home: string | undefined; writable: string[]; trusted: boolean },
  { caches, registries }: Allowance,
): Promise<Record<string, unknown>> {
  const { cwd, home, writable, trusted } = places;
  // A cache that does not exist cannot be made from inside the sandbox.
  await Promise.allSettled(caches.map((cache) => mkdir(cache)));
  const access = (level: string, paths: string[]) => Object.fromEntries(paths.map((path) => [path, level]));
  const closed = access('deny', places.closed);
  const filesystem = {
    // The home is no temporary file, even where it lies under /tmp.
    ...access('read', home && isInside('/tmp', home) && !isInside(cwd, home) ? [home] : []),
    ...access('write', [...caches, ...writable].filter(existsSync)),
    ...access('read', await claudeSettings(cwd, trusted)),
    ...closed,
  };
  // On Linux a command has a loopback of its own. With local binding, it looks for local hosts there, not by proxy.
  const needsProxy = process.platform === 'linux' && registries.some((host) => LOCAL_HOST.test(host));
  const network = { enabled: true, allow_local_binding: !needsProxy, domains: access('allow', registries) };
  return {
    'features.network_proxy': true,
    default_permissions: PROFILES['read-only'],
    [`permissions.${PROFILES['read-only']}`]: { extends: ':read-only', filesystem: closed },
    [`permissions.${PROFILES.workspace}`]: { extends: ':workspace', filesystem, network },
  };
}
