import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isInside, isRepositoryRoot, modelKeysIn } from '../../folders/index.ts';
import { type AgentSpec, type DriverOptions, HOOK_TOOL, MCP_SERVER } from '../driver.ts';
import type { UserConfig } from './protocol.ts';
import { AppServer } from './server.ts';

/** The hook waits for the user. */
const YEAR_SECONDS = 365 * 24 * 3600;
const GUIDE_CHARS = 32 * 1024;

const handler = (fields: string[]) => ({
  type: 'mcp_tool',
  server: MCP_SERVER,
  tool: HOOK_TOOL,
  timeout: YEAR_SECONDS,
  input: Object.fromEntries(['tool_use_id', ...fields].map((field) => [field, `\${${field}}`])),
});
const HOOKS = {
  PreToolUse: [{ hooks: [{ ...handler(['tool_name', 'tool_input', 'cwd', 'transcript_path']), onFailure: 'block' }] }],
  PostToolUse: [{ matcher: '^Bash$', hooks: [handler(['tool_response'])] }],
};

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml)}]`;
  if (!(value instanceof Object)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, inner]) => `${toml(key)}=${toml(inner)}`)}}`;
}

const flags = (settings: object) => Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`]);

export const SERVER_FLAGS = flags({
  // Declared here too, so that the server can tell the hashes by which a thread trusts them.
  hooks: HOOKS,
  'features.hooks': true,
  // A thread that stays loaded would keep its old configuration and token when resumed.
  thread_unload_delay_secs: 0,
});

/** From the repository's root down to the folder. */
export function projectDirectories(cwd: string): string[] {
  const chain = ancestors(cwd);
  return chain.slice(0, Math.max(0, chain.findIndex(isRepositoryRoot)) + 1).reverse();
}

function ancestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestors(dirname(path))];
}

/** Codex reads no AGENTS.md in a folder that is not trusted. */
async function readGuides(cwd: string): Promise<string[]> {
  const directories = projectDirectories(cwd);
  const guides = directories.map(async (directory) => {
    const path = ['AGENTS.override.md', 'AGENTS.md'].map((name) => join(directory, name)).find(existsSync);
    if (!path || !isInside(directories[0] ?? cwd, await realpath(path)) || !(await stat(path)).isFile()) return [];
    const text = (await readFile(path, 'utf8')).slice(0, GUIDE_CHARS);
    return `The project's own instructions, from ${path}. The user's words go before them.\n\n${text}`;
  });
  return (await Promise.all(guides)).flat();
}

export async function instructionsFor({ cwd, trusted, instructions }: AgentSpec, user: UserConfig): Promise<string> {
  return [user.developer_instructions, instructions, ...(trusted ? [] : await readGuides(cwd))]
    .filter(Boolean)
    .join('\n\n');
}

/** A server lists a folder's hooks only if it was started with trust in that folder. */
async function folderHooks(options: DriverOptions, cwd: string, projects: object) {
  if (!projectDirectories(cwd).some((directory) => existsSync(join(directory, '.codex')))) return [];
  const server = new AppServer(options, flags({ projects }));
  const listing = server.ready.then(() => server.call('hooks/list', { cwds: [cwd] }));
  const { data } = await listing.finally(() => server.kill());
  return data.flatMap(({ hooks }) => hooks).filter(({ source }) => source === 'project');
}

/** Overrides for one thread, on top of the user's configuration. They travel over stdin and are not stored. */
export async function threadConfig(
  server: AppServer,
  { cwd, trusted, hub, remote }: AgentSpec,
  user: UserConfig,
  options: DriverOptions,
): Promise<Record<string, unknown>> {
  const { data } = await server.call('hooks/list', {});
  const own = data[0]?.hooks.filter(({ source, server }) => source === 'sessionFlags' && server === MCP_SERVER);
  if (!own?.length) {
    throw new Error(
      'Codex does not load the hook that brings its tool calls to Crewdeck. Update Codex; if your organisation manages it, ask for hooks to be allowed.',
    );
  }
  const keys = Object.values(user.model_providers ?? {}).flatMap((provider) => [
    provider.env_key ?? '',
    ...Object.values(provider.env_http_headers ?? {}),
  ]);
  // Blanking a variable, unlike excluding it, leaves the user's own list of exclusions in force.
  const blanked = [...modelKeysIn(options.env), ...keys].filter((name) => options.env[name]).map((name) => [name, '']);
  const ownLogging = ['RUST_LOG', 'LOG_FORMAT'].map((name) => [name, options.env[name] ?? '']);
  const shell = [...blanked, ...ownLogging, ...Object.entries(options.processes.env)];
  const trust = { trust_level: trusted ? 'trusted' : 'untrusted' };
  // Where trust is not stated, Codex grants it and writes that to the user's config.toml.
  const projects = Object.fromEntries(ancestors(cwd).map((directory) => [directory, trust]));
  const hooks = [...own, ...(trusted ? await folderHooks(options, cwd, projects) : [])];
  return {
    ...Object.fromEntries(shell.map(([name, value]) => [`shell_environment_policy.set.${name}`, value])),
    hooks: {
      ...HOOKS,
      state: Object.fromEntries(
        hooks.map((hook) => [
          hook.key,
          { trusted_hash: hook.currentHash, ...(own.includes(hook) && { enabled: true }) },
        ]),
      ),
    },
    [`mcp_servers.${MCP_SERVER}`]: {
      url: hub.mcpUrl,
      http_headers: { authorization: `Bearer ${hub.token}` },
      required: true,
      // Codex would otherwise keep these tools behind its tool search.
      omit_tools_from: ['deferred'],
      tool_timeout_sec: YEAR_SECONDS,
    },
    projects,
    model_reasoning_summary: user.model_reasoning_summary ?? 'auto',
    suppress_unstable_features_warning: true,
    'tools.update_plan.enabled': true,
    'features.default_mode_request_user_input': true,
    // What is typed into a terminal passes no hook.
    'features.unified_exec_tty': false,
    // `apply_patch` has no switch. It fails, as each turn is started without an environment.
    ...(remote && { 'features.shell_tool': false, 'features.view_image': false }),
    // A goal starts turns by itself.
    'features.goals': false,
    'features.unbounded_connection_retries': false,
  };
}
