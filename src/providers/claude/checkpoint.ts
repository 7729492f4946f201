import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type {
  CanUseTool,
  HookCallback,
  HookJSONOutput,
  OnElicitation,
  PermissionResult,
  PreSkillShellCommandHookInput,
  PreToolUseHookInput,
  PreToolUseHookSpecificOutput,
  Settings,
} from '@anthropic-ai/claude-agent-sdk/core';
import { type AgentPort, OWN_TOOL_PREFIX, type ToolRequest, type Verdict } from '../driver.ts';
import type { Calls } from './calls.ts';
import { elicit } from './elicitation.ts';
import type { SkippedInstructions } from './folder.ts';
import type { Callbacks } from './options.ts';
import { isPrivate, toolResultsOf } from './private-files.ts';
import { mayBeAllowed } from './rules.ts';
import { confines } from './sandbox.ts';
import { contentOf, describeCall, questionsOf, type ToolInput, type ToolUse } from './tools.ts';

/** What the checkpoint needs of its conversation. */
export interface Surroundings {
  root: string;
  configDirectory: string;
  port: AgentPort;
  calls: Calls;
  instructions: SkippedInstructions | undefined;
  memory(): string | undefined;
  lastWords(): string;
  settings(): Promise<Settings>;
  /** Opens the package caches to the sandbox, and closes the programs' records but for `own`. */
  prepareSandbox(own: string[]): Promise<void>;
  isRegistry(host: string): Promise<boolean>;
  /** Tells the program of a mode that the user chose during the turn. */
  followMode(): Promise<void>;
}

/** What the hook found, for when the program goes on to ask about the same call. */
interface Passage {
  input: ToolInput;
  cwd: string;
  verdict: Verdict;
}

type Question = Parameters<CanUseTool>[2] & { decisionReasonType?: string };

const DIALOGS = ['AskUserQuestion', 'ExitPlanMode'];
const PRIVATE_ACTION = { kind: 'other', input: '', effect: 'none' } as const;

/**
 * Takes every tool call to the gate. The PreToolUse hook sees all of them. After it the program applies the user's
 * rules, which may deny the call, allow one that the gate deferred, or bring it to `canUseTool`.
 */
export class Checkpoint implements Callbacks {
  private readonly passages = new Map<string, Passage>();
  private readonly skillCommands = new Set<string>();
  private transcript = '';

  constructor(private readonly around: Surroundings) {}

