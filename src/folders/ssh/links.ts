import type { EventEmitter } from 'node:events';
import type { Client } from 'ssh2';
import { messageOf, Refusal } from '../../contract/index.ts';

interface Link {
  client: Promise<Client>;
  /** Its channels that are open or opening. */
  open: number;
  room: number;
}

/** OpenSSH allows ten by default, and counts one for a moment after it has closed. */
const CHANNELS = 8;
const MAX_LINKS = 16;
const ATTEMPTS = 12;
const IDLE_MS = 5 * 60_000;

/** The SSH clients to one host. Another is dialled when the ones there are have no room for a channel, or have dropped. */
export class Links {
  onSignIn = () => {};
  private readonly links = new Set<Link>();
  private busy = 0;
  private idle: NodeJS.Timeout | undefined;

  constructor(
    readonly name: string,
    private readonly signIn: () => Promise<Client>,
  ) {}

  lost(consequence = ''): Refusal {
    return new Refusal('conflict', `The link to ${this.name} was lost.${consequence && ` ${consequence}`}`);
  }

  /** The links stay up while `work` runs, and for a while after. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.busy++;
    clearTimeout(this.idle);
    try {
      return await work();
    } finally {
      if (--this.busy === 0) this.idle = setTimeout(() => this.hangUp(), IDLE_MS).unref();
    }
  }

  async channel<Channel extends EventEmitter>(
    request: (client: Client, done: (error: Error | undefined, channel: Channel) => void) => void,
  ): Promise<Channel> {
    for (let attempt = 1; ; attempt++) {
      const link = [...this.links].find(({ open, room }) => open < room) ?? this.dial();
      link.open++;
      const client = await link.client;
      try {
        const channel = await new Promise<Channel>((resolve, reject) =>
          request(client, (error, opened) => (error ? reject(error) : resolve(opened))),
        );
        return channel.on('error', () => {}).once('close', () => link.open--);
      } catch (error) {
        link.open--;
        // Only the host's refusal of a channel has a reason; its limit is then lower than was thought.
        const full = 'reason' in (error as object);
        if (full) link.room = Math.max(1, Math.min(link.room, link.open));
        if (attempt >= ATTEMPTS || (!full && this.links.has(link) && attempt > 1))
          throw new Refusal('conflict', `${this.name} opened no session: ${messageOf(error)}`);
        // A link that has dropped says so within this time.
        if (!full) await new Promise(setImmediate);
      }
    }
  }

  /** Ends the links, and with them whatever runs there. The next call dials again. */
  private hangUp(): void {
    for (const { client } of this.links)
      client.then(
        (own) => own.end(),
        () => {},
      );
    this.links.clear();
  }

  private dial(): Link {
    if (this.links.size >= MAX_LINKS)
      throw new Refusal('conflict', `Too many commands are running on ${this.name}. Stop some.`);
    const forget = () => void this.links.delete(link);
    const client = this.signIn().then(
      (own) => {
        this.onSignIn();
        return own.on('error', forget).on('end', forget).on('close', forget);
      },
      (error: unknown) => {
        forget();
        throw error;
      },
    );
    const link: Link = { client, open: 0, room: CHANNELS };
    this.links.add(link);
    return link;
  }
}
