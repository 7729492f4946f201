import type { Approval, ApprovalOutcome } from './approval.ts';
import type { AutomationEvent } from './automation.ts';
import type { BudgetEvent } from './budget.ts';
import type { ChangeSetSummary } from './changes.ts';
import type { ConnectionGrant } from './connection.ts';
import type { Digest, Notice } from './notice.ts';
import type { Card, Project } from './project.ts';
import type { Message, Session, Settings, Totals } from './session.ts';
import type { TeamBoard, TeamEvent } from './team.ts';
import type { Item } from './transcript.ts';

export type SessionTopic = `session:${string}`;
export type Topic = 'board' | SessionTopic;

export const sessionTopic = (sessionId: string): SessionTopic => `session:${sessionId}`;

/** A list that clients fetch with `<resource>.list`. */
export type Resource =
  | 'folder'
  | 'device'
  | 'token'
  | 'machine'
  | 'provider'
  | 'rule'
  | 'layout'
  | 'changes'
  | 'workflow'
  | 'repeat'
  | 'orchestrator'
  | 'report'
  | 'terminal'
  | 'file'
  | 'preview'
  | 'channel'
  | 'statement'
  | 'connection'
  | 'budget';

export type BoardEvent =
  | TeamEvent
  | BudgetEvent
  | AutomationEvent
  | { type: 'hub.started' }
  | { type: 'session.changed'; session: Session }
  | { type: 'session.deleted'; sessionId: string }
  | { type: 'approval.opened'; approval: Approval }
  | { type: 'approval.closed'; approvalId: string; outcome: ApprovalOutcome }
  /** One without files or problems is gone from every list. */
  | { type: 'changeset.changed'; changeSet: ChangeSetSummary }
  | { type: 'project.changed'; project: Project }
  | { type: 'project.deleted'; projectId: string }
  | { type: 'card.changed'; card: Card }
  | { type: 'card.deleted'; cardId: string; projectId: string }
  | { type: 'notice.raised'; notice: Notice }
  /** For the browser that is this channel. */
  | { type: 'digest.sent'; channelId: string; digest: Digest }
  | { type: 'grants.changed'; grants: ConnectionGrant[] }
  | { type: 'totals.changed'; totals: Totals }
  | { type: 'settings.changed'; settings: Settings }
  | { type: 'list.changed'; resource: Resource };

export type TranscriptEvent =
  | { type: 'item.changed'; item: Item }
  /** The items from `from` on are gone, and their numbers will be used again. */
  | { type: 'items.cut'; from: number }
  | { type: 'message.queued'; message: Message }
  | { type: 'message.left'; messageId: string };

export interface Board extends TeamBoard {
  /** Every session that is not archived, on the board or stowed. */
  sessions: Session[];
  /** Oldest first. */
  approvals: Approval[];
  /** The latest ChangeSet of each session that has one. */
  changeSets: ChangeSetSummary[];
  grants: ConnectionGrant[];
  totals: Totals;
  settings: Settings;
  /** Pause-all is on. */
  paused: boolean;
  /** True under `crewdeck demo`. */
  demo: boolean;
}

export interface Transcript {
  /** The latest items, oldest first. */
  items: Item[];
  mailbox: Message[];
}

/** Text for item `n`, to be placed at `offset`. Deltas carry no sequence number and are not replayed. */
export interface Delta {
  type: 'delta';
  topic: SessionTopic;
  n: number;
  offset: number;
  text: string;
}

/** The last words that each streaming session has produced, by session id. */
export interface Tails {
  type: 'tails';
  topic: 'board';
  tails: Record<string, string>;
}

export type BoardFrame =
  | { type: 'snapshot'; topic: 'board'; seq: number; board: Board }
  | { type: 'event'; topic: 'board'; seq: number; event: BoardEvent }
  | Tails;

export type TranscriptFrame =
  | { type: 'snapshot'; topic: SessionTopic; seq: number; transcript: Transcript }
  | { type: 'event'; topic: SessionTopic; seq: number; event: TranscriptEvent }
  | Delta
  /** There is no such session. */
  | { type: 'gone'; topic: SessionTopic };

export type ServerFrame = BoardFrame | TranscriptFrame;

/** With `after`, the hub replays what followed that sequence number, or sends a snapshot if the gap is large. */
export type ClientFrame =
  | { type: 'subscribe'; topic: Topic; after?: number }
  | { type: 'unsubscribe'; topic: Topic }
  /** The view that the user is looking at, about which no notification is sent. */
  | { type: 'look'; path: string | null };

export const LIVE_PATH = '/api/live';
export const LIVE_PROTOCOL = 'crewdeck';
/** A browser cannot set headers on a WebSocket, so the token travels as a second subprotocol. */
export const TOKEN_PROTOCOL_PREFIX = 'bearer.';
