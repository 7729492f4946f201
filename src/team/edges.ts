import { and, eq, ne, sql } from 'drizzle-orm';
import { type Edge, edgeKey } from '../contract/index.ts';
import type { Dependencies } from './context.ts';
import { reachable } from './reach.ts';
import { edges } from './tables.ts';

type Row = typeof edges.$inferSelect;
export type EdgeId = Pick<Row, 'kind' | 'from' | 'to'>;

const view = ({ granted: _, ...edge }: Row): Edge => edge;
const is = ({ kind, from, to }: EdgeId) => and(eq(edges.kind, kind), eq(edges.from, from), eq(edges.to, to));

/** The stored edges. Call the changing methods inside a transaction. */
export class Edges {
  constructor(private readonly context: Dependencies) {}

  /** Those of an archived session too, as a client gets no event for them when it is restored. */
  list(): Edge[] {
    return this.context.store.db.select().from(edges).orderBy(sql`rowid`).all().map(view);
  }

  find(id: EdgeId): Row | undefined {
    return this.context.store.db.select().from(edges).where(is(id)).get();
  }

  /** Counts one more use of an edge, which its first use makes. */
  use(id: EdgeId, facts: Partial<Pick<Row, 'relayId' | 'granted'>> = {}): void {
    const { store, clock } = this.context;
    const before = this.find(id);
    if (before)
      store.db
        .update(edges)
        .set({ ...facts, count: before.count + 1 })
        .where(is(id))
        .run();
    else {
      const back = id.kind === 'pipe' && reachable([id.to], (from) => this.downstream(from)).has(id.from);
      store.db
        .insert(edges)
        .values({ ...id, ...facts, count: 1, back, createdAt: clock.now() })
        .run();
    }
    this.tell(id);
  }

  setWaiting(id: EdgeId, waiting: boolean): void {
    const changing = and(is(id), ne(edges.waiting, waiting));
    if (this.context.store.db.update(edges).set({ waiting }).where(changing).run().changes) this.tell(id);
  }

  private downstream(from: string): string[] {
    const forward = and(eq(edges.from, from), ne(edges.kind, 'ref'), eq(edges.back, false));
    return this.context.store.db
      .select()
      .from(edges)
      .where(forward)
      .all()
      .map(({ to }) => to);
  }

  private tell(id: EdgeId): void {
    this.context.store.emitLatest(edgeKey(id), () => {
      const row = this.find(id);
      return row && { type: 'edge.changed', edge: view(row) };
    });
  }
}
