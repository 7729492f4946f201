import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { OrchestratorStatus, RepeatRun, TimelineBody, Trigger } from '../contract/index.ts';
import { orchestratorDefaults as defaults } from '../contract/index.ts';
import { agentSetup, sessions } from '../sessions/index.ts';
import { flag, json } from '../store/index.ts';
import type { Timetable } from './schedule/index.ts';

const list = <T>() => json<T[]>().notNull().default([]);

export const repeats = sqliteTable('repeats', {
  id: text().primaryKey(),
  title: text().notNull(),
  prompt: text().notNull(),
  ...agentSetup(),
  schedule: json<Timetable>().notNull(),
  paused: flag().default(false),
  /** The first slot that has not fired. */
  slot: integer(),
  createdAt: integer().notNull(),
});

export const repeatRuns = sqliteTable(
  'repeat_runs',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    repeatId: text()
      .notNull()
      .references(() => repeats.id, { onDelete: 'cascade' }),
    sessionId: text().references(() => sessions.id, { onDelete: 'set null' }),
    slot: integer(),
    slots: integer().notNull(),
    startedAt: integer().notNull(),
    status: text().$type<RepeatRun['status']>().notNull().default('running'),
    summary: text().notNull().default(''),
  },
  (table) => [index('runs_of_repeat').on(table.repeatId), index('run_of_session').on(table.sessionId)],
);

/** A trigger that has come and not fired. */
export interface Pending {
  trigger: Trigger;
  /** What the brain is told with it. */
  text?: string;
  /** Left over from a fire that did not finish: it joins the next one, and causes none. */
  leftOver?: boolean;
}

/** The fire whose message waits or whose turn runs. */
interface OpenFire {
  entryId: number;
  messageId: string;
  turnId: string | null;
  carried: Pending[];
}

export const orchestrators = sqliteTable('orchestrators', {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  goal: text().notNull(),
  ...agentSetup(),
  status: text().$type<OrchestratorStatus>().notNull().default('active'),
  pauseReason: text(),
  summary: text(),
  schedule: json<Timetable>(),
  /** The first slot that has not fired. */
  slot: integer(),
  watchdogMinutes: integer().default(defaults.watchdogMinutes),
  watched: list<string>(),
  gapSeconds: integer().notNull().default(defaults.gapSeconds),
  firesPerHour: integer().notNull().default(defaults.firesPerHour),
  maxSessions: integer().notNull().default(defaults.maxSessions),
  brainId: text().references(() => sessions.id, { onDelete: 'set null' }),
  pending: list<Pending>(),
  fire: json<OpenFire>(),
  /** When it fired in the hour up to its latest fire, oldest first. */
  firedAt: list<number>(),
  /** What the watchdog counts from. */
  restingSince: integer().notNull(),
  failures: integer().notNull().default(0),
  /** The sessions that a pause has stopped, and that resuming sets going again. */
  halted: list<string>(),
  createdAt: integer().notNull(),
});

const ofOrchestrator = () =>
  text()
    .notNull()
    .references(() => orchestrators.id, { onDelete: 'cascade' });

/** The brains that an orchestrator has had, and the sessions that they created. */
export const orchestratorSessions = sqliteTable(
  'orchestrator_sessions',
  {
    sessionId: text()
      .primaryKey()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    orchestratorId: ofOrchestrator(),
  },
  (table) => [index('sessions_of_orchestrator').on(table.orchestratorId)],
);

export const timeline = sqliteTable(
  'orchestrator_timeline',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    orchestratorId: ofOrchestrator(),
    at: integer().notNull(),
    body: json<TimelineBody>().notNull(),
  },
  (table) => [index('timeline_of_orchestrator').on(table.orchestratorId)],
);
