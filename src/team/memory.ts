import { eq, sql } from 'drizzle-orm';
import type { Dependencies } from './context.ts';
import { memories } from './tables.ts';

type Facts = Omit<typeof memories.$inferSelect, 'sessionId'>;

const NOTHING: Facts = { stopped: false, causeId: null, roster: '', asides: [], consents: {} };
const MAX_ASIDES = 20;

/** A session has a row only once there is something to remember. */
export class Memory {
  private readonly byId;

  constructor(private readonly context: Dependencies) {
    const own = eq(memories.sessionId, sql.placeholder('sessionId'));
    this.byId = context.store.db.select().from(memories).where(own).prepare();
  }

  of(sessionId: string): Facts {
    return this.byId.get({ sessionId }) ?? NOTHING;
  }

  set(sessionId: string, changes: Partial<Facts>): void {
    const before = this.of(sessionId);
    if (JSON.stringify({ ...before, ...changes }) === JSON.stringify(before)) return;
    this.context.store.db
      .insert(memories)
      .values({ sessionId, ...changes })
      .onConflictDoUpdate({ target: memories.sessionId, set: changes })
      .run();
  }

  /** Tells the agent in its next turn, without starting one. */
  mention(sessionId: string, text: string): void {
    this.set(sessionId, { asides: [...this.of(sessionId).asides, text].slice(-MAX_ASIDES) });
  }
}
