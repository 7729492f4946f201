import type { RelayKind } from './team.ts';

export const modes = ['chat', 'plan', 'act'] as const;
export type Mode = (typeof modes)[number];

export const approvalSettings = ['review', 'instant'] as const;
export type ApprovalSetting = (typeof approvalSettings)[number];

export type SessionKind = 'interactive' | 'worker' | 'subagent' | 'brain';
export type SessionState = 'idle' | 'queued' | 'thinking' | 'streaming' | 'tool' | 'awaiting_approval' | 'error';

/** Why a session is queued. */
export interface Hold {
  gate: 'provider' | 'processes' | 'folder' | 'rate_limit' | 'file' | 'budget' | 'paused' | 'machine';
  text: string;
  until?: number;
}

export interface Failure {
  cause: 'auth' | 'billing' | 'program' | 'folder' | 'model' | 'hub';
  /** What happened and how to mend it. */
  message: string;
}

/** `input` leaves out the tokens counted in `cacheRead` and `cacheWrite`. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Spend {
  /** Null when tokens were used and none of them has a known price. */
  costUsd: number | null;
  tokens: number;
  /** The part of `tokens` that `costUsd` does not cover. */
  unpricedTokens: number;
}

export function addSpend(spends: Spend[]): Spend {
  const sum = (key: keyof Spend) => spends.reduce((total, spend) => total + (spend[key] ?? 0), 0);
  const [costUsd, unpricedTokens] = [sum('costUsd'), sum('unpricedTokens')];
  return { costUsd: costUsd === 0 && unpricedTokens > 0 ? null : costUsd, tokens: sum('tokens'), unpricedTokens };
}

export interface Todo {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export interface ContextUse {
  used: number;
  max: number | null;
}

export type TurnEnd = 'completed' | 'failed' | 'stopped' | 'interrupted';

/** Times are milliseconds since the epoch. */
export interface Session extends Spend {
  id: string;
  title: string;
  kind: SessionKind;
  /** A subagent's parent. */
  parentId: string | null;
  /** The id of its team's lead, which is its own for the lead. A subagent has none, and works in its parent's team. */
  teamId: string | null;
  /** The files or area that it is in charge of in its team. */
  owns: string | null;
  /** The scope of responsibility that an orchestrator has given it. */
  hat: { name: string; scope: string } | null;
  /** What its subagents have spent, at all levels. Its own spend leaves that out. */
  subagentSpend: Spend;
  folderId: string;
  /** The pool whose runners it runs on, and the runner that had it last. Null: it runs on the hub's machine. */
  pool: string | null;
  machine: string | null;
  providerId: string;
  /** Null: the provider's default. */
  model: string | null;
  /** The model that the program last reported using. */
  reportedModel: string | null;
  effort: string | null;
  mode: Mode;
  approval: ApprovalSetting;
  /** Tool calls that a turn may make before it pauses and asks. */
  stepBudget: number | null;

  state: SessionState;
  /** Set while the state is `queued`. */
  hold: Hold | null;
  /** The running turn. `stepLimit` grows by `stepBudget` each time that the user lets it go on. */
  turn: { id: string; startedAt: number; step: number; stepLimit: number | null; tool: string | null } | null;
  /** How the latest turn ended. After anything but `completed`, `session.continue` picks it up. */
  lastTurn: TurnEnd | null;
  failure: Failure | null;
  /** A parked session has no process; its next message resumes it. */
  parked: boolean;
  /** Messages in the mailbox. */
  waitingMessages: number;
  /** After a stop or a failure the mailbox waits for `session.continue` or a new message. */
  mailboxPaused: boolean;

  /** One line: the last utterance or finished tool call. */
  recent: string;
  todos: Todo[];
  context: ContextUse | null;

  onBoard: boolean;
  /** The place given by hand, if any. */
  boardRank: number | null;
  archived: boolean;
  /** A turn has ended since the user last looked. */
  unseen: boolean;
  /** Changes only when a turn starts or ends. */
  activityAt: number;
  createdAt: number;
}

export interface Attachment {
  id: string;
  name: string;
  mediaType: string;
  bytes: number;
}

export type Sender =
  | { type: 'user' }
  /** `about`: the id of the session or task whose end it tells of. */
  | { type: 'hub'; about?: string }
  /** A program that Crewdeck does not run, under the name that it gives itself. */
  | { type: 'outside'; name: string }
  /** `title` is the sender's at the time; the session may be gone. */
  | { type: 'agent'; sessionId: string; title: string; kind: Exclude<RelayKind, 'notice'> };

/** A message that waits in a mailbox. */
export interface Message {
  id: string;
  sessionId: string;
  from: Sender;
  text: string;
  attachments: Attachment[];
  createdAt: number;
}

/** What became of a message. `paused`: it is still in a mailbox that was paused by a stop or a failure. */
export interface MessageResult {
  status: TurnEnd | 'withdrawn' | 'paused';
  /** The agent's last words in that turn. */
  reply: string;
  failure: Failure | null;
}

export interface Totals {
  all: Spend;
  today: Spend;
  /** After this instant, `today` is out of date and counts as nothing. */
  todayEndsAt: number;
}

export interface Settings {
  /** Off: one turn at a time per folder. */
  parallel: boolean;
  /** An idle session's process is closed after this long. */
  idleMinutes: number;
  /** The status rail warns from this many turns at once. */
  streamWarning: number;
  /** How long a turn waits for a file that another turn holds. */
  fileWaitSeconds: number;
  /** The oldest ChangeSets and recovery points go once they pass either of these. */
  keepDays: number;
  keepMegabytes: number;
  /** The loop guard: within this window, at most so many relays from A to B, between the two, and from one sender. */
  relayWindowMinutes: number;
  relaysOneWay: number;
  relaysPerPair: number;
  relaysPerSender: number;
  /** Teammates that a team's agents may create within the same window. */
  teamCreations: number;
  /** Subagents and tasks that an agent and its subagents may start within it, without a message from the user. */
  spawnsPerAgent: number;
  /** Unfinished subagents per parent. */
  subagentsAtOnce: number;
  /** Levels of subagents; 0 turns them off. */
  subagentDepth: number;
}
