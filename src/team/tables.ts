import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Relay, Task } from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { sessions } from '../sessions/index.ts';
import { flag, json } from '../store/index.ts';

const ofSession = () =>
  text()
    .notNull()
    .references(() => sessions.id, { onDelete: 'cascade' });

export const relays = sqliteTable(
  'relays',
  {
    position: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    from: ofSession(),
    to: ofSession(),
    kind: text().$type<Relay['kind']>().notNull(),
    status: text().$type<Relay['status']>().notNull(),
    causeId: text(),
    messageId: text(),
    /** The turn that its message reached. */
    turnId: text(),
    /** A delegation or prompt whose sender still waits. */
    open: flag().default(false),
    /** A delegation that has had its first report. */
    reported: flag().default(false),
    /** It counts in the loop guard. */
    counted: flag().default(false),
    at: integer().notNull(),
    text: text().notNull(),
  },
  (table) => [
    index('relays_from').on(table.from, table.to),
    index('relays_to').on(table.to),
    index('relays_message').on(table.messageId),
    index('relays_open').on(table.position).where(sql`open`),
    index('relays_counted').on(table.at).where(sql`counted`),
  ],
);

export const edges = sqliteTable(
  'edges',
  {
    kind: text().$type<'pipe' | 'ref' | 'subchat'>().notNull(),
    from: ofSession(),
    to: ofSession(),
    count: integer().notNull(),
    back: flag().default(false),
    waiting: flag().default(false),
    /** On a ref edge: the user has referenced that chat, so reading it does not ask. */
    granted: flag().default(false),
    relayId: text(),
    createdAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.from, table.to, table.kind] }), index('edges_to').on(table.to)],
);

/** What this feature remembers about a session. */
export const memories = sqliteTable('team_memories', {
  sessionId: ofSession().primaryKey(),
  /** It was stopped and has had no turn since, so no agent may wake it. */
  stopped: flag().default(false),
  /** The relay that it is answering. */
  causeId: text(),
  /** The roster that its model has. Null: it may have lost it, or have another. */
  roster: text().default(''),
  /** What it is told in its next turn, and is not worth a turn. */
  asides: json<string[]>().notNull().default([]),
  /** The wider rights with which the user let each agent of its team take it on, by that agent's id. */
  consents: json<Record<string, string[]>>().notNull().default({}),
});

/** A team's teammates, and an agent's subagents and tasks. Deleting one does not give its creation back. */
export const creations = sqliteTable(
  'team_creations',
  { makerId: ofSession(), kind: text().$type<'teammate' | 'spawn'>().notNull(), at: integer().notNull() },
  (table) => [index('team_creations_maker').on(table.makerId)],
);

export const notes = sqliteTable(
  'notes',
  {
    folderId: text()
      .notNull()
      .references(() => folders.id, { onDelete: 'cascade' }),
    topic: text().notNull(),
    sessionIds: json<string[]>().notNull(),
    chars: integer().notNull(),
    version: integer().notNull(),
    updatedAt: integer().notNull(),
    text: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.folderId, table.topic] })],
);

export const tasks = sqliteTable(
  'tasks',
  {
    id: text().primaryKey(),
    sessionId: ofSession(),
    command: text().notNull(),
    service: flag().default(false),
    sandboxed: flag().default(false),
    status: text().$type<Task['status']>().notNull(),
    exitCode: integer(),
    outputChars: integer().notNull().default(0),
    startedAt: integer().notNull(),
    endedAt: integer(),
  },
  (table) => [index('tasks_session').on(table.sessionId)],
);

export const taskOutput = sqliteTable(
  'task_output',
  {
    taskId: text()
      .notNull()
      .references(() => tasks.id, { onDelete: 'cascade' }),
    /** The position after its last character. */
    end: integer().notNull(),
    text: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.end] })],
);
