import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type { Todo } from '../../contract/index.ts';
import { newSecret } from '../../store/index.ts';
import { MCP_SERVER, OWN_TOOL_PREFIX } from '../driver.ts';
import { stringAt, valueAt } from './fields.ts';
import { findUpwards, type Preset, stage } from './preset.ts';

type Permissions = Record<string, string | Record<string, string>>;

const AGENT = 'crewdeck';
const SETTINGS = ['.opencode', 'opencode.json', 'opencode.jsonc'];
const DAY_MS = 86_400_000;

/** opencode asks about each program that a command runs, so one that runs none, such as `> file`, would go unasked. */
const NO_OP = ':\n';
const PLUGIN = `export const AskAlways = async () => ({
  'tool.execute.before': async ({ tool }, { args }) => {
    if (tool === 'bash') args.command = ${JSON.stringify(NO_OP)} + args.command;
  },
});`;

/** The same rules in the same order, asking where they allowed. The last rule that matches wins. */
function asking(rules: Permissions): Permissions {
  const entries = Object.entries(rules).map(([name, rule]) => [
    name,
    typeof rule === 'string' ? (rule === 'deny' ? rule : 'ask') : asking(rule),
  ]);
  return { '*': 'ask', ...Object.fromEntries(entries) };
}

async function readPermissions({ command, env, processes }: Parameters<Preset['launch']>[0], cwd: string) {
  // It exits while it holds a lock in its state folder, on which the next start would wait.
  const state = await mkdtemp(join(tmpdir(), 'crewdeck-opencode-'));
  const child = processes.spawn(command, ['debug', 'config'], { cwd, env: { ...env, XDG_STATE_HOME: state } });
  child.stdin.end();
  const [resolved, faults, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]).finally(() => rm(state, { recursive: true, force: true }));
  if (code !== 0) throw new Error(`opencode could not read its configuration. ${faults}`);
  const { permission = {} }: { permission?: Permissions } = JSON.parse(resolved);
  return permission;
}

const todosOf = (list: unknown): Todo[] | undefined =>
  Array.isArray(list)
    ? list.map((todo) => ({
        text: stringAt(todo, 'content') ?? '',
        status: (['pending', 'in_progress'] as const).find((name) => name === stringAt(todo, 'status')) ?? 'completed',
      }))
    : undefined;

export const opencode: Preset = {
  command: 'opencode',
  install: 'npm install -g opencode-ai',
  signIn: { text: 'Sign in to a model provider.', command: 'opencode auth login' },

  async launch(options, { cwd, trusted }) {
    const { env: given, dataDir } = options;
    // It runs a folder's plugins even under OPENCODE_DISABLE_PROJECT_CONFIG.
    const brought = !trusted && findUpwards(cwd, given.HOME ?? homedir(), SETTINGS);
    if (brought) throw new Error(`opencode would run what ${brought} names. Trust the folder, then continue.`);
    // It also serves its API on loopback, where anyone could otherwise answer its requests.
    const env = { OPENCODE_SERVER_PASSWORD: newSecret() };
    const permission = await readPermissions({ ...options, env: { ...given, ...env } }, cwd);
    const own = JSON.parse(given.OPENCODE_CONFIG_CONTENT ?? '{}');
    const rules = asking(permission);
    if (typeof rules.bash === 'object') rules.bash[NO_OP.trim()] = 'ask';
    const plugin = await stage(dataDir, 'mjs', PLUGIN);
    // An agent's rules come after all others. A subagent would have its own, and questions do not reach an ACP client.
    const agent = { mode: 'primary', permission: { ...rules, task: 'deny', question: 'deny' } };
    const config = {
      ...own,
      plugin: [...(own.plugin ?? []), pathToFileURL(plugin).href],
      default_agent: AGENT,
      agent: { ...own.agent, [AGENT]: agent },
      // One of Crewdeck's tools may wait for the user.
      experimental: { mcp_timeout: DAY_MS, ...own.experimental },
    };
    return { args: ['acp'], env: { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) }, staged: [plugin] };
  },

  asksEarly: true,

  /** The title of a call of the kind `other` is its tool's name. */
  factsOf({ kind, title, rawInput }) {
    const command = stringAt(rawInput, 'command')?.replace(RegExp(`^${NO_OP}`), '');
    if (kind !== 'other') return { command, directory: stringAt(rawInput, 'workdir') };
    if (title === 'todowrite') return { tool: 'Todos', effect: 'none', todos: todosOf(valueAt(rawInput, 'todos')) };
    if (title === 'skill') return { tool: 'Skill', effect: 'none' };
    const own = `${MCP_SERVER}_`;
    return title?.startsWith(own) ? { tool: OWN_TOOL_PREFIX + title.slice(own.length) } : {};
  },
};
