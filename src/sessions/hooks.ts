import type { ConnectionGrant, Failure, Hold, Message, Session, TurnEnd } from '../contract/index.ts';
import type { ReportedWindow } from '../providers/index.ts';
import type { Seat } from './seat.ts';
import type { Tally } from './usage/spend.ts';

export interface Charge {
  sessionId: string;
  day: string;
  tally: Tally;
}

export interface EndedTurn {
  sessionId: string;
  turnId: string;
  status: TurnEnd;
  /** An interrupted turn has one too: `hub` if the hub went down, `program` if the agent program did. */
  failure: Failure | null;
  /** The agent's last words. */
  reply(): string;
}

/** How the features above this one take part in a session's life. They add themselves before the hub starts. */
export interface Hooks {
  /** These run inside the transaction that starts or ends a turn, after a crash too, so each acts exactly once. */
  turnBegan: ((turn: { sessionId: string; turnId: string; byUser: boolean }) => void)[];
  turnEnded: ((turn: EndedTurn) => void)[];
  /** Runs inside the transaction that takes a message from its mailbox: into a turn or, with null, for good. */
  messageLeft: ((message: Message, turnId: string | null) => void)[];
  /** Sees what a feature posts to a session. By returning true it takes the message, to pass it on in its own time. */
  intercepts: ((message: Pick<Message, 'sessionId' | 'from' | 'text'> & { owed?: boolean }) => boolean)[];
  /** The model may have lost what it was told, as its context was compacted or cleared. */
  forgot: ((sessionId: string) => void)[];
  /** What a model must know again at once, when a compaction has cut into its turn. */
  recap: ((sessionId: string) => string[])[];
  /** A session is being stopped, archived or deleted. The stop waits for what these return. */
  stopping: ((sessionId: string) => Promise<unknown> | undefined)[];
  /** Runs inside the transaction that deletes a session. */
  deleted: ((sessionId: string) => void)[];
  /** Context for the turn that is starting, to reach the model beside its message. */
  notes: ((session: Session, message: Message) => string[])[];
  /** Why the session may neither start a turn nor take another step. Call `reviewHolds` when an answer changes. */
  holds: ((sessionId: string) => Hold | undefined)[];
  /** True where the session is close to being held for what it spends. */
  nearLimit: ((sessionId: string) => boolean)[];
  /** Runs inside the transaction that adds to a session's spend. */
  charged: ((charge: Charge) => void)[];
  rateWindows: ((providerId: string, windows: ReportedWindow[]) => void)[];
  /** The connections that the user has granted to a session. */
  connections: ((sessionId: string) => ConnectionGrant[])[];
  /** True where something else commits the session's work, so that neither it nor its folder may. */
  commitsElsewhere: ((sessionId: string) => boolean)[];
  /** Where the next turn of a session that has a pool runs. Without a seat, the session must be held. */
  seats: ((sessionId: string) => Seat | undefined)[];
}

export const createHooks = (): Hooks => ({
  turnBegan: [],
  turnEnded: [],
  messageLeft: [],
  intercepts: [],
  forgot: [],
  recap: [],
  stopping: [],
  deleted: [],
  notes: [],
  holds: [],
  nearLimit: [],
  charged: [],
  rateWindows: [],
  connections: [],
  commitsElsewhere: [],
  seats: [],
});

export const holdOn = ({ holds }: Hooks, sessionId: string): Hold | undefined =>
  holds.map((hook) => hook(sessionId)).find(Boolean);
