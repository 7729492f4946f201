import { type Message, Refusal } from '../../contract/index.ts';
import { frame } from '../../sessions/index.ts';
import { type Dependencies, isWorking } from '../context.ts';
import type { Fires } from './fires.ts';
import { hatNote } from './prompt.ts';
import type { Records } from './records.ts';
import type { Status } from './status.ts';

const MAX_PENDING = 100;

/** Turns what happens to sessions into triggers, and into the ends of fires. */
export function followSessions(context: Dependencies, records: Records, status: Status, fires: Fires): void {
  const { sessions, clock } = context;
  const { hooks } = sessions;

  /** Only a fire or the user starts a brain's turn: all else that is sent to it waits for the next fire. */
  function intercept({
    sessionId,
    from,
    text,
    owed,
  }: Pick<Message, 'sessionId' | 'from' | 'text'> & { owed?: boolean }) {
    const row = (from.type === 'agent' || from.type === 'hub') && records.ofBrain(sessionId);
    if (!row || (from.type === 'hub' && from.about === row.id)) return false;
    if (!owed && row.status === 'done')
      throw new Refusal('conflict', 'That orchestrator has reached its goal, and takes no messages.');
    if (!owed && row.pending.length >= MAX_PENDING)
      throw new Refusal('too_large', `${MAX_PENDING} messages already wait for that orchestrator.`);
    const sender = sessions.find((from.type === 'agent' ? from.sessionId : from.about) ?? '');
    // That a pause has stopped a session is no news, as resuming sets it going again.
    if (from.type === 'hub' && sender && row.halted.includes(sender.id)) return true;
    const trigger = { type: 'message', sessionId: sender?.id ?? null, title: sender?.title ?? 'Crewdeck' } as const;
    records.trigger(row.id, { trigger, text: frame(from, text).text });
    return true;
  }

  hooks.intercepts.push(intercept);
  hooks.notes.push(({ hat }) => (hat ? [hatNote(hat)] : []));

  hooks.messageLeft.push(({ id, sessionId }, turnId) => {
    const row = records.ofBrain(sessionId);
    if (!row) return;
    if (row.fire?.messageId !== id) records.touch(row.id);
    else if (turnId) records.update(row.id, { fire: { ...row.fire, turnId } });
    else fires.end(row, 'stopped', null);
  });

  hooks.turnBegan.push(({ sessionId, byUser }) => {
    const row = byUser && records.ofBrain(sessionId);
    if (row) status.unblock(row.id);
  });

  hooks.turnEnded.push(({ sessionId, turnId, status: end, failure }) => {
    for (const row of records.all()) {
      if (row.brainId === sessionId) {
        records.update(row.id, { restingSince: clock.now() });
        if (row.fire?.turnId === turnId) fires.end(row, end, failure);
        status.brainRested(row.id, row.fire?.turnId === turnId);
      } else if (row.watched.includes(sessionId) && row.status !== 'done' && !row.halted.includes(sessionId)) {
        const trigger = { type: 'idle', sessionId, title: sessions.get(sessionId).title } as const;
        if (isWorking(context, sessionId)) records.touch(row.id);
        else records.trigger(row.id, { trigger });
      }
    }
  });

  hooks.stopping.push((id) => {
    const row = records.ofBrain(id);
    if (row?.fire && !row.fire.turnId) sessions.withdraw(row.fire.messageId);
    const { teamId, archived } = sessions.get(id);
    if (row && archived) status.unblock(row.id);
    const owner = records.ownerOf(id) ?? records.ownerOf(teamId ?? '');
    if (owner) records.touch(owner);
    return undefined;
  });

  hooks.deleted.push((id) => {
    for (const row of records.all()) {
      if (row.brainId === id) records.touch(row.id);
      if (row.watched.includes(id)) records.update(row.id, { watched: row.watched.filter((other) => other !== id) });
    }
  });
}
