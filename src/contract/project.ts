import type { ApprovalSetting, Hold, Spend } from './session.ts';

export const columns = ['backlog', 'in_progress', 'review', 'done', 'wont_do'] as const;
export type Column = (typeof columns)[number];
export const columnNames: Record<Column, string> = {
  backlog: 'Backlog',
  in_progress: 'In Progress',
  review: 'Review',
  done: 'Done',
  wont_do: "Won't Do",
};

/** Most urgent first. */
export const priorities = ['critical', 'high', 'medium', 'low'] as const;
export type Priority = (typeof priorities)[number];

export interface WorkflowStep {
  name: string;
  instructions: string;
  /** Where the card is while this step runs. */
  column: 'in_progress' | 'review';
  /** Null: the card's, or else the project's. */
  providerId: string | null;
  model: string | null;
  /** `finish_card` does not skip it. */
  required: boolean;
  /** The card goes on only once the user agrees. Such a step is not skipped either. */
  signOff: boolean;
  /** What the worker must have made before it may complete the step. */
  produces: 'report' | 'cards' | null;
}

export const blankStep: WorkflowStep = {
  name: '',
  instructions: '',
  column: 'in_progress',
  providerId: null,
  model: null,
  required: false,
  signOff: false,
  produces: null,
};

export interface Workflow {
  name: string;
  description: string;
  steps: WorkflowStep[];
  /** `edited`: built in and changed; removing it brings the original back. */
  origin: 'built_in' | 'edited' | 'own';
}

export interface Project {
  id: string;
  name: string;
  folderId: string;
  /** Given to every worker. */
  context: string;
  providerId: string;
  model: string | null;
  approval: ApprovalSetting;
  workflow: string;
  workers: number;
  /** The pool of machines on which its workers run. Null: the hub's machine. */
  pool: string | null;
  /** Finished cards are committed. Outside git this has no effect. */
  commit: boolean;
  /** Where they land. Null outside git, and until the folder is on a branch. */
  branch: string | null;
  verify: string | null;
  /** Runs before each verify, in the private copy. */
  setup: string | null;
  /** Ignored files, such as `.env`, that are put into the private copy. */
  copyFiles: string[];
  verifyMinutes: number;
  paused: boolean;
  /** Null where the user paused it. */
  pauseReason: string | null;
  /** Why it starts nothing though it is not paused: a budget, or Pause-all. */
  hold: Hold | null;
  counts: Record<Column, number>;
  createdAt: number;
}

/**
 * `idle`: nothing runs for it. `working`: a worker has it. `sign_off`: it waits in the inbox. `landing`: it is in the
 * landing queue. `shelving`, `restoring`: its changes are being taken out of the folder, or put back.
 */
export type CardPhase = 'idle' | 'working' | 'sign_off' | 'landing' | 'shelving' | 'restoring';

export interface Card {
  id: string;
  projectId: string;
  /** Counts from 1 within its project. Lower is older. */
  number: number;
  title: string;
  column: Column;
  priority: Priority;
  /** Null: the project's. */
  providerId: string | null;
  model: string | null;
  workflow: string | null;
  /** Why it is blocked, or null. */
  blocked: string | null;
  /** Ids of the cards that must be Done first. */
  dependsOn: string[];
  phase: CardPhase;
  /** Set once it has started. `index` counts from 0. */
  step: { index: number; count: number; name: string } | null;
  /** The session of the current step. While the phase is `working`, it is on the board snapshot, with its live state. */
  workerId: string | null;
  /** What the landing queue is doing or waiting for, or why the card is in Won't Do. */
  note: string | null;
  /** Its worker is nudged at this time. */
  notBefore: number | null;
  /** Its changes are out of the folder, and come back when it resumes. */
  shelved: boolean;
  commit: string | null;
  /** Of all its workers. */
  spend: Spend;
  createdAt: number;
}

/** One worker's go at one step. */
export interface CardRun {
  sessionId: string;
  step: string;
  /** Null while it has given no verdict. */
  verdict: 'completed' | 'finished' | 'sent_back' | 'wont_do' | null;
  /** Its hand-off or reason. */
  summary: string;
  /** The runner that it ran on last. */
  machine: string | null;
  startedAt: number;
}

export interface VerifyRun {
  id: number;
  /** `base`: the branch without the card, run to see whose fault a failure is. */
  subject: 'card' | 'base';
  passed: boolean;
  /** The start and the end of what it printed. */
  output: string;
  durationMs: number;
  at: number;
}

export interface CardDetail extends Card {
  /** Markdown. */
  description: string;
  runs: CardRun[];
  verifyRuns: VerifyRun[];
  /** Oldest first. Read each with `changes.get`. */
  changeSetIds: string[];
}

export interface ReportSummary {
  id: string;
  title: string;
  /** A report outlives its folder, session and card, so these may lead nowhere. */
  folderId: string;
  folderName: string;
  sessionId: string;
  author: string;
  card: { id: string; projectId: string; title: string } | null;
  createdAt: number;
}

export interface Report extends ReportSummary {
  markdown: string;
}

export const cardName = ({ number, title }: Pick<Card, 'number' | 'title'>): string => `#${number} ${title}`;

/** Why a card is not being worked on; null for one that is, or that is finished. */
export function whyWaiting(card: Card, project: Project, cardOf: (id: string) => Card | undefined): string | null {
  if (card.column === 'done' || card.column === 'wont_do' || card.phase === 'working') return null;
  if (card.blocked !== null) return `Blocked: ${card.blocked}`;
  if (card.phase === 'sign_off') return 'Waiting for your sign-off in the inbox';
  if (card.phase === 'landing' && project.hold?.gate === 'paused') return project.hold.text;
  if (card.phase !== 'idle')
    return card.note ?? (project.paused ? 'The project is paused' : 'Waiting in the landing queue');
  const unmet = card.dependsOn.flatMap((id) => cardOf(id) ?? []).filter(({ column }) => column !== 'done');
  const dropped = unmet.find(({ column }) => column === 'wont_do');
  if (dropped) return `Depends on ${cardName(dropped)}, which won't be done`;
  if (unmet[0])
    return `Waiting for ${unmet.length > 1 ? unmet.map(({ number }) => `#${number}`).join(', ') : cardName(unmet[0])}`;
  if (project.paused) return 'The project is paused';
  if (project.hold) return project.hold.text;
  if (card.notBefore !== null) return 'Its worker gave no verdict, and will be nudged';
  return `Waiting for a worker (limit ${project.workers})`;
}
