import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { type Board, LIVE_PROTOCOL, type ServerFrame, type SessionTopic, type Topic } from '../contract/index.ts';
import type { Sessions } from '../sessions/index.ts';
import { type LoggedEvent, reportFault, type Store } from '../store/index.ts';

/** A client this far behind is dropped. It reconnects and catches up, and meanwhile holds no memory here. */
const BACKLOG_BYTES = 32 * 1024 * 1024;
const MAX_TOPICS = 1000;
const POLICY_VIOLATION = 1008;

const clientFrame = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['subscribe', 'unsubscribe']),
    topic: z.union([z.literal('board'), z.templateLiteral(['session:', z.string().max(200)])]),
    after: z.int().optional(),
  }),
  z.object({ type: z.literal('look'), path: z.string().nullable() }),
]);

const eventFrame = ({ topic, seq, json }: LoggedEvent) =>
  `{"type":"event","topic":${JSON.stringify(topic)},"seq":${seq},"event":${json}}`;

export type Live = ReturnType<typeof createLive>;

/** Tells each connected client about the topics that it shows. */
export function createLive(
  store: Store,
  sessions: Sessions,
  board: () => Board,
  look: (connection: object, path: string | null) => void,
) {
  const server = new WebSocketServer({ noServer: true, maxPayload: 4096, handleProtocols: () => LIVE_PROTOCOL });
  const subscribers = new Map<Topic, Set<WebSocket>>();

  function send(socket: WebSocket, frame: ServerFrame | string): void {
    if (socket.bufferedAmount > BACKLOG_BYTES) socket.terminate();
    else socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
  }

  function publish(topic: Topic, serialise: () => string): void {
    const sockets = subscribers.get(topic);
    if (!sockets) return;
    const frame = serialise();
    for (const socket of sockets) send(socket, frame);
  }

  function snapshot(topic: Topic): ServerFrame {
    const { seq } = store;
    if (topic === 'board') return { type: 'snapshot', topic, seq, board: board() };
    const transcript = sessions.transcript(sessionIdOf(topic));
    return transcript ? { type: 'snapshot', topic, seq, transcript } : { type: 'gone', topic };
  }

  const sessionIdOf = (topic: SessionTopic) => topic.slice('session:'.length);

  function subscribe(socket: WebSocket, topic: Topic, after: number | undefined): void {
    const missed = after === undefined ? undefined : store.replay(topic, after);
    for (const frame of missed?.map(eventFrame) ?? [snapshot(topic)]) send(socket, frame);
    if (topic !== 'board') {
      for (const { n, text } of sessions.openTexts(sessionIdOf(topic)))
        send(socket, { type: 'delta', topic, n, offset: 0, text });
    }
    subscribers.set(topic, (subscribers.get(topic) ?? new Set()).add(socket));
  }

  function unsubscribe(socket: WebSocket, topic: Topic): void {
    const sockets = subscribers.get(topic);
    sockets?.delete(socket);
    if (sockets?.size === 0) subscribers.delete(topic);
  }

  function attend(socket: WebSocket): void {
    const topics = new Set<Topic>();
    sessions.wantSpare(true);
    socket.on('message', (data) => {
      let frame: z.output<typeof clientFrame>;
      try {
        frame = clientFrame.parse(JSON.parse(String(data)));
      } catch {
        socket.close(POLICY_VIOLATION, 'Expected {"type":"subscribe"|"unsubscribe","topic":"board"|"session:ID"}');
        return;
      }
      if (frame.type === 'look') {
        look(socket, frame.path);
      } else if (frame.type === 'unsubscribe') {
        topics.delete(frame.topic);
        unsubscribe(socket, frame.topic);
      } else if (topics.add(frame.topic).size > MAX_TOPICS) {
        socket.close(POLICY_VIOLATION, `At most ${MAX_TOPICS} topics`);
      } else {
        try {
          subscribe(socket, frame.topic, frame.after);
        } catch (error) {
          reportFault(error);
          socket.terminate();
        }
      }
    });
    // `close` follows every error.
    socket.on('error', () => {});
    socket.on('close', () => {
      look(socket, null);
      for (const topic of topics) unsubscribe(socket, topic);
      if (server.clients.size === 0) sessions.wantSpare(false);
    });
  }

  store.listen((logged) => publish(logged.topic, () => eventFrame(logged)));
  sessions.onStream((frame) => publish(frame.topic, () => JSON.stringify(frame)));

  return {
    accept: (request: IncomingMessage, socket: Duplex, head: Buffer) =>
      server.handleUpgrade(request, socket, head, attend),
    close(): void {
      for (const socket of server.clients) socket.terminate();
    },
  };
}
