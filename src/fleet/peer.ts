import type { WebSocket } from 'ws';
import * as z from 'zod';
import { messageOf, Refusal } from '../contract/index.ts';
import { reportFault } from '../store/index.ts';

/** What one side offers: each method's input, and its result if it gives one. */
export type Methods = Record<string, { input: z.ZodType; result?: z.ZodType }>;

type ResultOf<Method> = Method extends { result: infer Schema extends z.ZodType } ? z.output<Schema> : unknown;

export interface Call {
  /** Aborts when the caller has lost interest, or the channel has closed. */
  signal: AbortSignal;
  progress(text: string): void;
}

export type Served<Ours extends Methods> = {
  [Name in keyof Ours]: (
    input: z.output<Ours[Name]['input']>,
    call: Call,
  ) => ResultOf<Ours[Name]> | Promise<ResultOf<Ours[Name]>>;
};

const channel = z.string().max(200);
const frameSchema = z.discriminatedUnion('type', [
  /** Without an id, it wants no answer. */
  z.object({
    type: z.literal('call'),
    channel,
    id: z.int().optional(),
    method: channel,
    input: z.unknown().optional(),
  }),
  z.object({ type: z.literal('cancel'), channel, id: z.int() }),
  z.object({ type: z.literal('progress'), channel, id: z.int(), text: z.string() }),
  z.object({ type: z.literal('result'), channel, id: z.int(), result: z.unknown().optional() }),
  z.object({ type: z.literal('error'), channel, id: z.int(), message: z.string() }),
]);
type Frame = z.output<typeof frameSchema>;

export const MAX_FRAME_BYTES = 64 * 2 ** 20;
const ERROR_CHARS = 2000;
const POLICY_VIOLATION = 1008;

/** The other side can no longer be asked. */
export class Gone extends Refusal {
  constructor() {
    super('unreachable', 'The link between the hub and its runner has ended.');
  }
}

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(`The message is not valid: ${z.prettifyError(parsed.error).slice(0, ERROR_CHARS)}`);
}

/** Calls in both directions about one thing. Once it is closed, nothing that the other side sends has any effect. */
export class Channel<Theirs extends Methods> {
  private readonly asked = new Map<number, { settle(frame?: Frame): void; onProgress?(text: string): void }>();
  private readonly serving = new Map<number, AbortController>();
  private ids = 0;
  private closed = false;

  constructor(
    private readonly name: string,
    private readonly sides: { theirs: Theirs; ours: Methods; served: Served<Methods> },
    private readonly wire: { send(frame: Frame): void; forget(): void },
  ) {}

  /** `signal` asks the other side to stop; its answer is still awaited. */
  async call<Name extends keyof Theirs & string>(
    method: Name,
    input: z.input<Theirs[Name]['input']>,
    { signal, onProgress }: { signal?: AbortSignal; onProgress?(text: string): void } = {},
  ): Promise<ResultOf<Theirs[Name]>> {
    if (this.closed) throw new Gone();
    const id = ++this.ids;
    const answered = new Promise<Frame | undefined>((settle) => this.asked.set(id, { settle, onProgress }));
    const cancel = () => this.send({ type: 'cancel', channel: this.name, id });
    this.send({ type: 'call', channel: this.name, id, method, input });
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    const frame = await answered;
    signal?.removeEventListener('abort', cancel);
    this.asked.delete(id);
    if (frame?.type === 'error') throw new Error(frame.message.slice(0, ERROR_CHARS));
    if (frame?.type !== 'result') throw new Gone();
    return parse(this.sides.theirs[method]?.result ?? z.unknown(), frame.result) as ResultOf<Theirs[Name]>;
  }

  tell<Name extends keyof Theirs & string>(method: Name, input: z.input<Theirs[Name]['input']>): void {
    this.send({ type: 'call', channel: this.name, method, input });
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.wire.forget();
    for (const { settle } of this.asked.values()) settle();
    for (const abort of this.serving.values()) abort.abort();
  }

  receive(frame: Frame): void {
    if (frame.type === 'call') void this.serve(frame);
    else if (frame.type === 'cancel') this.serving.get(frame.id)?.abort();
    else if (frame.type === 'progress') this.asked.get(frame.id)?.onProgress?.(frame.text);
    else this.asked.get(frame.id)?.settle(frame);
  }

  /** The handler starts at once, so that calls take effect in the order in which they were made. */
  private async serve({ id, method, input, channel }: Extract<Frame, { type: 'call' }>): Promise<void> {
    const { ours, served } = this.sides;
    const abort = new AbortController();
    if (id !== undefined) this.serving.set(id, abort);
    try {
      const [known, handler] = Object.hasOwn(ours, method) ? [ours[method], served[method]] : [];
      if (!known || !handler) throw new Error(`There is no method ${JSON.stringify(method)}.`);
      const result = await handler(parse(known.input, input), {
        get signal() {
          return abort.signal;
        },
        progress: (text) => id !== undefined && this.send({ type: 'progress', channel, id, text }),
      });
      if (id !== undefined) this.send({ type: 'result', channel, id, result });
    } catch (error) {
      if (id === undefined) reportFault(error);
      else this.send({ type: 'error', channel, id, message: messageOf(error) });
    } finally {
      if (id !== undefined) this.serving.delete(id);
    }
  }

  private send(frame: Frame): void {
    if (!this.closed) this.wire.send(frame);
  }
}

/** One end of the socket between a hub and a runner. */
export class Peer {
  private readonly channels = new Map<string, Pick<Channel<Methods>, 'receive' | 'close'>>();
  private closed = false;

  /** `onClose` runs before the calls that are under way fail. */
  constructor(
    private readonly socket: WebSocket,
    onClose: () => void,
  ) {
    socket.on('error', () => socket.terminate());
    socket.on('message', (data) => {
      try {
        this.receive(frameSchema.parse(JSON.parse(data.toString())));
      } catch {
        socket.close(POLICY_VIOLATION, 'That is not a frame.');
      }
    });
    socket.once('close', () => {
      this.closed = true;
      onClose();
      for (const open of this.channels.values()) open.close();
    });
  }

  open<Theirs extends Methods, Ours extends Methods>(name: string, theirs: Theirs, ours: Ours, served: Served<Ours>) {
    if (this.channels.has(name)) throw new Error('That channel is open already.');
    const opened = new Channel(
      name,
      { theirs, ours, served: served as Served<Methods> },
      { send: (frame) => this.send(frame), forget: () => this.channels.delete(name) },
    );
    this.channels.set(name, opened);
    if (this.closed) opened.close();
    return opened;
  }

  private receive(frame: Frame): void {
    const open = this.channels.get(frame.channel);
    if (open) open.receive(frame);
    else if (frame.type === 'call' && frame.id !== undefined)
      this.send({ type: 'error', channel: frame.channel, id: frame.id, message: 'This attempt is over.' });
  }

  private send(frame: Frame): void {
    this.socket.send(JSON.stringify(frame));
  }
}
