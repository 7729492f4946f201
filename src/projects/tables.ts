import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { ApprovalSetting, CardPhase, CardRun, Column, Spend, VerifyRun, WorkflowStep } from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { providers } from '../providers/index.ts';
import { flag, json } from '../store/index.ts';

const count = () => integer().notNull().default(0);
const ofCard = () =>
  text()
    .notNull()
    .references(() => cards.id, { onDelete: 'cascade' });

export interface Verdict {
  type: NonNullable<CardRun['verdict']>;
  summary: string;
}

export const projects = sqliteTable('projects', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  folderId: text()
    .notNull()
    .references(() => folders.id),
  context: text().notNull().default(''),
  providerId: text()
    .notNull()
    .references(() => providers.id),
  model: text(),
  approval: text().$type<ApprovalSetting>().notNull().default('instant'),
  workflow: text().notNull().default('task'),
  pool: text(),
  workers: integer().notNull().default(1),
  commit: flag().default(true),
  branch: text(),
  verify: text(),
  setup: text(),
  copyFiles: json<string[]>().notNull().default([]),
  verifyMinutes: real().notNull().default(30),
  paused: flag().default(false),
  pauseReason: text(),
  lastNumber: count(),
  createdAt: integer().notNull(),
});

export const cards = sqliteTable(
  'cards',
  {
    id: text().primaryKey(),
    projectId: text()
      .notNull()
      .references(() => projects.id, { onDelete: 'cascade' }),
    number: integer().notNull(),
    title: text().notNull(),
    column: text().$type<Column>().notNull().default('backlog'),
    /** An index into `priorities`. */
    urgency: integer().notNull(),
    providerId: text().references(() => providers.id),
    model: text(),
    workflow: text(),
    blocked: text(),
    phase: text().$type<CardPhase>().notNull().default('idle'),
    /** Null until it starts; from then on it keeps the steps that it started with. */
    stepIndex: integer(),
    workerId: text(),
    /** What the worker is told when the card next starts. */
    message: text(),
    notBefore: integer(),
    /** The current step's outcome, from the tool call until it has been acted on. */
    verdict: json<Verdict>(),
    /** Its place in the landing queue. */
    finishedAt: integer(),
    nudges: count(),
    crashes: count(),
    sendBacks: count(),
    landingTries: count(),
    note: text(),
    /** The revert that took its changes out of the folder. */
    shelf: text(),
    commit: text(),
    spend: json<Spend>().notNull().default({ costUsd: 0, tokens: 0, unpricedTokens: 0 }),
    /** The session that made it, and how many cards back the user is. */
    createdBy: text(),
    generation: count(),
    createdAt: integer().notNull(),
    steps: json<WorkflowStep[]>(),
    description: text().notNull().default(''),
  },
  (table) => [
    uniqueIndex('cards_number').on(table.projectId, table.number),
    index('cards_column').on(table.projectId, table.column, table.urgency, table.number),
    index('cards_phase').on(table.phase, table.projectId),
    index('cards_creator').on(table.createdBy),
  ],
);

export const cardDependencies = sqliteTable('card_dependencies', { cardId: ofCard(), dependsOn: ofCard() }, (table) => [
  primaryKey({ columns: [table.cardId, table.dependsOn] }),
  index('card_dependents').on(table.dependsOn),
]);

export const cardRuns = sqliteTable(
  'card_runs',
  {
    position: integer().primaryKey(),
    sessionId: text().notNull().unique(),
    cardId: ofCard(),
    step: text().notNull(),
    verdict: text().$type<Verdict['type']>(),
    summary: text().notNull().default(''),
    /** Kept here, as the session can be deleted. */
    spend: json<Spend>(),
    startedAt: integer().notNull(),
  },
  (table) => [index('card_runs_card').on(table.cardId)],
);

export const verifyRuns = sqliteTable(
  'verify_runs',
  {
    id: integer().primaryKey(),
    cardId: ofCard(),
    subject: text().$type<VerifyRun['subject']>().notNull(),
    passed: flag(),
    durationMs: integer().notNull(),
    at: integer().notNull(),
    output: text().notNull(),
  },
  (table) => [index('verify_runs_card').on(table.cardId)],
);

/** The user's own workflows, and their versions of the built-in ones. */
export const workflows = sqliteTable('workflows', {
  name: text().primaryKey(),
  description: text().notNull(),
  steps: json<WorkflowStep[]>().notNull(),
});
