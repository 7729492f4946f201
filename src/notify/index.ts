import type { Secrets } from '../connections/index.ts';
import { type Approval, describeRequest, type Notice, type Session } from '../contract/index.ts';
import type { Directory, EndedTurn } from '../sessions/index.ts';
import { type Clock, reportFault, type Store } from '../store/index.ts';
import { createChannels } from './channels.ts';
import { shortened } from './digest.ts';

/** Notices that come within this time of the first go as one message, and messages are at least `GAP_MS` apart. */
const GATHER_MS = 3000;
const GAP_MS = 20_000;
const MAX_PENDING = 1000;

interface Pending {
  notice: Notice;
  /** The views in which the user would see it anyway. */
  shownAt: string[];
  approvalId?: string;
}

interface Dependencies {
  store: Store;
  clock: Clock;
  secrets: Secrets;
  sessions: Directory;
  hubUrl(): string;
}

const chatOf = ({ id }: Session) => `/sessions/${id}`;

export function createNotifier({ store, clock, secrets, sessions, hubUrl }: Dependencies) {
  const channels = createChannels(store, clock, secrets, hubUrl);
  /** The view that the user is looking at, by connection. */
  const gazes = new Map<object, string>();
  let pending: Pending[] = [];
  let cancelTimer: (() => void) | undefined;
  let sentAt = Number.NEGATIVE_INFINITY;

  const isInView = ({ shownAt }: Pending) => [...gazes.values()].some((path) => shownAt.includes(path));

  function flush(): void {
    cancelTimer = undefined;
    const due = pending.filter((one) => !isInView(one));
    // An approval that the user leaves unanswered is told once they look away.
    pending = pending.filter((one) => one.approvalId && isInView(one));
    if (due.length === 0) return;
    sentAt = clock.now();
    try {
      channels.broadcast(due.map(({ notice }) => notice));
    } catch (error) {
      reportFault(error);
    }
  }

  function schedule(): void {
    // The clock may have been set back since the last message.
    const gap = Math.min(GAP_MS, sentAt + GAP_MS - clock.now());
    if (pending.length > 0) cancelTimer ??= clock.after(Math.max(GATHER_MS, gap), flush);
  }

  function raise(notice: Notice, more: Partial<Pending> = {}): void {
    const raised = { notice: shortened(notice), shownAt: [notice.path], ...more };
    if (pending.length >= MAX_PENDING || !channels.wants(notice) || (!raised.approvalId && isInView(raised))) return;
    pending.push(raised);
    schedule();
  }

  function asked({ id, sessionId, request }: Approval): void {
    const session = sessions.find(sessionId);
    if (!session) return;
    const notice = {
      kind: 'approval',
      title: `${session.title} needs you`,
      body: describeRequest(request),
      path: '/',
    } as const;
    raise(notice, { shownAt: ['/', chatOf(session)], approvalId: id });
  }

  /** The turns of workers and subagents are told of by their card or parent. A brain's are only if they fail. */
  function ended({ sessionId, status, failure }: EndedTurn): void {
    const session = sessions.find(sessionId);
    if (session?.kind !== 'interactive' && !(session?.kind === 'brain' && status === 'failed')) return;
    const place = { path: chatOf(session) };
    const shownAt = [place.path, ...(session.onBoard ? ['/'] : [])];
    if (failure)
      raise(
        {
          kind: 'error',
          title: `${session.title} ${status === 'failed' ? 'failed' : 'was interrupted'}`,
          body: failure.message,
          ...place,
        },
        { shownAt },
      );
    else if (status === 'completed' && (session.teamId ?? sessionId) === sessionId) {
      raise({ kind: 'turn', title: `${session.title} is done`, body: session.recent, ...place }, { shownAt });
    }
  }

  sessions.hooks.turnEnded.push((turn) => store.afterCommit(() => ended(turn)));
  store.listen((_, event) => {
    if (event.type === 'notice.raised') raise(event.notice);
    if (event.type === 'budget.alert') {
      const title = event.level === 'reached' ? 'A limit is reached' : 'A limit is nearly reached';
      raise({ kind: 'budget', title, body: event.text, path: '/usage' });
    }
    if (event.type === 'approval.opened') asked(event.approval);
    if (event.type === 'approval.closed') pending = pending.filter(({ approvalId }) => approvalId !== event.approvalId);
  });

  return {
    handlers: channels.handlers,
    forgetDevice: channels.forgetDevice,
    /** Says which view the user is looking at through a connection; null for none. */
    look(connection: object, path: string | null): void {
      if (path === null) gazes.delete(connection);
      else gazes.set(connection, path);
      schedule();
    },
    /** Sends what is still gathering, at once. */
    close(): Promise<void> {
      cancelTimer?.();
      flush();
      pending = [];
      return channels.close();
    },
  };
}
