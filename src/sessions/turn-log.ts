import { desc, eq } from 'drizzle-orm';
import type { Failure, MessageResult, TurnEnd } from '../contract/index.ts';
import type { Bookmark, TurnOutcome } from '../providers/index.ts';
import { newId } from '../store/index.ts';
import type { Core } from './core.ts';
import { holdOn } from './hooks.ts';
import { CONTINUE } from './instructions.ts';
import type { Draft, MessageRow } from './mailbox.ts';
import { turns } from './tables.ts';
import { spendOf } from './usage/spend.ts';

type TurnRow = typeof turns.$inferSelect;

/** Where the provider names no time: 30 s, then twice as long each time, up to 15 minutes. */
const backoffMs = (rateLimits: number) => Math.min(30_000 * 2 ** rateLimits, 900_000);
const MAX_RATE_LIMITS = 30;
const OPENING_ITEMS = 50;

/** The stored side of turns: how each begins, is parked and ends. Call these inside a transaction. */
export class TurnLog {
  constructor(private readonly core: Core) {}

  /** Starts the turn that `message` asks for, or resumes its parked one. */
  begin(message: MessageRow): TurnRow {
    const { store, records, transcripts, mailbox, clock } = this.core;
    const { sessionId } = message;
    const now = clock.now();
    const firstItem = transcripts.nextNumber(sessionId);
    const turn = store.db
      .insert(turns)
      .values({ id: message.turnId ?? newId('t'), sessionId, status: 'running', firstItem, startedAt: now })
      .onConflictDoUpdate({ target: turns.id, set: { status: 'running' } })
      .returning()
      .get();
    if (message.turnId) mailbox.remove(message, turn.id);
    else this.deliver(message, turn.id, false);
    records.update(sessionId, { failure: null, lastTurn: null, unseen: false, activityAt: now });
    const byUser = message.from.type === 'user';
    if (!message.turnId) for (const hook of this.core.hooks.turnBegan) hook({ sessionId, turnId: turn.id, byUser });
    return turn;
  }

  deliver(message: MessageRow, turnId: string, steered: boolean): void {
    const { id: messageId, sessionId, from, text, attachments } = message;
    this.core.mailbox.remove(message, turnId);
    this.core.transcripts.add(sessionId, turnId, { type: 'message', messageId, from, text, attachments, steered });
  }

  bookmark(turnId: string, bookmark: Bookmark): void {
    this.core.store.db.update(turns).set({ bookmark }).where(eq(turns.id, turnId)).run();
  }

  finish(turnId: string, outcome: TurnOutcome): void {
    const turn = this.row(turnId);
    if (!turn) return;
    this.core.transcripts.settle(turn.sessionId, turn.firstItem);
    const heldOver =
      outcome.type === 'interrupted' && outcome.cause === 'hub' && holdOn(this.core.hooks, turn.sessionId);
    if (heldOver) this.parkHeld(turn);
    else if (outcome.type === 'rate_limited') this.park(turn, outcome.retryInMs);
    else if (outcome.type === 'interrupted')
      this.end(turn, 'interrupted', { cause: outcome.cause ?? 'program', message: outcome.message });
    else this.end(turn, outcome.type, outcome.type === 'failed' ? outcome.failure : null);
  }

  /** Ends the turn that waits out a rate limit or a hold, if there is one. */
  stopParked(sessionId: string): void {
    const [message] = this.core.mailbox.waitingIn(sessionId);
    if (!message?.turnId) return;
    this.core.mailbox.remove(message, null);
    this.finish(message.turnId, { type: 'stopped' });
  }

  /** After a crash: no turn has a process, and no approval has a turn. */
  reconcile(): void {
    const { store, approvals } = this.core;
    for (const { sessionId } of approvals.list()) approvals.withdrawAll(sessionId);
    for (const { id } of store.db.select().from(turns).where(eq(turns.status, 'running')).all()) {
      this.finish(id, {
        type: 'interrupted',
        cause: 'hub',
        message: 'Crewdeck stopped unexpectedly during this turn.',
      });
    }
  }

