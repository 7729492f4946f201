import { and, eq, isNull, or } from 'drizzle-orm';
import { type Grant, Refusal, type Rule } from '../contract/index.ts';
import { type Clock, newId, type Store } from '../store/index.ts';
import { rules } from './tables.ts';

/** What the user has chosen to always allow. */
export class Rules {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    /** A subagent has the rules of the session that it works for, and none of its own. */
    private readonly holderOf: (sessionId: string) => string,
    private readonly onAdded: () => void,
  ) {}

  list(): Rule[] {
    return this.store.db.select().from(rules).orderBy(rules.createdAt).all();
  }

  /** Without a session: what a new one in the folder would have. */
  grantsFor(folderId: string, sessionId?: string): Grant[] {
    const own = sessionId ? eq(rules.sessionId, this.holderOf(sessionId)) : undefined;
    const applies = and(eq(rules.folderId, folderId), or(isNull(rules.sessionId), own));
    return this.store.db
      .select()
      .from(rules)
      .where(applies)
      .all()
      .map((rule) => rule.grant);
  }

  add(folderId: string, forSession: string | null, grant: Grant): Rule {
    const { db } = this.store;
    const sessionId = forSession && this.holderOf(forSession);
    const scope = sessionId ? eq(rules.sessionId, sessionId) : isNull(rules.sessionId);
    const same = db
      .select()
      .from(rules)
      .where(and(eq(rules.folderId, folderId), scope, eq(rules.grant, grant)))
      .get();
    if (same) return same;
    const rule = { id: newId('r'), folderId, sessionId, grant, createdAt: this.clock.now() };
    db.insert(rules).values(rule).run();
    this.changed();
    this.store.afterCommit(this.onAdded);
    return rule;
  }

  remove(id: string): void {
    const { changes } = this.store.db.delete(rules).where(eq(rules.id, id)).run();
    if (!changes) throw new Refusal('not_found', `id: there is no rule "${id}".`, 'id');
    this.changed();
  }

  dropOn(connectionId: string): void {
    for (const { id, grant } of this.list())
      if (grant.kind === 'connection' && grant.connectionId === connectionId) this.remove(id);
  }

  changed(): void {
    this.store.emit('board', { type: 'list.changed', resource: 'rule' });
  }
}
