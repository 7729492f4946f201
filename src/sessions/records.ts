import { and, desc, eq, ne, sql } from 'drizzle-orm';
import type { SQLiteUpdateSetSource } from 'drizzle-orm/sqlite-core';
import { type Hold, Refusal, type Session, type SessionState } from '../contract/index.ts';
import type { Store } from '../store/index.ts';
import { sessions } from './tables.ts';
import type { Turn } from './turn.ts';
import { spendOf } from './usage/spend.ts';

export const UNNAMED = 'New agent';

export type SessionRow = typeof sessions.$inferSelect;

/** The part of a session that lives only as long as the hub. It is never stored, so it cannot outlast a crash. */
export interface Activity {
  turn: Turn | undefined;
  hold: Hold | undefined;
  awaitingApproval: boolean;
  hasProcess: boolean;
}

function stateOf(row: SessionRow, { turn, hold, awaitingApproval }: Activity): SessionState {
  if (awaitingApproval) return 'awaiting_approval';
  if (turn) return hold ? 'queued' : turn.phase;
  if (row.waitingMessages > 0 && !row.mailboxPaused) return 'queued';
  return row.failure ? 'error' : 'idle';
}

function viewTurn({ id, startedAt, steps, stepsCleared, recorder }: Turn, { stepBudget }: SessionRow): Session['turn'] {
  const call = recorder.runningCall;
  const stepLimit = stepBudget && stepsCleared + stepBudget;
  return { id, startedAt, step: steps.size, stepLimit, tool: call ? `${call.name} ${call.title}`.trim() : null };
}

/** The stored sessions. Every change is told to the board. */
export class SessionRecords {
  private readonly by;

  constructor(
    private readonly store: Store,
    private readonly activityOf: (sessionId: string) => Activity,
  ) {
    const by = (column: 'id' | 'parentId' | 'teamId') =>
      store.db
        .select()
        .from(sessions)
        .where(eq(sessions[column], sql.placeholder('id')))
        .orderBy(sql`rowid`)
        .prepare();
    this.by = { id: by('id'), parentId: by('parentId'), teamId: by('teamId') };
  }

  find(id: string): SessionRow | undefined {
    return this.by.id.get({ id });
  }

  row(id: string): SessionRow {
    const row = this.find(id);
    if (!row) throw new Refusal('not_found', `id: there is no session "${id}".`, 'id');
    return row;
  }

  /** A session that may be given work. */
  unarchived(id: string): SessionRow {
    const row = this.row(id);
    if (!row.archived) return row;
    throw new Refusal('conflict', `id: "${row.title ?? UNNAMED}" is archived. Restore it first.`, 'id');
  }

  get(id: string): Session {
    return this.view(this.row(id));
  }

  /** The session, then its parent, and so on. */
  lineOf(id: string): SessionRow[] {
    const row = this.row(id);
    return row.parentId ? [row, ...this.lineOf(row.parentId)] : [row];
  }

  /** The session itself, unless it is a subagent. */
  rootOf(id: string): SessionRow {
    const row = this.row(id);
    return row.parentId ? this.rootOf(row.parentId) : row;
  }

  /** Oldest first, archived ones too. */
  having(column: 'parentId' | 'teamId', id: string): Session[] {
    return this.by[column].all({ id }).map((row) => this.view(row));
  }

  onBoardIn(folderId: string): Session[] {
    const there = and(eq(sessions.folderId, folderId), eq(sessions.onBoard, true), eq(sessions.archived, false));
    const rows = this.store.db.select().from(sessions).where(there).orderBy(desc(sessions.activityAt));
    return rows.all().map((row) => this.view(row));
  }

  list(archived: boolean, workers: boolean): Session[] {
    const { db } = this.store;
    const rows = db
      .select()
      .from(sessions)
      .where(and(eq(sessions.archived, archived), workers ? undefined : ne(sessions.kind, 'worker')))
      .orderBy(desc(sessions.activityAt));
    return rows.all().map((row) => this.view(row));
  }

  insert(values: typeof sessions.$inferInsert): void {
    this.store.transaction(() => {
      this.store.db.insert(sessions).values(values).run();
      this.touch(values.id);
    });
  }

  update(id: string, changes: SQLiteUpdateSetSource<typeof sessions>): void {
    this.store.transaction(() => {
      this.store.db.update(sessions).set(changes).where(eq(sessions.id, id)).run();
      this.touch(id);
    });
  }

  remove(id: string): void {
    this.store.transaction(() => {
      this.store.db.delete(sessions).where(eq(sessions.id, id)).run();
      this.store.emit('board', { type: 'session.deleted', sessionId: id });
    });
  }

  /** Tells the board that the session or its activity has changed. */
  touch(id: string): void {
    this.store.emitLatest(id, () => {
      const row = this.find(id);
      return row && { type: 'session.changed', session: this.view(row) };
    });
  }

  private view(row: SessionRow): Session {
    const { nativeId: _native, adopted: _adopted, counters: _counters, toldMode: _told, ...shown } = row;
    const activity = this.activityOf(row.id);
    const state = stateOf(row, activity);
    const { turn } = activity;
    return {
      ...shown,
      ...spendOf(row),
      subagentSpend: spendOf(row.subagentSpend),
      title: row.title ?? UNNAMED,
      state,
      hold: state === 'queued' ? (activity.hold ?? null) : null,
      turn: turn ? viewTurn(turn, row) : null,
      parked: !activity.hasProcess,
    };
  }
}
