import type {
  AcpPreset,
  ApprovalSetting,
  Check,
  Failure,
  FileEdit,
  Mode,
  Model,
  Question,
  RateWindow,
  SlashCommand,
  Todo,
  Tokens,
  ToolAction,
} from '../contract/index.ts';
import type { Archive, Bookmark } from './archive.ts';
import type { Processes } from './processes.ts';

/** The name under which agent programs know the hub's MCP endpoint. */
export const MCP_SERVER = 'crewdeck';
export const OWN_TOOL_PREFIX = `mcp__${MCP_SERVER}__`;
/** The name under which a driver reports a call that runs one of the program's own subagents. */
export const SUBAGENT_TOOL = 'Agent';
export const HOOK_TOOL = 'hook';

/** A provider's stored configuration, and what its driver needs of the hub. */
export interface DriverOptions {
  id: string;
  preset: AcpPreset | null;
  command: string | null;
  args: string[];
  /** The hub's environment with the provider's own on top. */
  env: Record<string, string>;
  /** No command of an agent may read this directory. */
  dataDir: string;
  /** Every program must be started through this, so that it can be found and ended. */
  processes: Processes;
}

/** Translates between one kind of agent program and the hub. It decides nothing. */
export interface Driver {
  /** Starts a conversation, or resumes `spec.nativeId`. Start-up faults surface as the first turn's outcome. */
  open(spec: AgentSpec, port: AgentPort): Agent;
  /** Keeps a process ready for a new session like `likely`; null lets it go. */
  keepSpare?(likely: Workplace | null): void;
  /** Without one, sessions fork and rewind by a hand-over summary. */
  archive?: Archive;
  models(): Promise<Model[]>;
  diagnose(): Promise<Omit<Check, 'subject'>[]>;
  close(): Promise<void>;
}

/** One of Crewdeck's own tools. An agent sees it on the MCP server `MCP_SERVER`. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: { type: 'object' };
}

export interface ToolResult {
  text: string;
  isError: boolean;
  /** The gate said no. */
  denied?: boolean;
}

export interface Workplace {
  cwd: string;
  /** Whether the folder's own hooks, MCP servers and allow rules apply. */
  trusted: boolean;
  /** Added to the program's system prompt. */
  instructions: string;
  tools: ToolSpec[];
  /** Files that its sandbox must close, besides the data folder. */
  closed?: string[];
  /**
   * The folder is on an SSH host, which `tools` reach. `cwd` is an empty stand-in, and the program's own file and shell
   * tools must be off.
   */
  remote?: boolean;
}

export interface AgentSpec extends Workplace {
  sessionId: string;
  /** The program's own id for the conversation, from an earlier `identified` event. */
  nativeId: string | null;
  /** That conversation is imported or a copy: what it has used so far is a `baseline`. */
  adopted?: boolean;
  /** The hub's MCP endpoint, and this session's credential for it. */
  hub: { mcpUrl: string; token: string };
}

export interface TurnSettings {
  model: string | null;
  effort: string | null;
  mode: Mode;
  approval: ApprovalSetting;
}

export interface TurnInput {
  /** As typed; it may start with a slash command. */
  text: string;
  /**
   * Set where the user did not type it. Then `text` must reach the model as it is, running no slash command and
   * attaching no file. This holds the words without their heading, and the session that sent them.
   */
  relayed?: { words: string; sessionId?: string };
  /** Copies that the agent may read. */
  attachments: { name: string; mediaType: string; path: string }[];
  /** Context from the hub, to reach the model beside the text. */
  notes: string[];
}

export type TurnOutcome =
  | { type: 'completed' }
  /** After `interrupt`. */
  | { type: 'stopped' }
  /** The program died. */
  | { type: 'interrupted'; message: string; cause?: 'hub' }
  | { type: 'failed'; failure: Failure }
  /** The hub parks the turn and runs it again later. Null: the provider did not say for how long. */
  | { type: 'rate_limited'; retryInMs: number | null };

/** A live conversation. */
export interface Agent {
  /** Resolves when the turn and every tool call that it started have settled. Never called while a turn runs. */
  run(input: TurnInput): Promise<TurnOutcome>;
  /** Adds to the running turn. False: it came too late, and the program does not have it. */
  steer(input: TurnInput): Promise<boolean>;
  /** Asks the turn to end. The hub calls `close` soon after, whether or not it has. */
  interrupt(): void;
  commands(): Promise<SlashCommand[]>;
  /** What the program's own settings say about a command that the hub would run in its place. */
  rulesOn?(command: string): Promise<'deny' | 'ask' | undefined>;
  /** Answers a hook that the program delivers by calling `HOOK_TOOL` on the hub's MCP endpoint. */
  hook?(input: unknown, signal: AbortSignal): Promise<unknown>;
  /** Ends every process of this conversation within about 600 ms, also if the program hangs. */
  close(): Promise<void>;
}

