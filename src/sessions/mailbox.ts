import { and, eq, max, sql } from 'drizzle-orm';
import {
  type Attachment,
  limits,
  type Message,
  oneLine,
  Refusal,
  type Sender,
  sessionTopic,
} from '../contract/index.ts';
import { type Clock, newId, type Store } from '../store/index.ts';
import type { Hooks } from './hooks.ts';
import type { SessionRecords } from './records.ts';
import { messages, sessions } from './tables.ts';

export type MessageRow = typeof messages.$inferSelect;

export interface Draft {
  from: Sender;
  text: string;
  attachments?: Attachment[];
  /** The parked turn that this message resumes, and when. It goes ahead of all others. */
  resumes?: { turnId: string; at: number };
  /** The answer to something that the session started, which a full mailbox takes too. */
  owed?: boolean;
  /** Pauses or unpauses the mailbox. By default only the user's messages unpause it. */
  paused?: boolean;
}

const TITLE_CHARS = 48;
const isWaiting = eq(messages.status, 'waiting');
const deliveryOrder = [sql`${messages.turnId} is null`, messages.position];
const view = ({ id, sessionId, from, text, attachments, createdAt }: MessageRow): Message => ({
  id,
  sessionId,
  from,
  text,
  attachments,
  createdAt,
});

function assertNotEmpty(text: string, attachments: Attachment[]): void {
  if (!/\S/.test(text) && attachments.length === 0) throw new Refusal('invalid', 'text: the message is empty.', 'text');
}

/** Each session's durable queue of messages: the one way to start a turn. */
export class Mailbox {
  /** Messages on their way into a running turn. They can be neither changed nor delivered again. */
  readonly steering = new Set<string>();
  private readonly ready;

  constructor(
    private readonly store: Store,
    private readonly records: SessionRecords,
    private readonly clock: Clock,
    private readonly hooks: Hooks,
    private readonly wake: () => void,
  ) {
    const { id: messageId, sessionId, from, notBefore, position } = messages;
    this.ready = store.db
      .select({
        messageId,
        sessionId,
        from,
        notBefore,
        position,
        providerId: sessions.providerId,
        folderId: sessions.folderId,
      })
      .from(messages)
      .innerJoin(sessions, eq(sessions.id, sessionId))
      .where(and(isWaiting, eq(sessions.mailboxPaused, false)))
      .orderBy(...deliveryOrder)
      .prepare();
  }

  post(sessionId: string, { from, text, attachments = [], resumes, owed, paused }: Draft): string {
    return this.store.transaction(() => {
      const session = this.records.unarchived(sessionId);
      assertNotEmpty(text, attachments);
      if (session.waitingMessages >= limits.mailboxMessages && !resumes && !owed) {
        throw new Refusal('too_large', `id: ${limits.mailboxMessages} messages already wait for this session.`, 'id');
      }
      const message = { id: newId('m'), sessionId, from, text, attachments, createdAt: this.clock.now() };
      this.store.db
        .insert(messages)
        .values({ ...message, status: 'waiting', turnId: resumes?.turnId, notBefore: resumes?.at })
        .run();
      this.records.update(sessionId, {
        waitingMessages: session.waitingMessages + 1,
        mailboxPaused: paused ?? (session.mailboxPaused && from.type !== 'user'),
        title: session.title ?? (oneLine(text, TITLE_CHARS) || attachments[0]?.name),
      });
      if (!resumes) this.store.emit(sessionTopic(sessionId), { type: 'message.queued', message });
      this.store.afterCommit(this.wake);
      return message.id;
    });
  }

  /** Posts ahead of the messages that wait. */
  postFirst(sessionId: string, draft: Draft): void {
    this.store.transaction(() => {
      const waiting = this.waitingIn(sessionId);
      this.post(sessionId, draft);
      for (const { id } of waiting) {
        const position = this.lastPosition() + 1;
        this.store.db.update(messages).set({ position }).where(eq(messages.id, id)).run();
      }
    });
  }

  /** What the user sees of a mailbox. The message that resumes a parked turn shows as the session's hold. */
  list(sessionId: string): Message[] {
    return this.waitingIn(sessionId)
      .filter((row) => !row.turnId)
      .map(view);
  }

  waitingIn(sessionId: string): MessageRow[] {
    const own = and(eq(messages.sessionId, sessionId), isWaiting);
    return this.store.db
      .select()
      .from(messages)
      .where(own)
      .orderBy(...deliveryOrder)
      .all();
  }

  /** The next message of every mailbox that is not paused. */
  heads() {
    const heads = new Map<string, ReturnType<typeof this.ready.all>[number]>();
    for (const row of this.ready.all()) if (!heads.has(row.sessionId)) heads.set(row.sessionId, row);
    return [...heads.values()].filter(({ messageId }) => !this.steering.has(messageId));
  }

  lastPosition(): number {
    return (
      this.store.db
        .select({ position: max(messages.position) })
        .from(messages)
        .get()?.position ?? 0
    );
  }

  row(id: string): MessageRow {
    const row = this.store.db.select().from(messages).where(eq(messages.id, id)).get();
    if (!row) throw new Refusal('not_found', `id: there is no message "${id}".`, 'id');
    return row;
  }

  /** A message that can still be changed. */
  waiting(id: string): MessageRow {
    const row = this.row(id);
    if (row.status === 'waiting' && !this.steering.has(id)) return row;
    const fate = row.status === 'withdrawn' ? 'was withdrawn' : 'has already reached the agent';
    throw new Refusal('conflict', `id: that message ${fate}.`, 'id');
  }

  edit(id: string, text: string): void {
    const row = this.waiting(id);
    assertNotEmpty(text, row.attachments);
    this.store.db.update(messages).set({ text }).where(eq(messages.id, id)).run();
    this.store.emit(sessionTopic(row.sessionId), { type: 'message.queued', message: view({ ...row, text }) });
  }

  /** Takes a waiting message out: into a turn, or with null, for good. */
  remove(message: MessageRow, turnId: string | null): void {
    const { id, sessionId } = message;
    this.store.transaction(() => {
      const status = turnId ? 'delivered' : 'withdrawn';
      this.store.db.update(messages).set({ status, turnId, text: '' }).where(eq(messages.id, id)).run();
      const session = this.records.row(sessionId);
      const waitingMessages = session.waitingMessages - 1;
      this.records.update(sessionId, { waitingMessages, mailboxPaused: session.mailboxPaused && waitingMessages > 0 });
      this.store.emit(sessionTopic(sessionId), { type: 'message.left', messageId: id });
      for (const hook of this.hooks.messageLeft) hook(view(message), turnId);
      this.store.afterCommit(this.wake);
    });
  }

  /** Keeps the messages that wait now from starting a turn until the user says so. */
  pause(sessionId: string): void {
    this.records.update(sessionId, { mailboxPaused: sql`${sessions.waitingMessages} > 0` });
    this.store.afterCommit(this.wake);
  }

  unpause(sessionId: string): void {
    this.records.update(sessionId, { mailboxPaused: false });
    this.store.afterCommit(this.wake);
  }
}
