import WebSocket from 'ws';
import {
  type Board,
  type BoardEvent,
  createClient,
  type Input,
  LiveClient,
  reduceBoard,
  reduceTranscript,
  type Session,
  sessionTopic,
  type Transcript,
} from '../../src/contract/index.ts';

/** A client of a hub, as the web app is one: operations over HTTP, and state that follows the live socket. */
export async function connectUser({ url, token }: { url: string; token: string }) {
  const call = createClient(
    async (path, headers, body) => {
      const response = await fetch(url + path, { method: 'POST', headers, body });
      return { status: response.status, text: await response.text() };
    },
    () => token,
  );
  const live = new LiveClient({ url, token, WebSocket });
  const watchers = new Set<() => void>();
  const notify = () => {
    for (const watcher of [...watchers]) watcher();
  };
  const listeners: ((event: BoardEvent) => void)[] = [];
  let board: Board;
  const transcripts = new Map<string, Transcript | undefined>();

  /** Resolves with the first truthy value of `look`, which is tried after every frame. */
  function until<T>(look: () => T): Promise<NonNullable<Exclude<T, false>>> {
    return new Promise((resolve) => {
      const watcher = () => {
        const found = look();
        if (!found) return;
        watchers.delete(watcher);
        resolve(found as never);
      };
      watchers.add(watcher);
      watcher();
    });
  }

  live.subscribe('board', (frame) => {
    if (frame.type === 'snapshot') board = frame.board;
    if (frame.type === 'event') board = reduceBoard(board, frame.event);
    if (frame.type === 'event') for (const listener of listeners) listener(frame.event);
    notify();
  });
  await until(() => board);

  function transcript(id: string) {
    if (!transcripts.has(id)) {
      transcripts.set(id, undefined);
      live.subscribe(sessionTopic(id), (frame) => {
        if (frame.type === 'snapshot') transcripts.set(id, frame.transcript);
        if (frame.type === 'event')
          transcripts.set(id, reduceTranscript(transcripts.get(id) as Transcript, frame.event));
        if (frame.type === 'delta') transcripts.set(id, reduceTranscript(transcripts.get(id) as Transcript, frame));
        notify();
      });
    }
    return transcripts.get(id) ?? { items: [], mailbox: [] };
  }

  const session = (id: string) => board.sessions.find((other) => other.id === id);
  const handedOut = new Set<string>();
  const send = async (id: string, text: string | object[], more: Partial<Input<'session.send'>> = {}) =>
    (await call('session.send', { id, text: typeof text === 'string' ? text : JSON.stringify(text), ...more }))
      .messageId;
  const result = (messageId: string) => call('message.wait', { id: messageId });

  return {
    call,
    until,
    onEvent: (listener: (event: BoardEvent) => void) => void listeners.push(listener),
    /** Resolves once this client has heard of everything that was committed before the call. */
    caughtUp: () =>
      new Promise<void>((resolve) => {
        const unsubscribe = live.subscribe(sessionTopic(`none-${Math.random()}`), () => resolve(unsubscribe()));
      }),
    look: (path: string | null) => live.look(path),
    board: () => board,
    session,
    /** The live transcript. */
    transcript,
    /** The stored transcript. */
    items: async (id: string) => (await call('session.transcript', { id, limit: 1000 })).items,
    /** A list of steps is sent as a script for the scripted provider. Gives the message's id. */
    send,
    result,
    /** Sends, and waits for the turn to end. */
    turn: async (id: string, text: string | object[]) => result(await send(id, text)),
    sessionWhere: (id: string, test: (session: Session) => unknown) =>
      until(() => board.sessions.find((other) => other.id === id && test(other))),
    /** The session's next approval that this has not given yet. */
    async nextApproval(id: string) {
      const approval = await until(() =>
        board.approvals.find((open) => open.sessionId === id && !handedOut.has(open.id)),
      );
      handedOut.add(approval.id);
      return approval;
    },
    close: () => live.close(),
  };
}
