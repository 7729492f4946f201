/** The part of the app-server protocol that is used here. `codex app-server generate-ts --experimental` prints it all. */

export type UserInput =
  { type: 'text'; text: string } | { type: 'localImage'; path: string } | { type: 'skill'; name: string; path: string };

export interface FileChange {
  path: string;
  kind: { type: 'add' | 'delete' | 'update'; move_path?: string | null };
  /** Hunks for an update; otherwise the file's text. */
  diff: string;
}

export type Item = { id: string } & (
  | {
      type: 'agentMessage';
      text: string;
      phase: 'commentary' | 'final_answer' | null;
      questions: { title: string; options: string[] | null }[] | null;
    }
  | { type: 'userMessage'; clientId: string | null; content: { type: string; text?: string }[] }
  | { type: 'reasoning'; summary: string[] }
  | { type: 'plan'; text: string }
  | {
      type: 'commandExecution';
      command: string;
      status: string;
      aggregatedOutput: string | null;
      exitCode: number | null;
    }
  | { type: 'fileChange'; status: string; changes: FileChange[] }
  | {
      type: 'mcpToolCall';
      server: string;
      tool: string;
      arguments: unknown;
      status: string;
      result: { content: { type: string; text?: string }[] } | null;
      error: { message: string } | null;
    }
  | { type: 'collabAgentToolCall'; status: string; tool: string; receiverThreadIds: string[] }
  | { type: 'subAgentActivity'; kind: string; agentThreadId: string; model: string | null }
  | { type: 'webSearch'; query: string }
  | { type: 'imageView' | 'imageGeneration' | 'sleep' | 'contextCompaction' }
);

export interface TurnError {
  message: string;
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
  additionalDetails: string | null;
}

export interface Turn {
  id: string;
  status: 'completed' | 'interrupted' | 'failed' | 'inProgress';
  error: TurnError | null;
}

/** `inputTokens` includes the cached and the cache-written ones. */
export interface TokenCount {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteInputTokens?: number;
  outputTokens: number;
}

export interface TokenUsage {
  total: TokenCount;
  last: TokenCount;
  modelContextWindow: number | null;
}

type Messages<Params> = {
  [Method in keyof Params]: { method: Method; params: Params[Method] & { threadId: string } };
}[keyof Params];

type Delta = { itemId: string; delta: string };

export type Notification = Messages<{
  'turn/started': { turn: Turn };
  'turn/completed': { turn: Turn };
  'turn/plan/updated': { plan: { step: string; status: 'pending' | 'inProgress' | 'completed' }[] };
  'item/started': { item: Item };
  'item/completed': { item: Item };
  'item/agentMessage/delta': Delta;
  'item/reasoning/summaryTextDelta': Delta;
  'item/reasoning/textDelta': Delta;
  'item/reasoning/summaryPartAdded': { itemId: string; summaryIndex: number };
  'item/commandExecution/outputDelta': Delta;
  'item/commandExecution/terminalInteraction': { itemId: string };
  'thread/tokenUsage/updated': { turnId: string; tokenUsage: TokenUsage };
  'thread/closed': unknown;
  'serverRequest/resolved': { requestId: number | string };
  'mcpServer/startupStatus/updated': { name: string; status: string; error: string | null };
  error: { error: TurnError; willRetry: boolean };
  warning: { message: string };
}>;

export interface FormField {
  type: string;
  title?: string;
  description?: string;
  enum?: string[];
  oneOf?: { const: string }[];
  items?: { enum?: string[]; anyOf?: { const: string }[] };
}

export interface Elicitation {
  serverName: string;
  mode: string;
  message: string;
  url?: string;
  requestedSchema?: { properties?: Record<string, FormField> };
  _meta: { codex_approval_kind?: string } | null;
}

export type ServerRequest = Messages<{
  'item/commandExecution/requestApproval': {
    itemId: string;
    reason?: string | null;
    networkApprovalContext?: { host: string } | null;
  };
  'item/fileChange/requestApproval': { itemId: string };
  'item/permissions/requestApproval': unknown;
  'item/tool/requestUserInput': {
    questions: {
      id: string;
      header: string;
      question: string;
      options: { label: string; description: string }[] | null;
    }[];
  };
  'mcpServer/elicitation/request': Elicitation;
}>;

export interface UserConfig {
  model: string | null;
  model_reasoning_summary: string | null;
  model_provider: string | null;
  model_providers?: Record<string, { env_key?: string | null; env_http_headers?: Record<string, string> | null }>;
  developer_instructions: string | null;
  sandbox_workspace_write: { writable_roots?: string[] } | null;
  mcp_servers?: Record<
    string,
    { default_tools_approval_mode?: string; tools?: Record<string, { approval_mode?: string }> }
  >;
}

export interface Skill {
  name: string;
  description: string;
  path: string;
  enabled: boolean;
}

interface OpenedThread {
  thread: { id: string; path: string | null };
  model: string;
  reasoningEffort: string | null;
}

export type SavedItem = Item & { startedAtMs?: number | null };

/** Times without a unit in their name are in seconds. */
export interface SavedTurn {
  id: string;
  items: SavedItem[];
  startedAt: number | null;
}

export interface SavedThread {
  id: string;
  name: string | null;
  preview: string;
  cwd: string;
  updatedAt: number;
  turns: SavedTurn[];
}

/** The results that are read. */
export interface Results {
  initialize: { userAgent: string; codexHome: string };
  'account/read': { account: { type: string; planType?: string } | null; requiresOpenaiAuth: boolean };
  'command/exec': { exitCode: number; stderr: string };
  'config/read': { config: UserConfig };
  'hooks/list': { data: { hooks: { key: string; source: string; server?: string; currentHash: string }[] }[] };
  'model/list': {
    data: {
      model: string;
      displayName: string;
      description: string;
      isDefault: boolean;
      supportedReasoningEfforts: { reasoningEffort: string }[];
    }[];
  };
  'skills/list': { data: { skills: Skill[] }[] };
  'thread/list': { data: SavedThread[]; nextCursor: string | null };
  'thread/read': { thread: SavedThread };
  'thread/fork': OpenedThread;
  'thread/start': OpenedThread;
  'thread/resume': OpenedThread;
  'thread/unsubscribe': { status: string };
}
