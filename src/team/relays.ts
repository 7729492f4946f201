import { and, desc, eq, getTableColumns, gt, inArray, lt, or, type SQL, sql } from 'drizzle-orm';
import { type Handlers, type Message, Refusal, type Relay, type Sender } from '../contract/index.ts';
import { newId } from '../store/index.ts';
import type { Context } from './context.ts';
import type { EdgeId } from './edges.ts';
import { type Hop, windowStart } from './loop-guard.ts';
import { relays } from './tables.ts';

const { text: _text, ...columns } = getTableColumns(relays);

export type RelayRow = Omit<typeof relays.$inferSelect, 'text'>;
export type Draft = Pick<Relay, 'from' | 'to' | 'kind' | 'text'> & { counted?: boolean };

const MAX_CHAIN = 100;

const view = ({ id, from, to, kind, status, causeId, at }: RelayRow) => ({ id, from, to, kind, status, causeId, at });
export const between = (from: string, to: string) => and(eq(relays.from, from), eq(relays.to, to));

/** The stored relays, and their way into a mailbox. Call the changing methods inside a transaction. */
export class Relays {
  constructor(private readonly context: Context) {}

  /** Oldest first. */
  where(...conditions: (SQL | undefined)[]): RelayRow[] {
    const matching = this.context.store.db
      .select(columns)
      .from(relays)
      .where(and(...conditions));
    return matching.orderBy(relays.position).all();
  }

  /** The delegations and prompts that a session waits on (`from`), or has yet to answer (`to`). */
  open(side: 'from' | 'to', sessionId: string): RelayRow[] {
    return this.where(eq(relays[side], sessionId), eq(relays.open, true));
  }

  counted(): Hop[] {
    const { store, clock, settings } = this.context;
    const recent = and(sql`counted`, gt(relays.at, windowStart(clock.now(), settings())));
    return store.db.select({ from: relays.from, to: relays.to, at: relays.at }).from(relays).where(recent).all();
  }

  resetCounts(sessionIds: string[]): void {
    const theirs = or(inArray(relays.from, sessionIds), inArray(relays.to, sessionIds));
    this.context.store.db.update(relays).set({ counted: false }).where(and(sql`counted`, theirs)).run();
  }

  update(id: string, changes: Partial<RelayRow>): void {
    this.context.store.db.update(relays).set(changes).where(eq(relays.id, id)).run();
  }

  /** Stores a relay without sending it. */
  hold({ counted: _, ...draft }: Draft): string {
    const { store, clock, memory } = this.context;
    const id = newId('y');
    const { causeId } = memory.of(draft.from);
    store.db
      .insert(relays)
      .values({ ...draft, id, causeId, status: 'held', at: clock.now() })
      .run();
    return id;
  }

  send(draft: Draft): void {
    this.release(this.hold(draft), draft.counted ?? false);
  }

  release(id: string, counted: boolean): void {
    const { store, clock, directory, edges, memory } = this.context;
    const relay = this.get(id);
    const { from, to, kind } = relay;
    const sender: Sender =
      kind === 'notice'
        ? { type: 'hub', about: from }
        : { type: 'agent', sessionId: from, title: directory.get(from).title, kind };
    const open = kind === 'delegation' || kind === 'prompt';
    // The user has let a stopped session go on once a message waits unpaused, even if its turn has yet to start.
    const stopped = memory.of(to).stopped && directory.get(to).waitingMessages === 0;
    const messageId = directory.post(to, sender, relay.text, {
      owed: !open && kind !== 'message',
      // A parent could as well spawn another, so it may set a stopped subagent going again.
      paused: kind === 'prompt' ? false : stopped || undefined,
    });
    const sent = { status: 'sent', at: clock.now(), messageId, open, counted } as const;
    this.update(id, sent);
    const edge = this.edgeOf(relay);
    edges.use(edge, { relayId: id });
    if (open) edges.setWaiting(edge, true);
    store.emit('board', { type: 'relay.fired', relay: view({ ...relay, ...sent }) });
  }

  /** Its sender waits no longer. */
  close(relay: RelayRow): void {
    this.update(relay.id, { open: false });
    const waiting = this.open('from', relay.from).some(({ to }) => to === relay.to);
    this.context.edges.setWaiting(this.edgeOf(relay), waiting);
  }

  /** The relays that led to one, latest first and starting with itself. */
  chainTo(id: string | null): RelayRow[] {
    const chain = id ? this.where(eq(relays.id, id)) : [];
    for (const { causeId } of chain)
      if (causeId && chain.length < MAX_CHAIN) chain.push(...this.where(eq(relays.id, causeId)));
    return chain;
  }

  carriedBy(message: Message): RelayRow | undefined {
    return message.from.type === 'user' ? undefined : this.where(eq(relays.messageId, message.id))[0];
  }

  get(id: string): RelayRow & { text: string } {
    const row = this.context.store.db.select().from(relays).where(eq(relays.id, id)).get();
    if (!row) throw new Refusal('not_found', `id: there is no relay "${id}".`, 'id');
    return row;
  }

  readonly handlers = {
    'relay.list': ({ sessionId, peer, before, limit }) => {
      const { id } = this.context.directory.get(sessionId);
      const own = peer ? or(between(id, peer), between(peer, id)) : or(eq(relays.from, id), eq(relays.to, id));
      const earlier = before ? lt(relays.position, this.get(before).position) : undefined;
      const matching = this.context.store.db.select().from(relays).where(and(own, earlier));
      const latest = matching.orderBy(desc(relays.position)).limit(limit).all();
      return latest.reverse().map((row) => ({ ...view(row), text: row.text }));
    },
    'relay.chain': ({ id }) => this.chainTo(this.get(id).id).reverse().map(view),
  } satisfies Partial<Handlers>;

  private edgeOf({ from, to }: RelayRow): EdgeId {
    const { directory } = this.context;
    if (directory.get(to).parentId === from) return { kind: 'subchat', from, to };
    return directory.get(from).parentId === to ? { kind: 'subchat', from: to, to: from } : { kind: 'pipe', from, to };
  }
}
