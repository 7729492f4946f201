import * as z from 'zod';
import type { CommitResult, RevertResult } from './changes.ts';
import { EVERY_SESSION, id, mutation, name, path, query } from './define.ts';
import { poolName } from './fleet-operations.ts';
import {
  type Card,
  type CardDetail,
  columns,
  type Project,
  priorities,
  type Report,
  type ReportSummary,
  type Workflow,
} from './project.ts';
import { approvalSettings } from './session.ts';

const prose = z.string().max(200_000);
const words = z.string().trim().min(1, 'must not be empty').max(50_000);
const command = z
  .string()
  .trim()
  .max(10_000)
  .regex(/^[^\0]*$/, 'must not contain a NUL character')
  .nullish();
const priority = z.string().trim().toLowerCase().pipe(z.enum(priorities));
/** Each is a card's id, or its number such as `#3`. */
const dependsOn = z.array(id).max(500);

const projectSettings = {
  context: prose.optional(),
  provider: id.optional(),
  model: name.nullish(),
  approval: z.enum(approvalSettings).optional(),
  workflow: name.optional(),
  workers: z.int().min(1).max(1000).optional(),
  pool: poolName.nullish(),
  commit: z.boolean().optional(),
  branch: name.optional(),
  verify: command,
  setup: command,
  copyFiles: z.array(path).max(100).optional(),
  verifyMinutes: z.number().positive().max(1440).optional(),
};
const cardSettings = {
  description: prose.optional(),
  priority: priority.optional(),
  provider: id.nullish(),
  model: name.nullish(),
  workflow: name.nullish(),
  dependsOn: dependsOn.optional(),
  /** The reason; null unblocks. Blocking a running card stops its worker. */
  blocked: words.nullish(),
};
const step = z.strictObject({
  name,
  instructions: prose,
  column: z.enum(['in_progress', 'review']).default('in_progress'),
  providerId: id.nullable().default(null),
  model: name.nullable().default(null),
  required: z.boolean().default(false),
  signOff: z.boolean().default(false),
  produces: z.enum(['report', 'cards']).nullable().default(null),
});

const WORKER = ['worker'] as const;
const PLANNERS = ['interactive', 'worker', 'brain'] as const;
const whichProject = id
  .optional()
  .describe("A project's name or id. Leave it out for your own project, or the only one in your folder.");

/** `project` takes a project's id or name. */
export const projectOperations = {
  'project.list': query<Project[]>('List projects')({}),
  'project.get': query<Project>('Read a project')({ project: id }),
  'project.create': mutation<Project>('Create a project; its approval setting is instant unless given')({
    name,
    folder: id,
    ...projectSettings,
  }),
  'project.update': mutation<Project>('Change, pause or resume a project')({
    project: id,
    name: name.optional(),
    paused: z.boolean().optional(),
    ...projectSettings,
  }),
  'project.delete': mutation<null>('Stop its workers and delete a project with its cards; changes and reports stay')({
    project: id,
  }),

  'workflow.list': query<Workflow[]>('List workflows')({}),
  'workflow.save': mutation<Workflow>('Add or replace a workflow; cards that have started keep their steps')({
    name,
    description: z.string().trim().max(500).default(''),
    steps: z.array(step).min(1).max(20),
  }),
  'workflow.remove': mutation<null>('Remove a workflow, or reset a built-in one')({ name }),

  'card.list': query<Card[]>("List a project's cards, oldest first")({ project: id }),
  'card.get': query<CardDetail>("Read a card with its history, by its id or by that of a worker's session")({ id }),
  'card.add': mutation<Card>('Add a card to the backlog')({ project: id, title: name, ...cardSettings }),
  'card.update': mutation<Card>('Change a card')({ id, title: name.optional(), ...cardSettings }),
  'card.move': mutation<Card>('Move a card. A running one is stopped first and, unless that finishes it, left blocked')(
    { id, column: z.enum(columns) },
  ),
  'card.delete': mutation<null>('Stop and delete a card; its ChangeSets stay')({ id }),
  'card.unshelve': mutation<RevertResult>("Put a card's shelved changes back in the folder now")({ id }),
  'card.revert': mutation<{ revert: RevertResult; commit: Extract<CommitResult, { status: 'done' }> | null }>(
    "Take a card's changes back and, if it had landed, commit that. It returns to the backlog, blocked",
  )({ id, confirmed: z.boolean().optional() }),

  'report.list': query<ReportSummary[]>('List reports, newest first')({ cardId: id.optional() }),
  'report.get': query<Report>('Read a report')({ id }),
  'report.remove': mutation<null>('Delete a report')({ id }),

  complete_step: mutation<string>(
    "Finish your step of the card. The summary is all that the next step's fresh worker, and the user, learn from you.",
    WORKER,
  )({ summary: words }),
  finish_card: mutation<string>(
    'Finish the whole card, skipping the remaining steps that may be skipped. It is still verified before it lands.',
    WORKER,
  )({ summary: words }),
  wont_do_card: mutation<string>(
    'Close the card as not to be done. Nothing lands, and its changes are shelved.',
    WORKER,
  )({ reason: words }),
  send_back: mutation<string>(
    'Send the card back to the step before yours, saying exactly what must change.',
    WORKER,
  )({ reason: words }),
  ask_user: query<{ answer: string }>(
    'Ask the user something that you cannot decide, and wait for the answer. They may be away for hours.',
    WORKER,
  )({
    question: words,
    options: z.array(name).max(10).default([]),
  }),
  create_card: mutation<{ id: string; number: number }>(
    "Add a card to a project's board. A fresh worker that knows only the card will do it, as soon as the cards that it depends on are done.",
    PLANNERS,
  )({
    title: name,
    description: prose.default(''),
    priority: z.enum(priorities).optional(),
    dependsOn: dependsOn.optional().describe('Ids of cards in the same project that must be done first.'),
    workflow: name.optional(),
    project: whichProject,
  }),
  list_cards: query<unknown>(
    "List a project's open cards, or those of one column.",
    PLANNERS,
  )({ project: whichProject, column: z.enum(columns).optional() }),
  create_project: mutation<{ id: string }>(
    'Create a kanban board on your folder, which workers then work through. Only the user can set its verify command.',
    ['interactive', 'brain'],
  )({
    name,
    context: prose.optional().describe('What every worker should know.'),
    workflow: name.optional().describe('task (the default), review, research or breakdown.'),
    workers: z.int().min(1).max(5).optional(),
  }),
  write_report: mutation<{ id: string }>(
    "Save a Markdown report for the user. It is kept in Crewdeck's Reports view, not in the folder.",
    EVERY_SESSION,
  )({
    title: name,
    markdown: z.string().trim().min(1, 'must not be empty').max(2_000_000),
  }),
};
