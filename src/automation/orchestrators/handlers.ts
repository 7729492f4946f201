import { eq } from 'drizzle-orm';
import { type Handlers, Refusal } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import { type Dependencies, dependentSettings } from '../context.ts';
import { loadCalendar } from '../schedule/index.ts';
import { orchestrators } from '../tables.ts';
import type { Fires } from './fires.ts';
import type { Records, Row } from './records.ts';
import type { Status } from './status.ts';
import { assertWatchable } from './tools.ts';

export function orchestratorHandlers(context: Dependencies, records: Records, status: Status, fires: Fires) {
  const { store, clock, folders, providers, sessions, updateSession } = context;
  const view = (ref: string) => records.view(records.row(ref));

  function assertFree(name: string, id?: string): void {
    const other = records.find(name);
    if (other && other.id !== id)
      throw new Refusal('conflict', `name: there is already an orchestrator "${name}".`, 'name');
  }

  function watchList(row: Pick<Row, 'brainId'>, ids: string[] | undefined): string[] | undefined {
    for (const id of ids ?? []) assertWatchable(context, row, id, 'watched');
    return ids && [...new Set(ids)];
  }

  /** The brain follows every setting, and the sessions that it made follow the approval setting. */
  function passDown(before: Row, row: Row): void {
    const { id, brainId, name: title, model, effort, mode, approval, stepBudget } = row;
    if (brainId) updateSession({ id: brainId, title, model, effort, mode, approval, stepBudget });
    if (approval === before.approval) return;
    for (const session of records.crewOf(row))
      if (records.ownerOf(session.id) === id) updateSession({ id: session.id, approval });
  }

  return {
    'orchestrator.list': () => records.all().map((row) => records.view(row)),
    'orchestrator.get': ({ id }) => view(id),
    'orchestrator.create': async ({ folder, provider, paused, schedule: typed, watched, ...plain }) => {
      const { timetableOf, nextSlot } = await loadCalendar();
      const now = clock.now();
      const id = newId('o');
      const schedule = typed && timetableOf(typed, now);
      return store.transaction(() => {
        assertFree(plain.name);
        store.db
          .insert(orchestrators)
          .values({
            ...plain,
            id,
            folderId: folders.get(folder).id,
            providerId: providers.get(provider).id,
            watchdogMinutes: plain.watchdogMinutes === 0 ? null : plain.watchdogMinutes,
            watched: watchList({ brainId: null }, watched),
            status: paused ? 'paused' : 'active',
            schedule,
            slot: schedule && !paused ? nextSlot(schedule, now) : null,
            pending: paused || schedule ? [] : [{ trigger: { type: 'start' } }],
            restingSince: now,
            createdAt: now,
          })
          .run();
        providers.assertEnforced(records.row(id));
        records.touch(id);
        return view(id);
      });
    },
    'orchestrator.update': async ({ id: ref, paused, schedule: typed, watched, ...plain }) => {
      const { timetableOf, nextSlot } = await loadCalendar();
      await status.settled();
      const now = clock.now();
      return store.transaction(() => {
        const before = records.row(ref);
        const { id } = before;
        if (plain.name) assertFree(plain.name, id);
        const schedule = typed === undefined ? before.schedule : typed && timetableOf(typed, now, before.schedule);
        records.update(id, {
          ...plain,
          ...dependentSettings(before, plain),
          watchdogMinutes: plain.watchdogMinutes === 0 ? null : plain.watchdogMinutes,
          watched: watchList(before, watched),
          schedule,
        });
        providers.assertEnforced(records.row(id));
        if (Object.keys(plain).length > 0) passDown(before, records.row(id));
        if (paused) status.pause(records.row(id), null);
        if (paused === false) status.resume(records.row(id));
        const isOn = ['active', 'blocked'].includes(records.row(id).status);
        const kept = schedule === before.schedule ? before.slot : null;
        records.update(id, { slot: schedule && isOn ? (kept ?? nextSlot(schedule, now)) : null });
        return view(id);
      });
    },
    'orchestrator.delete': async ({ id: ref }) => {
      const row = records.row(ref);
      status.pause(row, null);
      // Without its orchestrator a brain would be woken with no cap.
      if (row.brainId) await sessions.archive(row.brainId);
      store.transaction(() => {
        for (const { id, hat } of records.crewOf(row)) if (hat) sessions.setHat(id, null);
        store.db.delete(orchestrators).where(eq(orchestrators.id, row.id)).run();
        records.budgets.forget(row.id);
        records.touch(row.id);
      });
      return null;
    },
    'orchestrator.run': ({ id: ref }) => {
      const { id, name, status: now } = records.row(ref);
      const obstacle =
        now === 'paused' || now === 'done' ? `It is ${now}: resume it first.` : records.budgets.holdOf(id)?.text;
      if (obstacle) throw new Refusal('conflict', `"${name}" cannot run now. ${obstacle}`);
      status.unblock(id);
      records.trigger(id, { trigger: { type: 'manual' } });
      return view(id);
    },
    'orchestrator.dryRun': async ({ id }) => {
      const calendar = await loadCalendar();
      return fires.dryRun(records.row(id), calendar);
    },
    'orchestrator.timeline': ({ id, limit }) => records.timeline(records.row(id).id, limit),
  } satisfies Partial<Handlers>;
}
