import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CanUseTool, HookCallback, OnElicitation, Options, Settings } from '@anthropic-ai/claude-agent-sdk/core';
import { NPM_THROUGH_PROXY } from '../../folders/index.ts';
import { quoted } from '../../text/index.ts';
import { type AgentPort, type DriverOptions, MCP_SERVER, type ToolSpec, type Workplace } from '../driver.ts';
import { createToolServer } from '../tool-server.ts';
import { pathInRule } from './rules.ts';
import { type Sandbox, secretVariables } from './sandbox.ts';

/** Close to the longest that a timer can wait: 23 days. */
const HOOK_SECONDS = 2_000_000;

/** These would go on after the turn, or somewhere else than in the folder. */
const UNSEEN_TOOLS = [
  ...['CronCreate', 'CronDelete', 'CronList', 'ScheduleWakeup', 'RemoteTrigger', 'Monitor', 'TaskStop', 'Workflow'],
  ...['SendMessage', 'ListAgents', 'ReadNotifications', 'PushNotification', 'EnterWorktree', 'ExitWorktree'],
];

/** These touch neither this machine's files nor its shell. */
const PLACELESS_TOOLS = [
  ...['Agent', 'Skill', 'ToolSearch', 'TodoWrite', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'],
  ...['WebFetch', 'WebSearch', 'ListMcpResourcesTool', 'ReadMcpResourceTool'],
];

const SWITCHES = {
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_CRON: '1',
  // TodoWrite carries the whole list in each call, where the Task tools send changes to a list that the program keeps.
  CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
  CLAUDE_CODE_ENABLE_TASKS: '0',
  // Without it, a rate limit of over a minute ends the turn and does not say when it resets.
  CLAUDE_CODE_RETRY_WATCHDOG: '1',
};

export interface Callbacks {
  hook: HookCallback;
  canUseTool: CanUseTool;
  onElicitation: OnElicitation;
  callTool: AgentPort['callTool'];
}

export type Kind = Pick<Workplace, 'trusted' | 'instructions' | 'tools' | 'closed' | 'remote'>;

/** Crewdeck's own tools, served from this process. Some wait for the user. */
export function toolServer(tools: ToolSpec[], callTool: Callbacks['callTool']) {
  const instance = createToolServer(tools, (call) => callTool(call.name, call.arguments));
  return { [MCP_SERVER]: { type: 'sdk', name: MCP_SERVER, instance, timeout: HOOK_SECONDS * 1000 } as const };
}

/** Writes the script that the program runs before each command, and gives its path. */
export function writeShellPreamble({ id, dataDir, env }: DriverOptions): string {
  const path = join(dataDir, `${id}.claude-env.sh`);
  const lines = [
    env.CLAUDE_ENV_FILE ? `. ${quoted(env.CLAUDE_ENV_FILE)}` : '',
    `unset ${secretVariables(env).map(quoted).join(' ')}`,
    NPM_THROUGH_PROXY,
  ];
  writeFileSync(path, `${lines.join('\n')}\n`);
  return path;
}

/** The folder's rules, and Crewdeck's. */
export function permissionsWith(dataDir: string, rules: Settings['permissions'] = {}): Settings['permissions'] {
  const closed = `${pathInRule(dataDir)}/**`;
  return { ...rules, deny: [...(rules.deny ?? []), `Read(${closed})`, `Edit(${closed})`, 'Agent(isolation:*)'] };
}

/** What every conversation's program starts with. None of it depends on the folder, so that a spare fits any. */
export async function conversationOptions(
  { driver, sandbox, preamble }: { driver: DriverOptions; sandbox: Sandbox; preamble: string },
  { trusted, instructions, tools, closed, remote }: Kind,
  { hook, canUseTool, onElicitation, callTool }: Callbacks,
): Promise<Options> {
  const blocking = [{ hooks: [hook], timeout: HOOK_SECONDS, onFailure: 'block' as const }];
  const watching = [{ hooks: [hook] }];
  return {
    env: {
      ...driver.env,
      ...SWITCHES,
      CLAUDE_ENV_FILE: preamble,
      ...(!trusted && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' }),
    },
    settingSources: trusted ? ['user', 'project', 'local'] : ['user'],
    settings: {
      env: SWITCHES,
      permissions: permissionsWith(driver.dataDir),
      ...((await sandbox.works()) && { sandbox: sandbox.settings(closed) }),
      useAutoModeDuringPlan: false,
      crossSessionInbound: 'refuse',
      disableWorkflows: true,
    },
    systemPrompt: { type: 'preset', preset: 'claude_code', append: instructions },
    permissionMode: 'default',
    mcpServers: toolServer(tools, callTool),
    disallowedTools: UNSEEN_TOOLS,
    ...(remote && { tools: PLACELESS_TOOLS }),
    includePartialMessages: true,
    forwardSubagentText: true,
    // The `thinking` option would also turn thinking on against the user's settings.
    extraArgs: { 'thinking-display': 'summarized' },
    hooks: {
      PreToolUse: blocking,
      PreSkillShellCommand: blocking,
      SessionStart: [{ matcher: 'compact', hooks: [hook] }],
      PostToolUse: watching,
      PostToolUseFailure: watching,
    },
    canUseTool,
    onElicitation,
  };
}