export interface ToolRequest {
  /** The id of its `tool_started` event. A call may pass the gate more than once and counts as one step. */
  callId: string;
  tool: string;
  title: string;
  action: ToolAction;
  /** The agent's own words on why. */
  reason?: string;
  /**
   * What the program's own settings say. `undecided`: they have not been consulted yet, so where an allow rule could
   * cover the call, the gate answers `defer` and expects the call again if none does. `ask`: they want the user asked.
   */
  programRules?: 'undecided' | 'ask';
  /** Withdraws the request. */
  signal?: AbortSignal;
}

/** A reason is worded for the model. */
export type Denial = { type: 'deny'; reason: string };
/** `asked`: the user allowed this very call, and must not be asked about it again. */
export type Verdict = { type: 'allow'; asked?: true } | { type: 'defer' } | Denial;

/** A cumulative count. The hub charges what it has grown by; one that fell has started again from zero. */
export interface UsageCounter {
  key: string;
  model: string;
  tokens: Tokens;
  /** Absent: the hub looks the price up. Null: it is unknown. */
  costUsd?: number | null;
}

export type ReportedWindow = Omit<RateWindow, 'providerId' | 'reportedAt'>;

/** Ids are the provider's own, unique within a turn. `parentId` is the call that started the subagent that acts. */
export type AgentEvent =
  /** Sent once the program could resume under this id. */
  | { type: 'identified'; nativeId: string }
  /** Where a fork that keeps this turn would end. The turn's last one counts. */
  | { type: 'bookmark'; bookmark: Bookmark }
  | { type: 'model'; model: string }
  | { type: 'text'; id: string; kind: 'text' | 'thinking'; delta: string; parentId?: string }
  | { type: 'text_ended'; id: string }
  /** Sent again for the same id, it updates the call. */
  | {
      type: 'tool_started';
      id: string;
      name: string;
      title: string;
      kind: ToolAction['kind'];
      input: string;
      edits?: FileEdit[];
      parentId?: string;
    }
  | { type: 'tool_output'; id: string; delta: string }
  /** `output` and `edits`, where given, replace what came before. */
  | { type: 'tool_ended'; id: string; ok: boolean; output?: string; edits?: FileEdit[] }
  /** The model has gone on without a command that still runs, or has come back to wait for it. */
  | { type: 'tool_backgrounded'; id: string; background: boolean }
  /** The program has started a command that did not pass the gate. */
  | { type: 'ungated_command'; id: string }
  /** The program has written files without passing the gate. Paths are absolute; `before` is null for a new file. */
  | { type: 'ungated_write'; files: { path: string; before: string | null }[] }
  | { type: 'todos'; todos: Todo[] }
  | { type: 'context'; used: number; max: number | null }
  | { type: 'compacted'; tokensBefore: number | null; tokensAfter: number | null }
  /** With `baseline`, these are where the counters stand at start, and nothing is charged. */
  | { type: 'usage'; counters: UsageCounter[]; baseline?: boolean }
  /** The account's own allowances. Those that it does not name stay as they were. */
  | { type: 'rate_windows'; windows: ReportedWindow[] }
  | { type: 'notice'; level: 'info' | 'warning'; text: string }
  /** The conversation has no process any more. The next turn opens a new agent. */
  | { type: 'exited' };

/** The live session that a token for the MCP endpoint belongs to. */
export interface TokenHolder {
  agent: Promise<Agent>;
  port: AgentPort;
  tools: ToolSpec[];
}

/** The hub, as one agent sees it. Nothing here throws, and outside a turn every request is denied. */
export interface AgentPort {
  emit(event: AgentEvent): void;
  /** The user may change these at any time. */
  settings(): TurnSettings;
  /** Context from the hub, to reach the model straight after a compaction. */
  recap(): string[];
  /** Whether usage is worth reporting at once even where that is costly. */
  nearLimit(): boolean;
  gate(request: ToolRequest): Promise<Verdict>;
  /** Runs one of Crewdeck's own tools, once it has passed the gate as `mcp__crewdeck__<name>`. */
  callTool(name: string, input: unknown): Promise<ToolResult>;
  ask(questions: Question[], signal?: AbortSignal): Promise<{ type: 'answered'; answers: string[][] } | Denial>;
  /** Once it is allowed, the session is in act mode and the agent should carry the plan out. */
  proposePlan(plan: string, signal?: AbortSignal): Promise<{ type: 'allow' } | Denial>;
}
