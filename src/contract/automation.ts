import type { Session, Spend, TurnEnd } from './session.ts';

export const scheduleTypes = ['every', 'daily', 'weekly', 'cron'] as const;

export interface Schedule {
  type: (typeof scheduleTypes)[number];
  /** As the hub writes it: `90m`, `09:00`, `mon,thu@09:00` or five cron fields. */
  value: string;
  /** An IANA name. */
  tz: string;
}

/** How the sessions of a task or orchestrator are set up. */
export type AgentSetup = Pick<
  Session,
  'folderId' | 'providerId' | 'model' | 'effort' | 'mode' | 'approval' | 'stepBudget'
>;

/** Missed slots are counted up to here. */
export const MAX_COUNTED_SLOTS = 100;

export interface RepeatRun {
  id: number;
  /** Null once the session is deleted. */
  sessionId: string | null;
  /** The first slot that it stands for; null after Run now. */
  slot: number | null;
  /** How many slots it stands for. */
  slots: number;
  /** It started late: after sleep, downtime, a long run or a hold. */
  catchUp: boolean;
  startedAt: number;
  status: 'running' | TurnEnd;
  /** The start of the agent's last words, or the failure. */
  summary: string;
  spend: Spend;
}

/** A repeating task. */
export interface Repeat extends AgentSetup {
  id: string;
  title: string;
  prompt: string;
  schedule: Schedule;
  paused: boolean;
  /** Null while it is paused. In the past while it is `waiting`. */
  nextAt: number | null;
  /** Why a slot that is due has not fired. */
  waiting: string | null;
  lastRun: RepeatRun | null;
  createdAt: number;
}

/** Why a brain is woken. */
export type Trigger =
  | { type: 'start' | 'manual' | 'resumed' | 'watchdog' | 'answer' }
  | { type: 'schedule'; slot: number; slots: number }
  | { type: 'idle'; sessionId: string; title: string }
  /** From an agent, or from the hub about one or about a task. */
  | { type: 'message'; sessionId: string | null; title: string };

export type OrchestratorStatus = 'active' | 'blocked' | 'paused' | 'done';
export const progressStatuses = ['working', 'blocked', 'done'] as const;
export type ProgressStatus = (typeof progressStatuses)[number];

export const orchestratorDefaults = { watchdogMinutes: 15, gapSeconds: 60, firesPerHour: 12, maxSessions: 10 } as const;

export interface Orchestrator extends AgentSetup {
  id: string;
  name: string;
  goal: string;
  status: OrchestratorStatus;
  /** Set where it paused itself. */
  pauseReason: string | null;
  /** The brain's latest report. */
  summary: string | null;
  schedule: Schedule | null;
  /** Null: off. */
  watchdogMinutes: number | null;
  /** The ids of the sessions that wake it by going idle. */
  watched: string[];
  gapSeconds: number;
  firesPerHour: number;
  maxSessions: number;
  /** Null until the first fire. */
  brainId: string | null;
  /** Its sessions that are not archived, without the brain. */
  sessionIds: string[];
  /** When it fires if nothing else happens. */
  nextAt: number | null;
  /** Why triggers that have come have not fired. */
  waiting: string | null;
  createdAt: number;
}

export type TimelineBody =
  | { type: 'fire'; triggers: Trigger[]; status: 'running' | TurnEnd; failure: string | null }
  | { type: 'report'; status: ProgressStatus; summary: string }
  | { type: 'hat'; sessionId: string; title: string; hat: string }
  | { type: 'answer'; text: string }
  | { type: 'paused'; reason: string | null }
  | { type: 'resumed' };

export type TimelineEntry = TimelineBody & { id: number; at: number };

export interface DryRun {
  /** What would fire next; Run now, if nothing else would. */
  triggers: Trigger[];
  /** Null where no time is known. */
  at: number | null;
  /** What stands in its way. */
  waiting: string | null;
  /** What the brain would be sent, as things stand. */
  prompt: string;
}

export type AutomationEvent =
  | { type: 'orchestrator.changed'; orchestrator: Orchestrator }
  | { type: 'orchestrator.deleted'; orchestratorId: string };

export function describeSchedule({ type, value, tz }: Schedule): string {
  if (type === 'every')
    return `Every ${value.replace(/(\d+)([dhm])/g, (_, n, unit) => `${n} ${unit === 'm' ? 'min' : unit} `).trim()}`;
  if (type === 'daily') return `Daily at ${value}, ${tz}`;
  if (type === 'cron') return `Cron ${value}, ${tz}`;
  const days = value
    .replace(/^mon,tue,wed,thu,fri@/, 'weekdays@')
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
  return `${days.replaceAll(',', ', ').replace('@', ' at ')}, ${tz}`;
}

export const describeSlots = (slots: number): string =>
  `${slots}${slots >= MAX_COUNTED_SLOTS ? ' or more' : ''} slot${slots === 1 ? '' : 's'}`;

export const describeRun = ({ slot, slots, catchUp }: RepeatRun): string =>
  slot === null ? 'Run now' : catchUp ? `Catch-up for ${describeSlots(slots)}` : 'Scheduled';

export function describeTrigger(trigger: Trigger): string {
  switch (trigger.type) {
    case 'start':
      return 'Started';
    case 'manual':
      return 'Run now';
    case 'resumed':
      return 'Resumed';
    case 'watchdog':
      return 'Watchdog';
    case 'answer':
      return 'Your answer';
    case 'schedule':
      return trigger.slots > 1 ? `Schedule, catching up on ${describeSlots(trigger.slots)}` : 'Schedule';
    case 'idle':
      return `${trigger.title} went idle`;
    case 'message':
      return `Message from ${trigger.title}`;
  }
}

const progressNames = { working: 'Progress', blocked: 'Blocked', done: 'Done' };

/** A heading, and the words that go with it. */
export function describeEntry(entry: TimelineBody): [heading: string, text: string] {
  switch (entry.type) {
    case 'fire': {
      const why = [...new Set(entry.triggers.map(describeTrigger))].join(' · ');
      const end = entry.status === 'completed' || entry.status === 'running' ? '' : ` (${entry.status})`;
      return [`Fired: ${why}${end}`, entry.failure ?? ''];
    }
    case 'report':
      return [progressNames[entry.status], entry.summary];
    case 'hat':
      return [`${entry.title} wears the hat ${entry.hat}`, ''];
    case 'answer':
      return ['You answered', entry.text];
    case 'paused':
      return ['Paused', entry.reason ?? ''];
    case 'resumed':
      return ['Resumed', ''];
  }
}
