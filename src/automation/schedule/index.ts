import type { Schedule } from '../../contract/index.ts';

export type { Timetable } from './calendar.ts';

export type Calendar = typeof import('./calendar.ts');

/** Croner and the time zone data are loaded only by a hub that has a use for them. */
export const loadCalendar = (): Promise<Calendar> => import('./calendar.ts');

export const scheduleOf = ({ type, value, tz }: Schedule): Schedule => ({ type, value, tz });
