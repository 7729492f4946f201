import { Cron } from 'croner';
import * as z from 'zod';
import { MAX_COUNTED_SLOTS, Refusal, type Schedule } from '../../contract/index.ts';
import { minutesOf, notASchedule, parseSchedule, type TypedSchedule } from './parse.ts';

/** A schedule in use. An interval counts from `since`, in elapsed time, so a clock change does not touch it. */
export interface Timetable extends Schedule {
  since: number;
}

function cronOf({ type, value, tz }: Schedule): Cron {
  const [, days = '*', hour, minute] = /^(?:(.+)@)?(\d+):(\d+)$/.exec(value) ?? [];
  return new Cron(type === 'cron' ? value : `${Number(minute)} ${Number(hour)} * * ${days}`, { timezone: tz });
}

const HALF_DAY_MS = 43_200_000;

/** What the zone's clocks show at an instant, read as UTC. */
const wallClock = (time: number, timeZone: string) =>
  Date.parse(`${new Date(time).toLocaleString('sv-SE', { timeZone }).replace(' ', 'T')}Z`);

/** Croner minds a clock change only in a pattern with one time of day, so each time of this one is placed by itself. */
function* namedTimesAfter(table: Timetable, after: number): Generator<number, undefined> {
  const { tz } = table;
  const times = cronOf({ ...table, tz: 'UTC' });
  let last = after;
  for (let wall = times.nextRun(new Date(wallClock(after, tz))); wall; wall = times.nextRun(wall)) {
    const offset = wallClock(+wall, tz) - +wall;
    const daily = cronOf({ type: 'daily', value: `${wall.getUTCHours()}:${wall.getUTCMinutes()}`, tz });
    const slot = Number(daily.nextRun(new Date(+wall - offset - HALF_DAY_MS)));
    if (slot <= last) continue;
    last = slot;
    yield slot;
  }
}

/** A time of day that a clock change skips comes at the change, and one that it repeats comes the first time. */
function* slotsAfter(table: Timetable, after: number): Generator<number, undefined> {
  if (table.type === 'every') {
    const period = minutesOf(table.value) * 60_000;
    for (let n = Math.floor((after - table.since) / period) + 1; ; n++) yield table.since + n * period;
  }
  if (/^[^* ]+ [^* ]+ /.test(table.value)) return yield* namedTimesAfter(table, after);
  const cron = cronOf(table);
  for (let next = cron.nextRun(new Date(after)); next; next = cron.nextRun(next)) yield next.getTime();
}

export const nextSlot = (table: Timetable, after: number): number | null =>
  slotsAfter(table, after).next().value ?? null;

/** How many slots lie from the slot `first` up to `now`. */
export function countSlots(table: Timetable, first: number, now: number): number {
  let count = 1;
  for (const slot of slotsAfter(table, first)) {
    if (slot > now || count === MAX_COUNTED_SLOTS) break;
    count++;
  }
  return count;
}

/** `Date.parse` alone would read 31 February as a day in March. */
const startsWithDay = (text: string) => z.iso.date().safeParse(text.slice(0, 10)).success;

export function preview(table: Timetable, { from, count }: { from?: string; count: number }, now: number): string[] {
  const start = from === undefined ? now : startsWithDay(from) ? Date.parse(from) : Number.NaN;
  if (Number.isNaN(start))
    throw new Refusal('invalid', `from: "${from}" is not an instant. Try 2030-03-09T12:00:00Z.`, 'from');
  const slots: string[] = [];
  for (const slot of slotsAfter(table, start)) if (slots.push(new Date(slot).toISOString()) === count) break;
  return slots;
}

/** Gives `before` itself if the typed schedule has the same slots, so that an edit neither moves nor drops one. */
export function timetableOf(typed: TypedSchedule, now: number, before?: Timetable | null): Timetable {
  const table = { ...parseSchedule({ ...typed, tz: typed.tz ?? before?.tz }), since: now - (now % 1000) };
  if (before?.type === table.type && before.value === table.value && before.tz === table.tz) return before;
  try {
    if (nextSlot(table, now) !== null) return table;
  } catch {
    // Croner refuses a field that is out of range.
  }
  throw notASchedule(typed);
}
