import * as z from 'zod';
import {
  type DryRun,
  type Orchestrator,
  progressStatuses,
  type Repeat,
  type RepeatRun,
  type Schedule,
  scheduleTypes,
  type TimelineEntry,
} from './automation.ts';
import { id, mutation, name, query } from './define.ts';
import { approvalSettings, modes } from './session.ts';

const BRAIN = ['brain'] as const;

const words = (max: number) => z.string().trim().min(1, 'must not be empty').max(max);
/** `value` as people type it: `90 min`, `9am`, `Monday 9:00`. The zone is by default the one that it had, or the hub's. */
const schedule = z.strictObject({ type: z.enum(scheduleTypes), value: z.string().max(200), tz: name.optional() });
const preview = {
  /** An ISO instant; by default now. */
  from: z.string().max(100).optional(),
  count: z.int().min(1).max(1000).default(5),
};
const page = { id, limit: z.int().min(1).max(1000).default(50) };
const agent = {
  model: name.nullish(),
  effort: name.nullish(),
  mode: z.enum(modes).optional(),
  approval: z.enum(approvalSettings).optional(),
  stepBudget: z.int().min(1).max(100_000).nullish(),
  paused: z.boolean().optional(),
};
const triggers = {
  schedule: schedule.nullish(),
  /** Null or 0 turns it off. */
  watchdogMinutes: z.int().min(0).max(525_600).nullish(),
  /** Replaces the list of watched sessions. */
  watched: z.array(id).max(200).optional(),
  gapSeconds: z.int().min(0).max(86_400).optional(),
  firesPerHour: z.int().min(1).max(600).optional(),
  maxSessions: z.int().min(0).max(100).optional(),
};
const chatId = id.describe('From agent_create or agent_list');

/** An orchestrator's `id` may be its name. */
export const automationOperations = {
  'schedule.preview': query<{ schedule: Schedule; next: string[] }>('Check a schedule, and list its next slots')({
    schedule,
    ...preview,
  }),

  'repeat.list': query<Repeat[]>('List repeating tasks')({}),
  'repeat.get': query<Repeat>('Read a repeating task')({ id }),
  'repeat.add': mutation<Repeat>('Add a repeating task')({
    prompt: words(200_000),
    title: name.optional(),
    folder: id,
    provider: id.default('claude'),
    schedule,
    ...agent,
  }),
  'repeat.update': mutation<Repeat>('Change, pause or resume a repeating task; slots in a pause are skipped')({
    id,
    prompt: words(200_000).optional(),
    title: name.optional(),
    folder: id.optional(),
    provider: id.optional(),
    schedule: schedule.optional(),
    ...agent,
  }),
  'repeat.delete': mutation<null>('Stop and delete a repeating task; the sessions of its runs stay')({ id }),
  'repeat.run': mutation<RepeatRun>('Start a run now, beside the schedule')({ id }),
  'repeat.next': query<string[]>("List a task's next slots as ISO instants")({ id, ...preview }),
  'repeat.history': query<RepeatRun[]>("List a task's runs, newest first")(page),

  'orchestrator.list': query<Orchestrator[]>('List orchestrators')({}),
  'orchestrator.get': query<Orchestrator>('Read an orchestrator')({ id }),
  'orchestrator.create': mutation<Orchestrator>('Create an orchestrator; without a schedule it fires at once')({
    name,
    goal: words(200_000),
    folder: id,
    provider: id.default('claude'),
    ...agent,
    ...triggers,
  }),
  'orchestrator.update': mutation<Orchestrator>(
    'Change, pause or resume an orchestrator; pausing stops its sessions, and resuming reopens a goal that is done',
  )({ id, name: name.optional(), goal: words(200_000).optional(), ...agent, ...triggers }),
  'orchestrator.delete': mutation<null>('Stop and delete an orchestrator; its sessions and their changes stay')({ id }),
  'orchestrator.run': mutation<Orchestrator>('Fire now, or as soon as the brain is free')({ id }),
  'orchestrator.dryRun': query<DryRun>('Show what would fire and the exact prompt, changing nothing')({ id }),
  'orchestrator.timeline': query<TimelineEntry[]>('List fires and reports, newest first')(page),

  assign_hat: mutation<string>(
    'Give one of your sessions a hat: a named scope of responsibility. The user sees it on its card, and the session is told it with every message. It replaces any earlier hat.',
    BRAIN,
  )({
    chatId,
    hat: name.max(40).describe('A short name, such as Backend or Reviewer'),
    scope: words(4000).describe('What it answers for, and what it leaves to others'),
  }),
  watch_session: mutation<string>(
    'Be woken each time that a session goes idle, having finished, failed or been stopped.',
    BRAIN,
  )({ chatId }),
  unwatch_session: mutation<string>('Stop being woken when a session goes idle.', BRAIN)({ chatId }),
  report_progress: mutation<string>(
    'Tell the user how the goal stands. working: it goes on. blocked: the summary is a question for the user, and nothing wakes you until they answer. done: the goal is reached and checked; your sessions are stopped and nothing wakes you again.',
    BRAIN,
  )({ status: z.enum(progressStatuses), summary: words(10_000) }),
};
