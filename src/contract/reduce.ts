import { type ChangeSetSummary, isEmpty } from './changes.ts';
import type { Board, BoardEvent, Delta, Transcript, TranscriptEvent } from './events.ts';
import { edgeKey, type NoteSummary } from './team.ts';

function upsert<T>(list: T[], value: T, same: (other: T) => boolean): T[] {
  const index = list.findLastIndex(same);
  return index < 0 ? [...list, value] : list.with(index, value);
}

const isNote = (one: Pick<NoteSummary, 'folderId' | 'topic'>) => (other: NoteSummary) =>
  one.folderId === other.folderId && one.topic === other.topic;

export function reduceBoard(board: Board, event: BoardEvent): Board {
  const without = (id: string) => ({ ...board, sessions: board.sessions.filter((session) => session.id !== id) });
  switch (event.type) {
    case 'session.changed': {
      const { session } = event;
      if (session.archived) return without(session.id);
      return { ...board, sessions: upsert(board.sessions, session, (other) => other.id === session.id) };
    }
    case 'session.deleted':
      return {
        ...without(event.sessionId),
        edges: board.edges.filter(({ from, to }) => from !== event.sessionId && to !== event.sessionId),
        tasks: board.tasks.filter(({ sessionId }) => sessionId !== event.sessionId),
      };
    case 'edge.changed':
      return { ...board, edges: upsert(board.edges, event.edge, (other) => edgeKey(other) === edgeKey(event.edge)) };
    case 'task.changed':
      return { ...board, tasks: upsert(board.tasks, event.task, ({ id }) => id === event.task.id) };
    case 'task.removed':
      return { ...board, tasks: board.tasks.filter(({ id }) => id !== event.taskId) };
    case 'note.changed':
      return { ...board, notes: upsert(board.notes, event.note, isNote(event.note)) };
    case 'note.removed':
      return { ...board, notes: board.notes.filter((note) => !isNote(event)(note)) };
    case 'approval.opened':
      return { ...board, approvals: [...board.approvals, event.approval] };
    case 'approval.closed':
      return { ...board, approvals: board.approvals.filter((approval) => approval.id !== event.approvalId) };
    case 'changeset.changed': {
      const { changeSet } = event;
      const own = ({ sessionId }: ChangeSetSummary) => sessionId === changeSet.sessionId;
      if ((board.changeSets.find(own)?.createdAt ?? 0) > changeSet.createdAt) return board;
      const others = board.changeSets.filter((other) => !own(other));
      return { ...board, changeSets: isEmpty(changeSet) ? others : [...others, changeSet] };
    }
    case 'grants.changed':
      return { ...board, grants: event.grants };
    case 'pause.changed':
      return { ...board, paused: event.paused };
    case 'totals.changed':
      return { ...board, totals: event.totals };
    case 'settings.changed':
      return { ...board, settings: event.settings };
    default:
      return board;
  }
}

export function reduceTranscript(transcript: Transcript, change: TranscriptEvent | Delta): Transcript {
  const { items, mailbox } = transcript;
  const first = items[0]?.n ?? 1;
  switch (change.type) {
    case 'item.changed':
      // An item from before the loaded part comes up to date with its page.
      if (change.item.n < first) return transcript;
      return { mailbox, items: items.toSpliced(change.item.n - first, 1, change.item) };
    case 'items.cut':
      return { mailbox, items: items.filter(({ n }) => n < change.from) };
    case 'delta': {
      const index = change.n - first;
      const item = items[index];
      if (item?.type !== 'text' && item?.type !== 'thinking') return transcript;
      return { mailbox, items: items.with(index, { ...item, text: item.text.slice(0, change.offset) + change.text }) };
    }
    case 'message.queued':
      return { items, mailbox: upsert(mailbox, change.message, (other) => other.id === change.message.id) };
    case 'message.left':
      return { items, mailbox: mailbox.filter((message) => message.id !== change.messageId) };
  }
}
