import { describeSchedule, describeSlots, type Session, type Trigger } from '../../contract/index.ts';
import { quote, quoteName } from '../../sessions/index.ts';
import type { Pending } from '../tables.ts';
import type { Row } from './records.ts';

const ROLE = `You direct, and your sessions do the work. Create one with agent_create, give it a hat with assign_hat, hand it work with agent_send, and watch it with watch_session. Reuse the sessions that you have. Work for a project's board goes there with create_card.
Then end your turn: a report, or a watched session going idle, wakes you. Never poll or sleep.
Before you end a turn in which anything has changed, call report_progress: working, blocked if only the user can help, or done once you have checked that the goal is reached.`;

export const named = ({ title, id }: Pick<Session, 'id' | 'title'>): string => `${quoteName(title)} (chatId ${id})`;

function reasonOf(trigger: Trigger, { watchdogMinutes, schedule }: Row): string {
  switch (trigger.type) {
    case 'start':
      return 'The user has just set this goal.';
    case 'manual':
      return 'The user pressed Run now.';
    case 'resumed':
      return 'You are going on after a pause or a restart.';
    case 'answer':
      return 'The user has answered you.';
    case 'watchdog':
      return `The watchdog: ${watchdogMinutes} minutes have passed since your last turn, and the goal is not done.`;
    case 'schedule': {
      const missed = trigger.slots > 1 ? ` This one fire stands for ${describeSlots(trigger.slots)}.` : '';
      return `The schedule (${schedule && describeSchedule(schedule)}) came due at ${new Date(trigger.slot).toISOString()}.${missed}`;
    }
    case 'idle':
      return `A watched session went idle: ${named({ id: trigger.sessionId, title: trigger.title })}.`;
    case 'message':
      return `A message came from ${quoteName(trigger.title)}.`;
  }
}

function lineOf(session: Session, row: Row, isOwn: boolean): string {
  const { id, state, hat, lastTurn, failure, recent } = session;
  const facts = [
    state.replace('_', ' '),
    hat ? `hat ${quoteName(hat.name)}` : isOwn && 'no hat',
    row.watched.includes(id) && (isOwn ? 'watched' : 'watched, not yours'),
    lastTurn && lastTurn !== 'completed' && `last turn ${lastTurn}${failure ? `: ${quoteName(failure.message)}` : ''}`,
    recent && `last said or did ${quoteName(recent)}`,
  ];
  return `- ${named(session)}: ${facts.filter(Boolean).join(', ')}`;
}

/** It stands alone, as the brain may be new or compacted, and holds no time of day, so that a dry run's is exact. */
export function promptOf(row: Row, carried: Pending[], crew: Session[], others: Session[]): string {
  const reasons = new Set(carried.map(({ trigger }) => `- ${reasonOf(trigger, row)}`));
  const sessions = [...crew.map((one) => lineOf(one, row, true)), ...others.map((one) => lineOf(one, row, false))];
  return [
    `You are the brain of the orchestrator ${quoteName(row.name)}, and work unattended towards the user's goal.`,
    `## Goal\n${row.goal}`,
    `## Why you were woken\n${[...reasons].join('\n')}`,
    ...carried.flatMap(({ text }) => text ?? []),
    `## Your sessions (${crew.length} of at most ${row.maxSessions})\n${sessions.join('\n') || 'None yet.'}`,
    ...(row.summary ? [`## Your last report\n${quote(row.summary)}`] : []),
    `## How to work\n${ROLE}`,
  ].join('\n\n');
}

export const hatNote = ({ name, scope }: NonNullable<Session['hat']>): string =>
  `Your orchestrator has given you the hat ${quoteName(name)}. Keep to its scope, and report what lies outside it:\n${quote(scope)}`;

export const GO_ON =
  'Your orchestrator was paused, which stopped you with any subagents and tasks, and is now resumed. Continue from where you left off, and report to it with agent_send.';
