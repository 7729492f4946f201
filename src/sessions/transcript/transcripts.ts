import { and, desc, eq, gte, lt, max, sql } from 'drizzle-orm';
import { type Item, type ItemBody, sessionTopic } from '../../contract/index.ts';
import type { Clock, Store } from '../../store/index.ts';
import { items } from '../tables.ts';

const PAGE_BYTES = 1024 * 1024;

const toItem = ({ body, n, turnId, parent, at }: typeof items.$inferSelect): Item =>
  Object.assign(body, { n, turnId, parent, at });

/** The stored items of every session. */
export class Transcripts {
  private readonly upsert;
  private readonly last;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    const { placeholder: $ } = sql;
    this.upsert = store.db
      .insert(items)
      .values({
        sessionId: $('sessionId'),
        n: $('n'),
        turnId: $('turnId'),
        parent: $('parent'),
        at: $('at'),
        body: $('body'),
      })
      .onConflictDoUpdate({ target: [items.sessionId, items.n], set: { body: sql`excluded.body` } })
      .prepare();
    this.last = store.db
      .select({ n: max(items.n) })
      .from(items)
      .where(eq(items.sessionId, $('sessionId')))
      .prepare();
  }

  nextNumber(sessionId: string): number {
    return (this.last.get({ sessionId })?.n ?? 0) + 1;
  }

  add<Body extends ItemBody>(sessionId: string, turnId: string, body: Body, parent: number | null = null): Body & Item {
    const item = { ...body, n: this.nextNumber(sessionId), turnId, parent, at: this.clock.now() } as Body & Item;
    this.change(sessionId, item);
    return item;
  }

  change(sessionId: string, item: Item): void {
    this.store.transaction(() => {
      this.save(sessionId, item);
      this.store.emit(sessionTopic(sessionId), { type: 'item.changed', item });
    });
  }

  /** Stores text that clients already have through deltas. */
  save(sessionId: string, { n, turnId, parent, at, ...body }: Item): void {
    this.upsert.run({ sessionId, n, turnId, parent, at, body });
  }

  /** Removes the items from `from` on. */
  cut(sessionId: string, from: number): void {
    this.store.db
      .delete(items)
      .where(and(eq(items.sessionId, sessionId), gte(items.n, from)))
      .run();
    this.store.emit(sessionTopic(sessionId), { type: 'items.cut', from });
  }

  /** Up to `limit` items before item `before`; fewer if they are large, but at least one. */
  page(sessionId: string, limit: number, before = Number.MAX_SAFE_INTEGER): Item[] {
    const sizes = this.store.db
      .select({ n: items.n, bytes: sql<number>`octet_length(${items.body})` })
      .from(items)
      .where(and(eq(items.sessionId, sessionId), lt(items.n, before)))
      .orderBy(desc(items.n))
      .limit(limit)
      .all();
    let first = before;
    let bytes = 0;
    for (const size of sizes) {
      if (bytes >= PAGE_BYTES) break;
      bytes += size.bytes;
      first = size.n;
    }
    return this.range(sessionId, first, before);
  }

  range(sessionId: string, first: number, before = Number.MAX_SAFE_INTEGER): Item[] {
    const within = and(eq(items.sessionId, sessionId), gte(items.n, first), lt(items.n, before));
    return this.store.db.select().from(items).where(within).orderBy(items.n).all().map(toItem);
  }

  /** The agent's last words in a turn. */
  reply(sessionId: string, turn: { id: string; firstItem: number }): string {
    const text = sql<string>`${items.body} ->> 'text'`;
    const spoken = and(
      eq(items.sessionId, sessionId),
      gte(items.n, turn.firstItem),
      eq(items.turnId, turn.id),
      sql`${items.parent} is null and ${items.body} ->> 'type' = 'text'`,
    );
    return this.store.db.select({ text }).from(items).where(spoken).orderBy(desc(items.n)).limit(1).get()?.text ?? '';
  }

  /** Ends whatever item from `first` on still shows as under way. */
  settle(sessionId: string, first: number): void {
    const open = sql`(${items.body} ->> 'streaming' or ${items.body} ->> 'status' = 'running')`;
    const rows = this.store.db
      .select()
      .from(items)
      .where(and(eq(items.sessionId, sessionId), gte(items.n, first), open));
    for (const item of rows.all().map(toItem)) {
      if (item.type === 'tool') this.change(sessionId, { ...item, status: 'cancelled' });
      if ('streaming' in item) this.change(sessionId, { ...item, streaming: false });
    }
  }
}
