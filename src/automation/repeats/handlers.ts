import { eq } from 'drizzle-orm';
import { type Handlers, oneLine, Refusal } from '../../contract/index.ts';
import { newId, reportFault } from '../../store/index.ts';
import { type Dependencies, dependentSettings } from '../context.ts';
import { loadCalendar, scheduleOf } from '../schedule/index.ts';
import { repeats as table } from '../tables.ts';
import type { Repeats } from './repeats.ts';

const TITLE_CHARS = 48;

export function repeatHandlers({ store, clock, folders, providers, sessions }: Dependencies, repeats: Repeats) {
  return {
    'schedule.preview': async ({ schedule, ...range }) => {
      const { timetableOf, preview } = await loadCalendar();
      const timetable = timetableOf(schedule, clock.now());
      return { schedule: scheduleOf(timetable), next: preview(timetable, range, clock.now()) };
    },
    'repeat.list': () => repeats.all().map((row) => repeats.view(row)),
    'repeat.get': ({ id }) => repeats.view(repeats.row(id)),
    'repeat.add': async ({ folder, provider, schedule: typed, title, ...plain }) => {
      const { timetableOf, nextSlot } = await loadCalendar();
      const now = clock.now();
      const schedule = timetableOf(typed, now);
      const values = {
        ...plain,
        id: newId('rt'),
        title: title ?? oneLine(plain.prompt, TITLE_CHARS),
        folderId: folders.get(folder).id,
        providerId: providers.get(provider).id,
        schedule,
        slot: plain.paused ? null : nextSlot(schedule, now),
        createdAt: now,
      };
      providers.assertEnforced(values);
      return store.transaction(() => {
        repeats.changed();
        return repeats.view(store.db.insert(table).values(values).returning().get());
      });
    },
    'repeat.update': async ({ id, folder, provider, schedule: typed, ...plain }) => {
      const { timetableOf, nextSlot } = await loadCalendar();
      const now = clock.now();
      const before = repeats.row(id);
      const schedule = typed ? timetableOf(typed, now, before.schedule) : before.schedule;
      const kept = schedule === before.schedule ? before.slot : null;
      const changes = {
        ...plain,
        folderId: folder && folders.get(folder).id,
        providerId: provider && providers.get(provider).id,
        schedule,
        slot: (plain.paused ?? before.paused) ? null : (kept ?? nextSlot(schedule, now)),
      };
      return store.transaction(() => {
        store.db
          .update(table)
          .set({ ...changes, ...dependentSettings(before, changes) })
          .where(eq(table.id, id))
          .run();
        providers.assertEnforced(repeats.row(id));
        repeats.changed();
        return repeats.view(repeats.row(id));
      });
    },
    'repeat.delete': ({ id }) => {
      // Without their task, they would go on with no limit.
      const unended = repeats.unended(id).flatMap((run) => [run, ...sessions.membersOf(run).map((one) => one.id)]);
      store.afterCommit(() => {
        for (const sessionId of new Set(unended)) sessions.stop(sessionId).catch(reportFault);
      });
      store.db
        .delete(table)
        .where(eq(table.id, repeats.row(id).id))
        .run();
      repeats.budgets.forget(id);
      repeats.changed();
      return null;
    },
    'repeat.run': ({ id }) => {
      const row = repeats.row(id);
      const obstacle = repeats.obstacle(row);
      if (obstacle) throw new Refusal('conflict', `"${row.title}" cannot run now. ${obstacle}`);
      return repeats.startRun(row, null, 0);
    },
    'repeat.next': async ({ id, ...range }) =>
      (await loadCalendar()).preview(repeats.row(id).schedule, range, clock.now()),
    'repeat.history': ({ id, limit }) => repeats.history(repeats.row(id).id, limit),
  } satisfies Partial<Handlers>;
}
