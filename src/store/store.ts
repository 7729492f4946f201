import { join } from 'node:path';
import Database from 'better-sqlite3';
import { and, eq, gt, lte, sql } from 'drizzle-orm';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import type { BoardEvent, SessionTopic, Topic, TranscriptEvent } from '../contract/index.ts';
import { reportFault } from './report.ts';
import { ageOf, DATABASE_FILE, migrationsFolder } from './schema-version.ts';
import { keepingStatements } from './statements.ts';
import { events } from './tables.ts';

type Event = BoardEvent | TranscriptEvent;

export interface LoggedEvent {
  seq: number;
  topic: Topic;
  json: string;
}

type Listener = (logged: LoggedEvent, event: Event) => void;

/** How long to wait before storing again what failed to be stored, as on a full disk. */
export const RETRY_MS = 2000;

const KEPT_EVENTS = 5000;
const PRUNE_EVERY = 500;
const REPLAY_EVENTS = 500;
const REPLAY_BYTES = 2 * 1024 * 1024;

/** The database and its event log. A change and its events commit together; listeners hear of them afterwards. */
export class Store {
  readonly db: BetterSQLite3Database;
  /** The sequence number of the latest committed event. */
  seq = 0;
  /** For what Drizzle cannot express. */
  readonly sqlite: Database.Database;
  private readonly atomically: (work: () => void) => void;
  private readonly appendEvent;
  private readonly listeners = new Set<Listener>();
  private open: { events: Map<unknown, [Topic, () => Event | undefined]>; effects: (() => void)[] } | undefined;
  private readonly untold: (() => void)[] = [];
  private telling = false;
  /** Replay reaches back to here: what came earlier was pruned, or describes processes of an earlier run. */
  private replayFloor = 0;

  constructor(dataDir: string) {
    this.sqlite = new Database(join(dataDir, DATABASE_FILE));
    this.sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -4000');
    this.db = drizzle(keepingStatements(this.sqlite), { casing: 'snake_case' });
    // A migration that rebuilds a table must not set off its cascades.
    this.sqlite.pragma('foreign_keys = OFF');
    if (ageOf(this.sqlite) !== 'current') migrate(this.db, { migrationsFolder });
    this.sqlite.pragma('foreign_keys = ON');
    this.atomically = this.sqlite.transaction((work: () => void) => work());
    this.appendEvent = this.db
      .insert(events)
      .values({ topic: sql.placeholder('topic'), json: sql.placeholder('json') })
      .prepare();
    this.emit('board', { type: 'hub.started' });
    this.replayFloor = this.seq;
  }

  /** Runs `work` in a transaction, or as part of the one that is open. */
  transaction<T>(work: () => T): T {
    if (this.open) return work();
    const open: NonNullable<Store['open']> = { events: new Map(), effects: [] };
    const logged: Parameters<Listener>[] = [];
    let result!: T;
    this.open = open;
    try {
      this.atomically(() => {
        result = work();
        for (const [topic, describe] of open.events.values()) {
          const event = describe();
          if (event) logged.push([this.append(topic, event), event]);
        }
      });
    } finally {
      this.open = undefined;
    }
    for (const entry of logged) {
      this.untold.push(() => {
        this.seq = entry[0].seq;
        for (const listener of this.listeners) listener(...entry);
      });
    }
    for (const effect of open.effects) this.untold.push(effect);
    this.tell();
    return result;
  }

  emit(topic: 'board', event: BoardEvent): void;
  emit(topic: SessionTopic, event: TranscriptEvent): void;
  emit(topic: Topic, event: Event): void {
    this.transaction(() => this.open?.events.set(event, [topic, () => event]));
  }

  /**
   * Emits one board event per `key` and transaction, last, describing the state that is committed. Outside a
   * transaction it tells of something that has happened already, so it never throws.
   */
  emitLatest(key: string, describe: () => BoardEvent | undefined): void {
    try {
      this.transaction(() => {
        this.open?.events.delete(key);
        this.open?.events.set(key, ['board', describe]);
      });
    } catch (error) {
      reportFault(error);
    }
  }

  /** Runs `effect` once the open transaction has committed and been told, and never if it rolls back. */
  afterCommit(effect: () => void): void {
    if (this.open) this.open.effects.push(effect);
    else effect();
  }

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** A topic's events after `seq`, or undefined where a snapshot is the better way to catch up. */
  replay(topic: Topic, seq: number): LoggedEvent[] | undefined {
    if (seq < this.replayFloor || seq > this.seq) return undefined;
    const missed = and(eq(events.topic, topic), gt(events.seq, seq));
    const gap = this.db
      .select({ count: sql<number>`count(*)`, bytes: sql<number>`total(octet_length(${events.json}))` })
      .from(events)
      .where(missed)
      .get();
    if (!gap || gap.count > REPLAY_EVENTS || gap.bytes > REPLAY_BYTES) return undefined;
    const rows = this.db.select().from(events).where(missed).orderBy(events.seq).all();
    return rows.map((row) => ({ ...row, topic }));
  }

  /** Drops a topic's events, for a subject that was deleted. */
  forget(topic: SessionTopic): void {
    this.db.delete(events).where(eq(events.topic, topic)).run();
  }

  close(): void {
    this.sqlite.close();
  }

  private append(topic: Topic, event: Event): LoggedEvent {
    const json = JSON.stringify(event);
    const seq = Number(this.appendEvent.run({ topic, json }).lastInsertRowid);
    if (seq % PRUNE_EVERY === 0) {
      const pruned = seq - KEPT_EVENTS;
      this.replayFloor = Math.max(this.replayFloor, pruned);
      this.db.delete(events).where(lte(events.seq, pruned)).run();
    }
    return { seq, topic, json };
  }

  /** A listener or effect may commit again; its events queue behind the ones not yet told, which keeps the order. */
  private tell(): void {
    if (this.telling) return;
    this.telling = true;
    for (const step of this.untold) {
      try {
        step();
      } catch (error) {
        reportFault(error);
      }
    }
    this.untold.length = 0;
    this.telling = false;
  }
}
