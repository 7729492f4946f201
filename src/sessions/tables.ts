import { sql } from 'drizzle-orm';
import { blob, index, integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type {
  ApprovalOutcome,
  ApprovalRequest,
  ApprovalSetting,
  Attachment,
  ContextUse,
  Failure,
  Grant,
  ItemBody,
  Mode,
  Sender,
  Session,
  SessionKind,
  Todo,
  TurnEnd,
} from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { type Bookmark, providers, type UsageCounter } from '../providers/index.ts';
import { flag, json } from '../store/index.ts';
import type { Tally } from './usage/spend.ts';

const ofSession = () => text().references(() => sessions.id, { onDelete: 'cascade' });

/** Where and how an agent runs: the columns of a session, and of whatever starts sessions. */
export const agentSetup = () => ({
  folderId: text()
    .notNull()
    .references(() => folders.id),
  providerId: text()
    .notNull()
    .references(() => providers.id),
  model: text(),
  effort: text(),
  mode: text().$type<Mode>().notNull().default('act'),
  approval: text().$type<ApprovalSetting>().notNull().default('review'),
  stepBudget: integer(),
});

export const sessions = sqliteTable(
  'sessions',
  {
    id: text().primaryKey(),
    /** Null until the user or the first message names it. */
    title: text(),
    kind: text().$type<SessionKind>().notNull().default('interactive'),
    parentId: text(),
    teamId: text(),
    owns: text(),
    hat: json<Session['hat']>(),
    subagentSpend: json<Tally>().notNull().default({ costUsd: 0, tokens: 0, unpricedTokens: 0 }),
    ...agentSetup(),
    pool: text(),
    machine: text(),
    nativeId: text(),
    /** The conversation is imported, a copy or lent to a terminal, and `counters` does not yet say what it had used before. */
    adopted: flag().default(false),
    reportedModel: text(),
    /** The mode of the latest turn, so that the agent can be told of a change. */
    toldMode: text().$type<Mode>().notNull().default('act'),
    lastTurn: text().$type<TurnEnd>(),
    failure: json<Failure>(),
    waitingMessages: integer().notNull().default(0),
    mailboxPaused: flag().default(false),
    recent: text().notNull().default(''),
    todos: json<Todo[]>().notNull().default([]),
    context: json<ContextUse>(),
    /** The last usage report, which the next one is measured from. */
    counters: json<UsageCounter[]>().notNull().default([]),
    costUsd: real().notNull().default(0),
    tokens: integer().notNull().default(0),
    unpricedTokens: integer().notNull().default(0),
    onBoard: flag().default(true),
    boardRank: integer(),
    archived: flag().default(false),
    unseen: flag().default(false),
    activityAt: integer().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index('sessions_parent').on(table.parentId), index('sessions_team').on(table.teamId)],
);

export const turns = sqliteTable(
  'turns',
  {
    id: text().primaryKey(),
    sessionId: ofSession().notNull(),
    /** `parked`: it waits out a rate limit or a hold, with a message in the mailbox that will resume it. */
    status: text().$type<'running' | 'parked' | TurnEnd>().notNull(),
    failure: json<Failure>(),
    /** Its first transcript item. */
    firstItem: integer().notNull(),
    bookmark: json<Bookmark>(),
    costUsd: real().notNull().default(0),
    tokens: integer().notNull().default(0),
    unpricedTokens: integer().notNull().default(0),
    rateLimits: integer().notNull().default(0),
    startedAt: integer().notNull(),
  },
  (table) => [index('turns_session').on(table.sessionId), index('turns_status').on(table.status)],
);

export const messages = sqliteTable(
  'messages',
  {
    position: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    sessionId: ofSession().notNull(),
    status: text().$type<'waiting' | 'delivered' | 'withdrawn'>().notNull(),
    /** The turn that took it or, while it waits, the parked turn that it resumes. */
    turnId: text(),
    notBefore: integer(),
    from: json<Sender>().notNull(),
    attachments: json<Attachment[]>().notNull(),
    createdAt: integer().notNull(),
    /** Moves to the transcript on delivery. */
    text: text().notNull(),
  },
  (table) => [index('messages_status').on(table.status), index('messages_session').on(table.sessionId, table.status)],
);

export const items = sqliteTable(
  'items',
  {
    sessionId: ofSession().notNull(),
    n: integer().notNull(),
    turnId: text().notNull(),
    parent: integer(),
    at: integer().notNull(),
    body: json<ItemBody>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sessionId, table.n] })],
);

export const attachments = sqliteTable(
  'attachments',
  {
    id: text().primaryKey(),
    sessionId: ofSession().notNull(),
    name: text().notNull(),
    mediaType: text().notNull(),
    bytes: integer().notNull(),
    data: blob({ mode: 'buffer' }).notNull(),
  },
  (table) => [index('attachments_session').on(table.sessionId)],
);

export const approvals = sqliteTable(
  'approvals',
  {
    id: text().primaryKey(),
    sessionId: ofSession().notNull(),
    /** Null while it is open. */
    outcome: json<ApprovalOutcome>(),
    createdAt: integer().notNull(),
    /** Set on one that belongs to no turn: the feature that opened it, and what on. */
    topic: text(),
    subject: text(),
    request: json<ApprovalRequest>().notNull(),
  },
  (table) => [
    index('approvals_session').on(table.sessionId),
    index('approvals_open').on(table.createdAt).where(sql`outcome is null`),
  ],
);

export const rules = sqliteTable('rules', {
  id: text().primaryKey(),
  folderId: text()
    .notNull()
    .references(() => folders.id, { onDelete: 'cascade' }),
  sessionId: ofSession(),
  grant: json<Grant>().notNull(),
  createdAt: integer().notNull(),
});

/** Money that was spent stays counted when its session is deleted, so nothing here cascades. */
export const usage = sqliteTable(
  'usage',
  {
    /** The hub's local date. */
    day: text().notNull(),
    sessionId: text().notNull(),
    model: text().notNull(),
    folderId: text().notNull(),
    input: integer().notNull(),
    output: integer().notNull(),
    cacheRead: integer().notNull(),
    cacheWrite: integer().notNull(),
    costUsd: real().notNull(),
    tokens: integer().notNull(),
    unpricedTokens: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.day, table.sessionId, table.model] })],
);
