import type { Session, SessionState } from './session.ts';

/**
 * `delegation` hands over work and waits for a `report`, which is the first answer to it. A `message` expects nothing.
 * `prompt` and `result` are the same pair between a parent and its subagent. A `notice` is the hub's word in place of a
 * report or result that did not come.
 */
export type RelayKind = 'delegation' | 'report' | 'message' | 'prompt' | 'result' | 'notice';

/** One message from a session to another. */
export interface Relay {
  id: string;
  from: string;
  to: string;
  kind: RelayKind;
  /** `held`: the loop guard stopped it, and it waits in the inbox as a `confirm` approval of its sender. */
  status: 'sent' | 'held' | 'dropped';
  /** The relay that its sender was answering, if any. */
  causeId: string | null;
  at: number;
  text: string;
}

/** pipe: relays (blue). ref: `from` read the chat of `to` (grey). subchat: parent to subagent (purple). task: green. */
export type EdgeKind = 'pipe' | 'ref' | 'subchat' | 'task' | 'team';

/** There is one per kind, `from` and `to`. What a subagent sends its parent counts on their one subchat edge. */
export interface Edge {
  kind: EdgeKind;
  /** A session's id. */
  from: string;
  /** A session's id, or on a task edge a task's. */
  to: string;
  /** Relays or reads so far. */
  count: number;
  /**
   * It runs against the first delegation, as a report does. This never changes, and the pipe, subchat and task edges
   * without it have no cycle, so lay a graph out by those alone.
   */
  back: boolean;
  /** `from` waits for `to`, and will be woken by its report, result or exit. */
  waiting: boolean;
  /** The latest relay on it, for `relay.chain`. */
  relayId: string | null;
  createdAt: number;
  /** On a team edge: what the two share. */
  shares?: { folderId: string } | { topic: string };
}

/** A command that runs in the background for a session. */
export interface Task {
  id: string;
  sessionId: string;
  command: string;
  /** A server or watcher: it is not expected to end, so its session does not count as waiting on it. */
  service: boolean;
  sandboxed: boolean;
  /** `interrupted`: the hub went down. */
  status: 'running' | 'exited' | 'stopped' | 'interrupted';
  /** Null unless it exited by itself with a code. */
  exitCode: number | null;
  /** How much it has printed. It grows a few times a second at most; fetch the rest with `task.output`. */
  outputChars: number;
  startedAt: number;
  endedAt: number | null;
}

/** Plain text as printed, which may hold terminal codes. Only the last `limits.taskLogChars` are kept. */
export interface TaskOutput {
  text: string;
  /** Where `text` starts in all that was printed. Beyond what was asked for, the part between is gone. */
  from: number;
  /** Where to go on from. */
  next: number;
}

/** A folder's agents share its notes; a team shares those of its lead's folder. */
export interface NoteSummary {
  folderId: string;
  topic: string;
  /** The sessions that have read it or added to it. */
  sessionIds: string[];
  chars: number;
  /** Grows with each change of the text. */
  version: number;
  updatedAt: number;
}

export interface Note extends NoteSummary {
  /** Markdown. */
  text: string;
}

/** A session as another's agent sees it. */
export interface Peer {
  chatId: string;
  title: string;
  relation: 'you' | 'lead' | 'teammate' | 'parent' | 'subagent' | 'same folder';
  provider: string;
  folder: string;
  mode: string;
  state: SessionState;
  owns?: string;
  /** Ids of sessions and tasks. */
  waitsOn: string[];
}

/** The board's share. Edges may name sessions that are archived, and so not in `Board.sessions`. */
export interface TeamBoard {
  /** The stored pipe, ref and subchat edges, oldest first. `edgesOf` adds the derived ones. */
  edges: Edge[];
  /** Every running task and each session's latest ended ones, oldest first. */
  tasks: Task[];
  notes: NoteSummary[];
}

export type TeamEvent =
  | { type: 'edge.changed'; edge: Edge }
  /** A relay has just reached the mailbox of `to`. */
  | { type: 'relay.fired'; relay: Omit<Relay, 'text'> }
  | { type: 'task.changed'; task: Task }
  | { type: 'task.removed'; taskId: string }
  | { type: 'note.changed'; note: NoteSummary }
  | { type: 'note.removed'; folderId: string; topic: string };

export const edgeKey = ({ kind, from, to }: Pick<Edge, 'kind' | 'from' | 'to'>): string => `${kind} ${from} ${to}`;

/** The topic of the note in which a team records its decisions. */
export const teamTopic = (teamId: string): string => `team-${teamId.slice(-6)}`;

type Scene = TeamBoard & { sessions: Session[] };

const DERIVED = { count: 1, back: false, waiting: false, relayId: null };

/** A group is drawn as a star around its oldest member, so that its edges grow no faster than it does. */
function teamEdges({ sessions, notes }: Scene): Edge[] {
  const agents = sessions
    .filter(({ onBoard, parentId }) => onBoard && !parentId)
    .sort((a, b) => a.createdAt - b.createdAt || a.id.localeCompare(b.id));
  const edges = new Map<string, Edge>();
  const join = (shares: Edge['shares'], [hub, ...others]: Session[]) => {
    for (const { id: to, createdAt } of others) {
      const edge = hub && ({ ...DERIVED, kind: 'team', from: hub.id, to, createdAt, shares } as const);
      if (edge) edges.set(edgeKey(edge), edge);
    }
  };
  for (const folderId of new Set(agents.map((agent) => agent.folderId))) {
    const members = agents.filter((agent) => agent.folderId === folderId);
    join({ folderId }, members);
  }
  for (const { topic, sessionIds } of notes) {
    const members = agents.filter(({ id }) => sessionIds.includes(id));
    join({ topic }, members);
  }
  return [...edges.values()];
}

/** Every edge between the given sessions and their tasks: the stored ones, then task edges, then team edges. */
export function edgesOf(scene: Scene): Edge[] {
  const present = new Set(scene.sessions.map(({ id }) => id));
  const taskEdges = scene.tasks
    .filter(({ sessionId }) => present.has(sessionId))
    .map(
      (task): Edge => ({
        ...DERIVED,
        kind: 'task',
        from: task.sessionId,
        to: task.id,
        waiting: task.status === 'running' && !task.service,
        createdAt: task.startedAt,
      }),
    );
  const stored = scene.edges.filter(({ from, to }) => present.has(from) && present.has(to));
  return [...stored, ...taskEdges, ...teamEdges(scene)];
}

/**
 * Put this in a user's message to reference another chat: the agent gets an extract of it and may read it from then on,
 * and a ref edge is stored.
 */
export const chatReference = ({ id, title }: Pick<Session, 'id' | 'title'>): string =>
  `[${title.replace(/[[\]]/g, '')}](chat:${id})`;

/** Its groups are the title and the session's id. */
export const CHAT_REFERENCE = /\[([^[\]\n]{0,200})\]\(chat:(s_\w+)\)/g;
