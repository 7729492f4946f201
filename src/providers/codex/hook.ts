import { relative, resolve } from 'node:path';
import { z } from 'zod';
import type { ToolAction } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import { systemClock, within } from '../../store/index.ts';
import { OWN_TOOL_PREFIX, type ToolRequest, type Verdict } from '../driver.ts';
import type { Call } from './calls.ts';
import type { Conversation } from './conversation.ts';
import { patchInCommand, previewPatch } from './patch.ts';
import { foreseeEscalation } from './rollout.ts';
import { approvesMcpTool } from './rules.ts';

/** A call that takes longer than this at the gate holds the model. */
const PROMPT_MS = 250;
const START_MS = 2000;
const FORBIDDEN: Verdict = { type: 'deny', reason: "The user's Codex rules forbid this command." };
/** Codex has no switch for these but the one for its subagents as a whole. */
const MESSAGING = /^(collaboration|multi_agent_v1)(send_message|followup_task|send_input|resume_agent)$/;
const NO_MESSAGING: Verdict = {
  type: 'deny',
  reason:
    "Codex's own messages between agents are off. Spawn another agent, or use Crewdeck's spawn_subagent and agent_send.",
};
/** Codex asks about these whatever the sandbox, in a request that looks just like one to leave it. */
const FORCED_REMOVAL = /(?:^|[;&|\n])\s*(?:sudo\s+)?rm\s+(?:[^;&|\n]*\s)?(?:-[a-zA-Z]*f|--force)/;

/** Codex's own tools that stay inside the conversation, by the names shown for them. */
const INNER_TOOLS: [RegExp, string][] = [
  [/^(collaboration|multi_agent_v1)?spawn_agent$/, 'Agent'],
  [/^(collaboration|multi_agent_v1)?wait_agent$/, 'Wait for agents'],
  [/^(collaboration|multi_agent_v1)|^list_agent_models$/, 'Direct agents'],
  [/^update_plan$/, 'To-do list'],
  [/^(message_user_*)?(request_user_input|send_message_to_user)(_async)?$/, 'Ask'],
  [/^clock_*(sleep|curr_time)$/, 'Clock'],
  [/^(tool_search|list_mcp_resources|list_mcp_resource_templates)$/, 'Find tools'],
];

/** A model that calls one of these may still be waiting for a slow command. */
const PASTIMES = ['Clock', 'To-do list'];

const hookCall = z.object({
  threadId: z.string(),
  tool_name: z.string(),
  tool_use_id: z.string(),
  tool_input: z.unknown(),
  cwd: z.string(),
  transcript_path: z.string().nullable(),
});
const hookResult = z.object({ tool_use_id: z.string(), tool_response: z.string() });
type HookCall = z.infer<typeof hookCall>;

interface Translation extends Omit<ToolRequest, 'callId'> {
  /** The user's own Codex settings allow it. */
  allowed?: boolean;
  /** The answer, without the gate being asked. */
  refusal?: Verdict;
  /** What to run in its place. */
  rewritten?: string;
  repeats?: string;
}

const field = (input: unknown, name: string) => z.object({ [name]: z.string() }).safeParse(input).data?.[name];

async function translateCommand(talk: Conversation, hook: HookCall, command: string): Promise<Translation> {
  const [escalation, ruling] = await Promise.all([
    foreseeEscalation(hook.transcript_path, hook.tool_use_id, command),
    talk.askRules(command),
  ]);
  // Saying yes to Codex's own request may lift the sandbox, so where one is coming, that is what the gate is asked.
  const willAsk = escalation || ruling === 'prompt' || FORCED_REMOVAL.test(command);
  return {
    tool: 'Bash',
    title: command,
    reason: escalation?.reason,
    action: { kind: 'command', command, cwd: hook.cwd, sandbox: willAsk ? 'none' : talk.sandboxOf(hook.threadId) },
    programRules: ruling === 'prompt' ? 'ask' : undefined,
    allowed: ruling === 'allow',
    refusal: ruling === 'forbidden' ? FORBIDDEN : undefined,
    // Codex lifts this sandbox only after a request, and makes none for a line that its rules allow in full.
    rewritten: escalation && ruling === 'allow' ? `true && ${command}` : undefined,
  };
}

