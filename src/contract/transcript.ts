import type { ApprovalOutcome, ApprovalRequest, FileEdit, ToolAction } from './approval.ts';
import type { Attachment, Failure, Sender, Spend, TurnEnd } from './session.ts';

export interface ToolCall {
  type: 'tool';
  name: string;
  /** One line: the command, path or query. */
  title: string;
  kind: ToolAction['kind'];
  input: string;
  output: string;
  edits: FileEdit[];
  status: 'running' | 'done' | 'failed' | 'denied' | 'cancelled';
  /** The call is one of the program's own subagents, named by `title` and at work while it is `running`. Its items have this one as `parent`. */
  subagent?: true;
}

export type ItemBody =
  | { type: 'message'; messageId: string; from: Sender; text: string; attachments: Attachment[]; steered: boolean }
  | { type: 'text' | 'thinking'; text: string; streaming: boolean }
  | ToolCall
  /** A settled question, plan or step budget. A tool call's answer shows in its own status. */
  | { type: 'decision'; request: Exclude<ApprovalRequest, { type: 'tool' }>; outcome: ApprovalOutcome }
  | { type: 'compaction'; tokensBefore: number | null; tokensAfter: number | null }
  | { type: 'notice'; level: 'info' | 'warning'; text: string }
  | { type: 'turn_end'; status: TurnEnd; failure: Failure | null; durationMs: number; spend: Spend };

export type Item = ItemBody & {
  /** Its place in the session's transcript, from 1, without gaps. */
  n: number;
  turnId: string;
  /** The `n` of the tool call whose subagent produced this item. */
  parent: number | null;
  at: number;
};

export interface TranscriptPage {
  /** Oldest first. Earlier ones exist if the first `n` is above 1. */
  items: Item[];
}
