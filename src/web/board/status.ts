import type { Failure, Session } from '../../contract/index.ts';

const causes: Record<Failure['cause'], string> = {
  hub: 'Interrupted',
  auth: 'Login refused',
  billing: 'Billing problem',
  program: 'Agent program failed',
  folder: 'Folder problem',
  model: 'Model error',
};

export interface Status {
  text: string;
  tone?: 'warn' | 'danger';
}

export const isWorking = ({ state }: Session): boolean => ['thinking', 'streaming', 'tool'].includes(state);

export const isAtRest = ({ state }: Session): boolean => state === 'idle' || state === 'error';

export const canContinue = (session: Session): boolean =>
  isAtRest(session) && (session.mailboxPaused || (session.lastTurn !== null && session.lastTurn !== 'completed'));

function clockTime(at: number): string {
  const today = new Date(at).toDateString() === new Date().toDateString();
  return new Date(at).toLocaleString([], { dateStyle: today ? undefined : 'medium', timeStyle: 'medium' });
}

/** What a card says about a session that is not at work. */
export function statusOf({ state, hold, failure, lastTurn, mailboxPaused }: Session): Status {
  if (state === 'queued') {
    if (!hold) return { text: 'Queued' };
    return { text: `Queued · ${hold.text}${hold.until ? `, resumes at ${clockTime(hold.until)}` : ''}` };
  }
  if (failure) {
    const cause = lastTurn === 'interrupted' ? 'Interrupted' : causes[failure.cause];
    return { text: `${cause} · ${failure.message}`, tone: 'danger' };
  }
  if (lastTurn === 'interrupted') return { text: 'Interrupted before the turn finished', tone: 'warn' };
  if (lastTurn === 'stopped') return { text: 'Stopped' };
  if (mailboxPaused) return { text: 'Mailbox paused' };
  return { text: lastTurn ? 'Finished' : 'Ready for a first message' };
}
