import {
  type BoardFrame,
  type ClientFrame,
  LIVE_PATH,
  LIVE_PROTOCOL,
  type ServerFrame,
  TOKEN_PROTOCOL_PREFIX,
  type Topic,
  type TranscriptFrame,
} from './events.ts';

/** The part of WebSocket that browsers and the `ws` package share. */
interface Socket {
  send(data: string): void;
  close(): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
}

interface Options {
  /** The hub's origin. */
  url: string;
  token: string;
  WebSocket: new (url: string, protocols: string[]) => Socket;
  onStatus?: (connected: boolean) => void;
}

type Frame<T extends Topic> = T extends 'board' ? BoardFrame : TranscriptFrame;

/** One socket that reconnects by itself and resumes each topic where it left off. */
export class LiveClient {
  private readonly topics = new Map<Topic, { listener: (frame: never) => void; after?: number }>();
  private socket: Socket | undefined;
  private connected = false;
  private failures = 0;
  private lookingAt: string | null = null;
  private retry: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly options: Options) {
    this.connect();
  }

  /** A topic has one listener, whose first frame is a snapshot (or `gone`). Returns the way to unsubscribe. */
  subscribe<T extends Topic>(topic: T, listener: (frame: Frame<T>) => void): () => void {
    this.topics.set(topic, { listener });
    this.send({ type: 'subscribe', topic });
    return () => {
      this.topics.delete(topic);
      this.send({ type: 'unsubscribe', topic });
    };
  }

  look(path: string | null): void {
    if (path !== this.lookingAt) this.send({ type: 'look', path });
    this.lookingAt = path;
  }

  close(): void {
    clearTimeout(this.retry);
    const { socket } = this;
    this.socket = undefined;
    this.connected = false;
    socket?.close();
  }

  private send(frame: ClientFrame): void {
    if (this.connected) this.socket?.send(JSON.stringify(frame));
  }

  private receive(frame: ServerFrame): void {
    const subscription = this.topics.get(frame.topic);
    if (!subscription) return;
    // Frames of an earlier subscription to this topic can still be under way.
    if (subscription.after === undefined && frame.type !== 'snapshot' && frame.type !== 'gone') return;
    if ('seq' in frame) subscription.after = frame.seq;
    subscription.listener(frame as never);
  }

  private connect(): void {
    const { url, token, WebSocket, onStatus } = this.options;
    const socket = new WebSocket(url.replace(/^http/, 'ws') + LIVE_PATH, [
      LIVE_PROTOCOL,
      TOKEN_PROTOCOL_PREFIX + token,
    ]);
    this.socket = socket;
    socket.addEventListener('open', () => {
      this.connected = true;
      this.failures = 0;
      for (const [topic, { after }] of this.topics) this.send({ type: 'subscribe', topic, after });
      if (this.lookingAt) this.send({ type: 'look', path: this.lookingAt });
      onStatus?.(true);
    });
    socket.addEventListener('message', ({ data }) => this.receive(JSON.parse(String(data))));
    // `close` follows every error.
    socket.addEventListener('error', () => {});
    socket.addEventListener('close', () => {
      if (this.socket !== socket) return;
      this.connected = false;
      this.retry = setTimeout(() => this.connect(), Math.min(100 * 2 ** this.failures++, 2000));
      onStatus?.(false);
    });
  }
}
