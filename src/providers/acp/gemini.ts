import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { stringAt, textOf } from './fields.ts';
import { type CallFacts, findUpwards, type Preset, stage } from './preset.ts';

const SYSTEM_POLICIES: Partial<Record<NodeJS.Platform, string>> = {
  linux: '/etc/gemini-cli/policies',
  darwin: '/Library/Application Support/GeminiCli/policies',
  win32: 'C:\\ProgramData\\gemini-cli\\policies',
};

/**
 * A subagent's calls do not reach an ACP client, and plans go through the hub. Under a rule without `argsPattern`,
 * commands that Gemini takes for safe, such as `cat`, would run unasked.
 */
const POLICY = `[[rule]]
toolName = ["invoke_agent", "enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999

[[rule]]
toolName = "run_shell_command"
argsPattern = "."
decision = "ask_user"
priority = 0

[[rule]]
toolName = "*"
decision = "ask_user"
priority = 0
`;

/** By the name with which a call's id begins. */
const TOOLS = new Map<string, CallFacts>([
  ['replace', { fitted: true }],
  ['google_web_search', { tool: 'WebSearch', effect: 'reads' }],
  ['write_todos', { tool: 'Todos', effect: 'none' }],
  ['update_topic', { tool: 'Topic', effect: 'none' }],
  ['activate_skill', { tool: 'Skill', effect: 'none' }],
]);

async function policiesIn(directory = ''): Promise<string[]> {
  const names = await readdir(directory).catch(() => []);
  return names.filter((name) => name.endsWith('.toml')).map((name) => join(directory, name));
}

/** An administrator's rule outranks every rule of the user's, so those that deny are repeated at that rank. */
async function denials(home: string): Promise<string[]> {
  const files = await policiesIn(join(home, '.gemini', 'policies'));
  const texts = await Promise.all(files.map((file) => readFile(file, 'utf8')));
  return texts
    .flatMap((text) => text.split(/^(?=\s*\[\[)/m))
    .filter((table) => /^\s*\[\[\s*rule\s*\]\]/.test(table) && /^\s*decision\s*=\s*["']deny["']/m.test(table));
}

export const gemini: Preset = {
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  signIn: { text: "Sign in, or set GEMINI_API_KEY in this provider's environment.", command: 'gemini' },

  async launch({ env, dataDir }, { cwd, trusted }) {
    const [system] = await policiesIn(SYSTEM_POLICIES[process.platform]);
    if (system) throw new Error(`Gemini CLI cannot be made to ask before each call while ${system} exists.`);
    // It would take the path for a list.
    if (dataDir.includes(','))
      throw new Error('Gemini CLI cannot read a policy from a data folder with a comma in its path.');
    const home = env.GEMINI_CLI_HOME ?? env.HOME ?? homedir();
    // A file of their own keeps a fault in the user's rules from voiding ours.
    const texts = [(await denials(home)).join('\n'), POLICY];
    const staged = await Promise.all(texts.map((text) => stage(dataDir, 'toml', text)));
    // Where it does not trust the folder, it starts no MCP server at all and reads no GEMINI.md.
    const harmless = trusted || !findUpwards(cwd, home, ['.gemini', '.env']);
    return {
      args: ['--acp', '--approval-mode=default', ...staged.map((path) => `--admin-policy=${path}`)],
      // Inside its container it would reach neither the policy nor the hub.
      env: { GEMINI_CLI_TRUST_WORKSPACE: String(harmless), GEMINI_SANDBOX: 'false', GEMINI_CLI_NO_RELAUNCH: 'true' },
      withoutTools: harmless
        ? undefined
        : 'Until you trust this folder, its .gemini or .env is off, and with it every MCP server.',
      staged,
    };
  },

  factsOf(call) {
    const [server, tool] = ['server_name', 'tool_name'].map((key) => stringAt(call._meta, 'gemini-cli', 'mcp', key));
    const details = textOf(call.content);
    // An MCP call's arguments are given only in words, shortened: `tool(name: value)`, then any that explain it.
    const input = `${call.title?.replace(/^[\w.-]+(?:\((.*)\)| \(.* MCP Server\))$/s, '$1')} ${details}`.trim();
    if (server) return { tool: `mcp__${server}__${tool}`, input };
    if (call.kind !== 'execute') return TOOLS.get(call.toolCallId.split('__')[0] ?? '') ?? {};
    if (details.startsWith('[current working directory ')) return { command: call.title ?? '' };
    // The model's own words follow the directory. Where they make it ambiguous, it counts as outside the folder.
    return { command: call.title ?? '', directory: /^\[in ([^\]]*)\][^\]]*$/.exec(details)?.[1] ?? sep };
  },
};
