import type { ApprovalOutcome, NoticeKind } from '../../contract/index.ts';
import { reportFault } from '../../store/index.ts';
import { type Dependencies, isWorking } from '../context.ts';
import { resumption } from './decide.ts';
import { GO_ON } from './prompt.ts';
import type { Records, Row } from './records.ts';

export type Status = ReturnType<typeof createStatus>;

/** The ways between active, blocked, paused and done. Call them inside a transaction. */
export function createStatus(context: Dependencies, records: Records) {
  const { store, sessions, clock } = context;
  const questions = sessions.standingApprovals('orchestrator', answered);
  /** Those whose brain is in the turn that reported done. */
  const finishing = new Set<string>();
  let stopping = Promise.resolve();

  function answered(id: string, outcome: ApprovalOutcome): void {
    if (records.find(id)?.status !== 'blocked') return;
    const text =
      outcome.type === 'allowed' ? outcome.answers?.flat().join('\n') : outcome.type === 'denied' && outcome.reason;
    if (!text && outcome.type === 'denied') {
      pause(records.row(id), 'You declined to answer its question.');
      return;
    }
    records.update(id, { status: 'active', restingSince: clock.now() });
    if (!text) return;
    records.log(id, { type: 'answer', text });
    records.trigger(id, { trigger: { type: 'answer' }, text: `The user's answer to your question:\n${text}` });
  }

  /** One that is idle is left alone, since a stopped session takes no more work from agents. */
  function stop(ids: string[]): void {
    store.afterCommit(() => {
      stopping = Promise.all([stopping, ...ids.map((id) => sessions.stop(id).catch(reportFault))]).then(() => {});
    });
  }

  const maySpend = (id: string) => isWorking(context, id) || context.team.runsTasks(id);

  /** Stops its sessions and, unless that is still to say its last words, its brain. */
  function halt(row: Row, brainToo = true): void {
    const working = records.crewOf(row).flatMap(({ id }) => (maySpend(id) ? id : []));
    records.update(row.id, { halted: [...new Set([...row.halted, ...working])] });
    stop([...(brainToo && row.brainId && maySpend(row.brainId) ? [row.brainId] : []), ...working]);
  }

  function tell({ id, name }: Row, kind: NoticeKind, what: string, body: string): void {
    store.emit('board', {
      type: 'notice.raised',
      notice: { kind, title: `${name} ${what}`, body, path: `/orchestrators/${id}` },
    });
  }

  function pause(row: Row, reason: string | null): void {
    if (row.status === 'paused' || row.status === 'done') return;
    records.update(row.id, { status: 'paused', pauseReason: reason, slot: null });
    records.log(row.id, { type: 'paused', reason });
    if (reason) tell(row, 'paused', 'is paused', reason);
    questions.withdraw(row.id);
    halt(row);
  }

  return {
    pause,
    /** A brain may have handed out more work after saying that it was done. A fire is known also after a restart. */
    brainRested(id: string, fromFire: boolean): void {
      const row = records.row(id);
      if ((finishing.delete(id) || fromFire) && row.status === 'done') halt(row);
    },
    /** Resolves once what was halted has stopped. Until then, resuming would take it for working. */
    settled: () => stopping,
    /** The caller sets its next slot. */
    resume(row: Row): void {
      if (row.status !== 'paused' && row.status !== 'done') return;
      records.update(row.id, {
        status: 'active',
        pauseReason: null,
        failures: 0,
        halted: [],
        restingSince: clock.now(),
      });
      records.log(row.id, { type: 'resumed' });
      records.trigger(row.id, resumption(row));
      const stopped = records.crewOf(row).filter(({ id }) => row.halted.includes(id) && !isWorking(context, id));
      for (const { id } of stopped) sessions.post(id, { type: 'hub' }, GO_ON, { paused: false });
    },
    block(row: Row, brainId: string, text: string): void {
      questions.withdraw(row.id);
      records.update(row.id, { status: 'blocked' });
      const options = [{ label: 'Go on', description: 'It is sorted out, or yours to decide.' }];
      questions.ask(brainId, row.id, { text, header: 'Blocked', options, multiple: false });
    },
    /** Takes back the question of one that is blocked, which makes it active. */
    unblock: (id: string): void => questions.withdraw(id),
    finish(row: Row, summary: string): void {
      tell(row, 'goal', 'has reached its goal', summary);
      records.update(row.id, { status: 'done', slot: null });
      questions.withdraw(row.id);
      finishing.add(row.id);
      halt(row, false);
    },
  };
}