  readonly hook: HookCallback = async (event, _id, { signal }) => {
    // Messages that came before this request are still on their way through the SDK's iterator.
    await setImmediate();
    const { calls } = this.around;
    this.transcript = event.transcript_path;
    if (event.hook_event_name === 'SessionStart') {
      const additionalContext = event.agent_id ? '' : this.around.port.recap().join('\n\n');
      return additionalContext ? { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } } : {};
    }
    if (event.hook_event_name === 'PreSkillShellCommand') return this.beforeSkillCommand(event, signal);
    this.endSkillCommands();
    if (event.hook_event_name === 'PreToolUse')
      return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...(await this.beforeTool(event, signal)) } };
    if (event.hook_event_name === 'PostToolUse') calls.succeed(event.tool_use_id, event.tool_response);
    if (event.hook_event_name === 'PostToolUseFailure' && !event.is_interrupt)
      calls.end(event.tool_use_id, false, event.error);
    return {};
  };

  readonly canUseTool: CanUseTool = async (name, input, question) => {
    if (name === 'AskUserQuestion') return this.askQuestions(input, question.signal);
    if (name === 'ExitPlanMode') return this.proposePlan(input, question.signal);
    const verdict =
      name === 'SandboxNetworkAccess'
        ? await this.reachHost(String(input.host), question)
        : await this.secondLook({ name, input }, question);
    if (verdict.type === 'allow') return { behavior: 'allow', updatedInput: input };
    return { behavior: 'deny', message: verdict.type === 'deny' ? verdict.reason : 'Crewdeck did not allow this.' };
  };

  readonly onElicitation: OnElicitation = (request, { signal }) => elicit(this.around.port, request, signal);

  readonly callTool: AgentPort['callTool'] = (name, input) => this.around.port.callTool(name, input);

  /** The program does not say when the commands in a skill's text have run, only what it does next. */
  endSkillCommands(): void {
    for (const id of this.skillCommands) this.around.calls.end(id, true, '');
    this.skillCommands.clear();
  }

  clear(): void {
    this.passages.clear();
  }

  private async beforeTool(
    event: PreToolUseHookInput,
    signal: AbortSignal,
  ): Promise<Omit<PreToolUseHookSpecificOutput, 'hookEventName'>> {
    const { calls, configDirectory, instructions } = this.around;
    const { tool_name: name, tool_use_id: id, cwd } = event;
    const { allowed_domains, ...withoutHosts } = event.tool_input as ToolInput;
    // Allowing a command must not also open the hosts that it lists.
    const updatedInput = name === 'Bash' && allowed_domains ? withoutHosts : undefined;
    const use = { name, input: updatedInput ?? (event.tool_input as ToolInput) };
    if (DIALOGS.includes(name)) {
      calls.silence(id, use);
      return { permissionDecision: 'ask' };
    }
    await this.around.followMode();
    const request = await this.present(id, use, cwd, event.agent_id);
    const { action } = request;
    const own = await isPrivate(action, {
      configDirectory,
      transcript: event.transcript_path,
      memory: this.around.memory(),
    });
    const verdict = await this.gate({
      ...request,
      ...(own && { action: PRIVATE_ACTION }),
      programRules: 'undecided',
      signal,
    });
    if (verdict.type === 'deny') return { permissionDecision: 'deny', permissionDecisionReason: verdict.reason };
    // The program knows which plan file is this conversation's, and asks about any other.
    this.passages.set(id, { input: use.input, cwd, verdict: own ? { type: 'defer' } : verdict });
    if (own) return {};

    const paths = action.kind === 'read' && !event.agent_id ? action.paths : [];
    const additionalContext = paths.flatMap((path) => instructions?.take(dirname(path)) ?? []).join('\n\n');
    const always = { updatedInput, additionalContext: additionalContext || undefined };
    if (verdict.type === 'allow') return { ...always, permissionDecision: 'allow' };
    // A subagent may have a mode of its own, in which the program allows much by itself.
    const byRule = event.permission_mode === 'default' && mayBeAllowed(await this.around.settings(), request);
    return { ...always, permissionDecision: byRule ? undefined : 'ask' };
  }

  private async secondLook(use: ToolUse, question: Question): Promise<Verdict> {
    const { toolUseID: id, decisionReasonType: why, signal } = question;
    const passage = this.passages.get(id);
    const ruleAsks = why === 'rule' || !!question.matchedAskRule;
    // One of the user's hooks may have rewritten the call.
    const earlier = passage && isDeepStrictEqual(passage.input, use.input) ? passage.verdict : undefined;
    // In plan mode the program asks about every MCP tool, Crewdeck's too.
    const routine = why === 'sandboxOverride' || use.name.startsWith(OWN_TOOL_PREFIX);
    if (earlier?.type === 'allow' && (earlier.asked || (routine && !ruleAsks))) return earlier;
    const request = await this.present(id, use, passage?.cwd ?? this.around.root, question.agentID);
    return this.gate({ ...request, programRules: ruleAsks || earlier?.type === 'allow' ? 'ask' : undefined, signal });
  }

  private async beforeSkillCommand(event: PreSkillShellCommandHookInput, signal: AbortSignal): Promise<HookJSONOutput> {
    const use = { name: event.tool_name, input: event.tool_input };
    const request = await this.present(event.tool_use_id, use, event.cwd, event.agent_id);
    const verdict = await this.gate({ ...request, reason: `Part of /${event.command_name}`, signal });
    if (verdict.type === 'allow') {
      this.skillCommands.add(event.tool_use_id);
      return {};
    }
    const permissionDecisionReason = verdict.type === 'deny' ? verdict.reason : undefined;
    return {
      hookSpecificOutput: {
        hookEventName: 'PreSkillShellCommand',
        permissionDecision: 'deny',
        permissionDecisionReason,
      },
    };
  }

  /** A sandboxed command is connecting to a host, and waits. */
  private async reachHost(host: string, { toolUseID: callId, signal }: Question): Promise<Verdict> {
    if (await this.around.isRegistry(host)) return { type: 'allow' };
    // "Always allow" saves the tool's name, and must cover this host alone.
    const tool = `Network(${host})`;
    const action = { kind: 'other', input: `A command wants to connect to ${host}.`, effect: 'reads' } as const;
    const request = { callId, tool, title: host, action, signal };
    this.around.calls.start({ name: 'Network', input: { host } }, request, undefined);
    const verdict = await this.gate(request);
    this.around.calls.end(callId, true, '');
    return verdict;
  }

  private async askQuestions(input: ToolInput, signal: AbortSignal): Promise<PermissionResult> {
    const questions = questionsOf(input);
    const reply = await this.around.port.ask(questions, signal);
    if (reply.type === 'deny') return { behavior: 'deny', message: reply.reason };
    const answers = Object.fromEntries(questions.map(({ text }, index) => [text, reply.answers[index]?.join(', ')]));
    return { behavior: 'allow', updatedInput: { ...input, answers } };
  }

  private async proposePlan(input: ToolInput, signal: AbortSignal): Promise<PermissionResult> {
    const written = typeof input.planFilePath === 'string' ? await contentOf(input.planFilePath) : null;
    const reply = await this.around.port.proposePlan(written || String(input.plan || this.around.lastWords()), signal);
    return reply.type === 'deny'
      ? { behavior: 'deny', message: reply.reason }
      : { behavior: 'allow', updatedInput: {} };
  }

  /** Describes a call and shows it. */
  private async present(callId: string, use: ToolUse, cwd: string, agentId: string | undefined): Promise<ToolRequest> {
    const { command, dangerouslyDisableSandbox } = use.input;
    const sandboxed =
      use.name === 'Bash' && confines(await this.around.settings(), String(command), !!dangerouslyDisableSandbox);
    const request = { callId, ...(await describeCall(use, { root: this.around.root, cwd, sandboxed })) };
    this.around.calls.start(use, request, agentId);
    return request;
  }

  private async gate(request: ToolRequest): Promise<Verdict> {
    const { action } = request;
    const sandboxed = action.kind === 'command' && action.sandbox !== 'none';
    const own = [toolResultsOf(this.transcript), this.around.memory() ?? []].flat();
    const [verdict] = await Promise.all([this.around.port.gate(request), sandboxed && this.around.prepareSandbox(own)]);
    if (verdict.type === 'deny') this.around.calls.end(request.callId, false, verdict.reason);
    return verdict;
  }
}
