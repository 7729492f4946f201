import { and, eq, isNull, sql } from 'drizzle-orm';
import {
  type Approval,
  type ApprovalOutcome,
  type ApprovalRequest,
  type ParsedInput,
  Refusal,
} from '../contract/index.ts';
import { newId, reportFault } from '../store/index.ts';
import type { Core } from './core.ts';
import { approvals } from './tables.ts';

interface Waiter {
  /** Runs inside the transaction that settles the approval. */
  apply?(outcome: ApprovalOutcome): void;
  resolve(outcome: ApprovalOutcome): void;
}

interface Standing {
  topic: string;
  subject: string;
}

/** Everything that waits for the user. An approval settles exactly once. */
export class Approvals {
  private readonly waiters = new Map<string, Waiter>();
  private readonly topics = new Map<string, (subject: string, outcome: ApprovalOutcome) => void>();
  private readonly asides = new Set<string>();
  private readonly openSessions;

  constructor(private readonly core: Core) {
    const { db } = core.store;
    this.openSessions = db
      .select({ id: approvals.id, topic: approvals.topic })
      .from(approvals)
      .where(sql`${approvals.sessionId} = ${sql.placeholder('sessionId')} and ${approvals.outcome} is null`)
      .prepare();
  }

  list(): Approval[] {
    const { id, sessionId, request, createdAt } = approvals;
    const open = this.core.store.db
      .select({ id, sessionId, request, createdAt })
      .from(approvals)
      .where(isNull(approvals.outcome));
    return open.orderBy(createdAt, sql`rowid`).all();
  }

  /** A standing approval holds no turn up, so it shows as the session's state only while none runs. */
  awaitedBy(sessionId: string, inTurn: boolean): boolean {
    return this.openSessions.all({ sessionId }).some(({ topic }) => !topic || !(inTurn || this.asides.has(topic)));
  }

  define(topic: string, onOutcome: (subject: string, outcome: ApprovalOutcome) => void, aside: boolean): void {
    this.topics.set(topic, onOutcome);
    if (aside) this.asides.add(topic);
  }

  openStanding(sessionId: string, standing: Standing, request: ApprovalRequest): void {
    this.insert({ id: newId('a'), sessionId, request, createdAt: this.core.clock.now() }, standing);
  }

  withdrawStanding({ topic, subject }: Standing): void {
    const open = and(isNull(approvals.outcome), eq(approvals.topic, topic), eq(approvals.subject, subject));
    for (const { id } of this.core.store.db.select().from(approvals).where(open).all())
      this.settle(id, { type: 'withdrawn' });
  }

  /** Opens an approval for a turn. It is withdrawn when `signal` aborts. */
  open(sessionId: string, request: ApprovalRequest, signal: AbortSignal, apply?: Waiter['apply']) {
    const approval = { id: newId('a'), sessionId, request, createdAt: this.core.clock.now() };
    const outcome = new Promise<ApprovalOutcome>((resolve) => this.waiters.set(approval.id, { apply, resolve }));
    this.insert(approval);
    const withdraw = () => {
      try {
        this.settle(approval.id, { type: 'withdrawn' });
      } catch (error) {
        // What a listener throws ends the process. The end of the turn withdraws it instead.
        reportFault(error);
      }
    };
    signal.addEventListener('abort', withdraw);
    return { id: approval.id, outcome: outcome.finally(() => signal.removeEventListener('abort', withdraw)) };
  }

  withdrawAll(sessionId: string, standing?: 'standing too'): void {
    for (const { id, topic } of this.openSessions.all({ sessionId })) {
      if (!topic || standing) this.settle(id, { type: 'withdrawn' });
    }
  }

  /** Does nothing to an approval that has been settled. */
  settle(id: string, outcome: ApprovalOutcome): void {
    const { store, records } = this.core;
    store.transaction(() => {
      const settled = store.db
        .update(approvals)
        .set({ outcome })
        .where(sql`${approvals.id} = ${id} and ${approvals.outcome} is null`)
        .returning({ sessionId: approvals.sessionId, topic: approvals.topic, subject: approvals.subject })
        .get();
      if (!settled) return;
      const waiter = this.waiters.get(id);
      waiter?.apply?.(outcome);
      if (settled.topic) this.topics.get(settled.topic)?.(settled.subject ?? '', outcome);
      store.emit('board', { type: 'approval.closed', approvalId: id, outcome });
      records.touch(settled.sessionId);
      store.afterCommit(() => {
        this.waiters.delete(id);
        waiter?.resolve(outcome);
      });
    });
  }

  allow({ id, always, answers }: ParsedInput<'approval.allow'>): ApprovalOutcome {
    const { sessionId, request } = this.stillOpen(id);
    const asked = request.type === 'question' ? request.questions.length : 0;
    if ((answers?.length ?? 0) !== asked) {
      const wanted = asked ? `give one answer to each of the ${asked} questions` : 'this is not a question';
      throw new Refusal('invalid', `answers: ${asked === 1 ? 'this question needs one answer' : wanted}.`, 'answers');
    }
    const grants = request.type === 'tool' ? request.grants : [];
    if (always && grants.length === 0) {
      throw new Refusal('invalid', 'always: no rule can cover this request, so it can only be allowed once.', 'always');
    }
    const outcome = { type: 'allowed', answers, always } as const;
    this.settle(id, outcome);
    const { folderId } = this.core.records.row(sessionId);
    for (const grant of always ? grants : [])
      this.core.rules.add(folderId, always === 'session' ? sessionId : null, grant);
    return outcome;
  }

  deny({ id, reason }: ParsedInput<'approval.deny'>): ApprovalOutcome {
    this.stillOpen(id);
    const outcome = { type: 'denied', reason: reason || null } as const;
    this.settle(id, outcome);
    return outcome;
  }

  private insert(approval: Approval, standing?: Standing): void {
    const { store, records } = this.core;
    store.transaction(() => {
      store.db
        .insert(approvals)
        .values({ ...approval, ...standing })
        .run();
      store.emit('board', { type: 'approval.opened', approval });
      records.touch(approval.sessionId);
    });
  }

  private stillOpen(id: string): Approval {
    const row = this.core.store.db.select().from(approvals).where(eq(approvals.id, id)).get();
    if (!row) throw new Refusal('not_found', `id: there is no approval "${id}".`, 'id');
    if (!row.outcome) return row;
    const fate = row.outcome.type === 'withdrawn' ? 'withdrawn, as its turn has ended' : `already ${row.outcome.type}`;
    throw new Refusal('conflict', `That request was ${fate}.`);
  }
}
