import type { DryRun, Failure, TurnEnd } from '../../contract/index.ts';
import { type Dependencies, setupOf } from '../context.ts';
import type { Calendar } from '../schedule/index.ts';
import type { Pending } from '../tables.ts';
import { decide, HOUR_MS, merge, resumption, watchdogAt } from './decide.ts';
import { promptOf } from './prompt.ts';
import type { Records, Row } from './records.ts';
import type { Status } from './status.ts';

const MAX_FAILURES = 3;

export type Fires = ReturnType<typeof createFires>;

const triggersOf = (carried: Pending[]) => carried.map(({ trigger }) => trigger);

/** A fire: from the triggers that it merges to the end of the brain's turn. */
export function createFires(context: Dependencies, records: Records, status: Status) {
  const { store, clock, sessions, team } = context;

  /** All that a fire at that time would stand for. */
  function dueAt(row: Row, time: number, { countSlots }: Calendar): Pending[] {
    const { pending, slot, schedule } = row;
    const due = [...pending];
    if (schedule && slot !== null && slot <= time)
      due.push({ trigger: { type: 'schedule', slot, slots: countSlots(schedule, slot, time) } });
    if ((watchdogAt(row) ?? Number.POSITIVE_INFINITY) <= time) due.push({ trigger: { type: 'watchdog' } });
    return due;
  }

  function promptFor(row: Row, carried: Pending[]): string {
    const crew = records.crewOf(row);
    const others = row.watched.flatMap((id) => (crew.some((one) => one.id === id) ? [] : (sessions.find(id) ?? [])));
    return promptOf(row, carried, crew, others);
  }

  /** One that the user has archived or deleted is replaced. */
  function brainOf(row: Row): string {
    if (row.brainId && !sessions.get(row.brainId).archived) return row.brainId;
    const id = sessions.create({ ...setupOf(row), kind: 'brain', title: row.name });
    records.own(row.id, id);
    return id;
  }

  function fire(row: Row, calendar: Calendar): void {
    const { id, schedule, slot } = row;
    const now = clock.now();
    const carried = dueAt(row, now, calendar);
    const brainId = brainOf(row);
    // The caps bound what a brain sends from fire to fire, so the loop guard counts within one.
    team.resetLoopGuard(brainId);
    const messageId = sessions.post(brainId, { type: 'hub', about: id }, promptFor(row, carried), {
      paused: false,
      owed: true,
    });
    const entryId = records.log(id, { type: 'fire', triggers: triggersOf(carried), status: 'running', failure: null });
    records.update(id, {
      brainId,
      pending: [],
      slot: schedule && slot !== null && slot <= now ? calendar.nextSlot(schedule, now) : slot,
      fire: { entryId, messageId, turnId: null, carried },
      firedAt: [...row.firedAt.filter((time) => time > now - HOUR_MS && time <= now), now],
      restingSince: now,
    });
  }

  return {
    /** Fires if it is due and may, and gives the time at which to look again. */
    check(row: Row, calendar: Calendar): number | null {
      const decision = decide(records.factsOf(row), clock.now());
      if (decision.fire) {
        store.transaction(() => {
          // Its message may be left in a mailbox that an earlier turn's failure has paused.
          if (row.fire && !row.fire.turnId) sessions.withdraw(row.fire.messageId);
          fire(records.row(row.id), calendar);
        });
        return null;
      }
      if (!decision.waiting) return decision.at;
      records.tell(row.id);
      return decision.at ?? records.budgets.holdOf(row.id)?.until ?? null;
    },

    /** What a fire that did not finish was to tell the brain goes with the next one. */
    end(row: Row, end: TurnEnd, failure: Failure | null): void {
      if (!row.fire) return;
      const { entryId, carried } = row.fire;
      const restarted = failure?.cause === 'hub' && end === 'interrupted';
      const failures = end === 'completed' ? 0 : row.failures + Number(!!failure && !restarted);
      const untold = end === 'completed' ? [] : carried.filter(({ text }) => text);
      const pending = [...untold.map((one) => ({ ...one, leftOver: true })), ...row.pending];
      records.rewrite(entryId, {
        type: 'fire',
        triggers: triggersOf(carried),
        status: end,
        failure: failure?.message ?? null,
      });
      records.update(row.id, { fire: null, failures, pending });
      if (restarted && row.status === 'active') records.trigger(row.id, { trigger: { type: 'resumed' } });
      if (failure && failures >= MAX_FAILURES)
        status.pause(records.row(row.id), `${MAX_FAILURES} fires failed in a row: ${failure.message}`);
    },

    dryRun(row: Row, calendar: Calendar): DryRun {
      const now = clock.now();
      const { at, waiting } = decide(records.factsOf(row), now);
      const resting = row.status === 'paused' || row.status === 'done';
      const carried = resting ? merge(row.pending, resumption(row)) : dueAt(row, at ?? now, calendar);
      if (carried.every(({ leftOver }) => leftOver)) carried.push({ trigger: { type: 'manual' } });
      const state = {
        active: waiting,
        blocked: 'It waits for your answer.',
        paused: 'It is paused.',
        done: 'Its goal is done.',
      };
      return { triggers: triggersOf(carried), at, waiting: state[row.status], prompt: promptFor(row, carried) };
    },
  };
}
