import { type Handlers, Refusal } from '../../contract/index.ts';
import type { Dependencies } from '../context.ts';
import { named } from './prompt.ts';
import type { Records, Row } from './records.ts';
import type { Status } from './status.ts';

const AFTER_REPORT = {
  working: 'Recorded. End your turn when you have handed out the work.',
  blocked: 'The user has been asked. End your turn: the answer wakes you.',
  done: 'Recorded as done. End your turn.',
};

/** A brain's own activity never wakes it. */
export function assertWatchable(
  { sessions }: Dependencies,
  row: Pick<Row, 'brainId'>,
  id: string,
  field: string,
): void {
  if (!sessions.find(id)) throw new Refusal('not_found', `${field}: there is no session "${id}".`, field);
  if (sessions.rootOf(id).id === row.brainId)
    throw new Refusal('invalid', `${field}: a brain cannot watch itself or its subagents.`, field);
}

export function brainTools(context: Dependencies, records: Records, status: Status) {
  const { store, sessions } = context;

  function rowOf(brainId: string): Row {
    const row = records.ofBrain(brainId);
    if (!row) throw new Refusal('conflict', 'You are no longer the brain of an orchestrator.');
    return row;
  }

  const isCrew = (row: Row, id: string) => records.crewOf(row).some((one) => one.id === id);

  return {
    assign_hat: ({ chatId, hat, scope }, { sessionId }) => {
      const row = rowOf(sessionId);
      if (!isCrew(row, chatId))
        throw new Refusal(
          'invalid',
          'chatId: that is not one of your sessions. Use agent_create or agent_attach first.',
          'chatId',
        );
      const session = sessions.get(chatId);
      sessions.setHat(chatId, { name: hat, scope });
      records.log(row.id, { type: 'hat', sessionId: chatId, title: session.title, hat });
      return `${named(session)} is told of its hat from its next turn on.`;
    },
    watch_session: async ({ chatId }, { sessionId }) => {
      const row = rowOf(sessionId);
      assertWatchable(context, row, chatId, 'chatId');
      const target = sessions.get(chatId);
      const isNeighbour = target.onBoard && !target.archived && target.folderId === row.folderId;
      if (!isNeighbour && !isCrew(row, chatId) && !row.watched.includes(chatId)) {
        await sessions.confirm(sessionId, {
          title: `Let "${row.name}" watch "${target.title}"?`,
          detail:
            'That session is neither in its team nor on the board in its folder. The brain would be told its state and its last words.',
          yes: 'Watch',
          no: 'Refuse',
        });
      }
      store.transaction(() => records.update(row.id, { watched: [...new Set([...rowOf(sessionId).watched, chatId])] }));
      return `You are woken each time that ${named(target)} goes idle. It is ${target.state.replace('_', ' ')} now.`;
    },
    unwatch_session: ({ chatId }, { sessionId }) => {
      const { id, watched, pending } = rowOf(sessionId);
      if (!watched.includes(chatId)) throw new Refusal('invalid', 'chatId: you do not watch that session.', 'chatId');
      records.update(id, {
        watched: watched.filter((other) => other !== chatId),
        pending: pending.filter(({ trigger }) => trigger.type !== 'idle' || trigger.sessionId !== chatId),
      });
      return 'It no longer wakes you by going idle. Its messages still do.';
    },
    report_progress: ({ status: progress, summary }, { sessionId }) => {
      const row = rowOf(sessionId);
      if (row.status === 'done' || (row.status === 'paused' && progress !== 'done'))
        throw new Refusal('conflict', `This orchestrator is ${row.status}. Only the user can resume it.`);
      records.update(row.id, { summary, pauseReason: null });
      records.log(row.id, { type: 'report', status: progress, summary });
      if (progress === 'done') status.finish(row, summary);
      else if (progress === 'blocked') status.block(row, sessionId, summary);
      else status.unblock(row.id);
      return AFTER_REPORT[progress];
    },
  } satisfies Partial<Handlers>;
}