  /**
   * The message that picks up the session's unfinished turn. If the agent never responded, the program may not have
   * kept that turn's message, so it is sent again.
   */
  sequelOf(sessionId: string): Draft {
    const { transcripts } = this.core;
    const turn = this.latest(sessionId);
    const items = turn ? transcripts.range(sessionId, turn.firstItem, turn.firstItem + OPENING_ITEMS) : [];
    const [first] = items;
    const responded = items.some(({ type }) => type === 'text' || type === 'thinking' || type === 'tool');
    return first?.type === 'message' && !responded ? first : { from: { type: 'hub' }, text: CONTINUE };
  }

  /** The message that began a turn. */
  promptOf(turnId: string): string {
    const turn = this.row(turnId);
    const [first] = turn ? this.core.transcripts.range(turn.sessionId, turn.firstItem, turn.firstItem + 1) : [];
    return first?.type === 'message' ? first.text : '';
  }

  /** Undefined while the message waits or its turn runs. */
  resultOf(messageId: string): MessageResult | undefined {
    const { mailbox, records, transcripts } = this.core;
    const { sessionId, status, turnId } = mailbox.row(messageId);
    if (status === 'withdrawn') return { status, reply: '', failure: null };
    if (status === 'waiting') {
      const { mailboxPaused, failure } = records.row(sessionId);
      return mailboxPaused ? { status: 'paused', reply: '', failure } : undefined;
    }
    const turn = turnId ? this.row(turnId) : undefined;
    if (!turn || turn.status === 'running' || turn.status === 'parked') return undefined;
    return { status: turn.status, reply: transcripts.reply(sessionId, turn), failure: turn.failure };
  }

  latest(sessionId: string): TurnRow | undefined {
    const own = this.core.store.db.select().from(turns).where(eq(turns.sessionId, sessionId));
    return own.orderBy(desc(turns.firstItem)).limit(1).get();
  }

  private row(id: string): TurnRow | undefined {
    return this.core.store.db.select().from(turns).where(eq(turns.id, id)).get();
  }

  private parkHeld({ id, sessionId }: TurnRow): void {
    const { store, records, mailbox, clock } = this.core;
    if (records.row(sessionId).archived) {
      this.finish(id, { type: 'stopped' });
      return;
    }
    store.db.update(turns).set({ status: 'parked' }).where(eq(turns.id, id)).run();
    mailbox.post(sessionId, { ...this.sequelOf(sessionId), resumes: { turnId: id, at: clock.now() } });
  }

  private park(turn: TurnRow, retryInMs: number | null): void {
    const { store, mailbox, transcripts, clock } = this.core;
    if (turn.rateLimits >= MAX_RATE_LIMITS) {
      const message = `The provider was still rate limiting after ${MAX_RATE_LIMITS} tries. Check the account's limits, then continue.`;
      this.end(turn, 'failed', { cause: 'model', message });
      return;
    }
    const waitMs = Math.max(retryInMs ?? backoffMs(turn.rateLimits), 1000);
    const wait = waitMs < 120_000 ? `${Math.round(waitMs / 1000)} s` : `${Math.round(waitMs / 60_000)} min`;
    store.db
      .update(turns)
      .set({ status: 'parked', rateLimits: turn.rateLimits + 1 })
      .where(eq(turns.id, turn.id))
      .run();
    transcripts.add(turn.sessionId, turn.id, {
      type: 'notice',
      level: 'warning',
      text: `Rate limited. The turn goes on after ${wait}.`,
    });
    mailbox.post(turn.sessionId, {
      from: { type: 'hub' },
      text: CONTINUE,
      resumes: { turnId: turn.id, at: clock.now() + waitMs },
    });
  }

  private end(turn: TurnRow, status: TurnEnd, failure: Failure | null): void {
    const { store, records, transcripts, mailbox, clock } = this.core;
    const { id, sessionId } = turn;
    const now = clock.now();
    store.db.update(turns).set({ status, failure }).where(eq(turns.id, id)).run();
    transcripts.add(sessionId, id, {
      type: 'turn_end',
      status,
      failure,
      durationMs: now - turn.startedAt,
      spend: spendOf(turn),
    });
    records.update(sessionId, { lastTurn: status, failure, unseen: status !== 'stopped', activityAt: now });
    // With a bad key, each of the waiting messages would fail in the same way.
    if (status === 'failed') mailbox.pause(sessionId);
    const ended = { sessionId, turnId: id, status, failure, reply: () => transcripts.reply(sessionId, turn) };
    for (const hook of this.core.hooks.turnEnded) hook(ended);
  }
}