async function translate(talk: Conversation, hook: HookCall): Promise<Translation> {
  const { tool_name: name, tool_input: input, cwd } = hook;
  const shown = (path: string) => (isInside(talk.cwd, path) ? relative(talk.cwd, path) : path);
  const command = field(input, 'command') ?? '';
  const repeats = name === 'Bash' ? patchInCommand(command) : undefined;
  if (repeats || name === 'apply_patch') {
    const edits = await previewPatch(repeats ?? command, cwd);
    const title = edits.map(({ path }) => shown(path)).join(', ');
    return { tool: 'Edit', title, action: { kind: 'write', edits }, repeats };
  }
  if (name === 'Bash') return translateCommand(talk, hook, command);
  if (name === 'view_image') {
    const path = resolve(cwd, field(input, 'path') ?? '');
    return { tool: 'Read', title: shown(path), action: { kind: 'read', paths: [path] } };
  }
  const json = JSON.stringify(input ?? {}, null, 2);
  const other = (effect: 'none' | 'reads' | 'unknown'): ToolAction => ({ kind: 'other', input: json, effect });
  const inner = INNER_TOOLS.find(([pattern]) => pattern.test(name))?.[1];
  if (inner) {
    const title = field(input, 'task_name') ?? field(input, 'target') ?? field(input, 'message') ?? '';
    return { tool: inner, title, action: other('none'), refusal: MESSAGING.test(name) ? NO_MESSAGING : undefined };
  }
  const effect = /^(read_mcp_resource|web_*run)$/.test(name) ? 'reads' : 'unknown';
  return { tool: name, title: JSON.stringify(input), action: other(effect), allowed: approvesMcpTool(talk.user, name) };
}

/** In code mode the model would go on without a call that takes long, so Codex is told that a person is being asked. */
async function holdModel(talk: Conversation, call: Call, verdict: Promise<Verdict>): Promise<void> {
  if (await within(systemClock, PROMPT_MS, verdict)) return;
  call.clearedLate = true;
  const thread = { threadId: call.threadId };
  await talk.server.tell('thread/increment_elicitation', thread);
  await verdict;
  // The end of the step must not overtake the start of the call, or the call would count as refused.
  const started = () => call.stage === 'running' || !talk.calls.get(call.request.callId);
  await talk.until(started, START_MS);
  await talk.server.tell('thread/decrement_elicitation', thread);
}

/** Codex reports no item for a command that the sandbox stops at once. Only the PostToolUse hook has its output. */
async function endUnreported(talk: Conversation, id: string, output: string): Promise<void> {
  const unreported = () => talk.calls.get(id)?.stage === 'cleared';
  await talk.until(() => !unreported(), PROMPT_MS);
  if (unreported()) talk.calls.end(id, false, output);
}

/** Takes a PreToolUse hook through the gate. If this throws, Codex blocks the call. */
export async function answerHook(talk: Conversation, input: unknown, signal: AbortSignal): Promise<object> {
  const result = hookResult.safeParse(input).data;
  if (result) return endUnreported(talk, result.tool_use_id, result.tool_response).then(() => ({}));
  const hook = hookCall.parse(input);
  const { threadId, tool_use_id: callId } = hook;
  if (hook.transcript_path && !talk.parentOf(threadId)) void talk.meter.catchUp([hook.transcript_path]);
  const patch = hook.tool_name === 'apply_patch' && field(hook.tool_input, 'command')?.trim();
  const first = talk.calls.all.find((call) => call.repeats === patch && call.threadId === threadId);
  if (first && first.stage !== 'gating') {
    first.repeats = undefined;
    return {};
  }

  const { allowed, refusal, rewritten, repeats, ...facts } = await translate(talk, hook);
  const request = { ...facts, callId, signal, ...(allowed && { programRules: 'undecided' as const }) };
  if (!PASTIMES.includes(request.tool)) talk.calls.moveOn(threadId);
  const call = talk.calls.start({ request, threadId, stage: 'gating', repeats }, talk.parentOf(threadId));
  const pending = refusal ? Promise.resolve(refusal) : talk.port.gate(request);
  // Crewdeck's own tools may wait for the user after the gate.
  const ended = () => talk.until(() => !talk.calls.get(callId));
  void holdModel(talk, call, request.tool.startsWith(OWN_TOOL_PREFIX) ? ended().then(() => pending) : pending);
  const [verdict] = await Promise.all([pending, talk.parentOf(threadId) || talk.recap()]);
  const answer = (output: object) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...output } });
  if (verdict.type === 'deny') {
    talk.calls.end(callId, false, verdict.reason);
    return answer({ permissionDecision: 'deny', permissionDecisionReason: verdict.reason });
  }
  talk.calls.advance(call, 'cleared');
  return rewritten ? answer({ permissionDecision: 'allow', updatedInput: { command: rewritten } }) : {};
}
