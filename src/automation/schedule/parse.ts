import { Refusal, type Schedule } from '../../contract/index.ts';

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const UNITS: [RegExp, number][] = [
  [/^(m|mins?|minutes?)?$/, 1],
  [/^(h|hrs?|hours?)$/, 60],
  [/^(d|days?)$/, 1440],
  [/^(w|weeks?)$/, 10_080],
];
const MAX_MINUTES = 366 * 1440;
const SPAN = /(\d+(?:\.\d+)?)?\s*([a-z]*)\s*/g;
const EXAMPLES = {
  every: 'an interval of whole minutes, from a minute to a year. Try 15m, 90 min or 2h',
  daily: 'a time of day. Try 09:00, 9am or 5:30 pm',
  weekly: 'a day and a time. Try mon@09:00, Monday 9am or mon-fri 17:30',
  cron: 'a cron expression of five fields that ever comes due. Try "0 9 * * 1-5"',
};

export const notASchedule = ({ type, value }: Pick<Schedule, 'type' | 'value'>): Refusal =>
  new Refusal('invalid', `schedule: "${value}" is not ${EXAMPLES[type]}.`, 'schedule');

/** NaN if it is no interval. */
export function minutesOf(text: string): number {
  const spans = [...text.matchAll(SPAN)].filter(([whole]) => whole);
  if (spans.map(([whole]) => whole).join('') !== text) return Number.NaN;
  return spans.reduce((sum, [, count, unit = ''], index) => {
    // A bare unit stands alone ("hour"), and a bare number comes last ("1h30").
    const misplaced = (!count && spans.length > 1) || (!unit && index < spans.length - 1);
    const size = UNITS.find(([names]) => names.test(unit))?.[1];
    return misplaced || !size ? Number.NaN : sum + Number(count ?? 1) * size;
  }, 0);
}

function interval(text: string): string | undefined {
  const minutes = +minutesOf(text.replace(/^every\s+/, '')).toFixed(6);
  if (!Number.isInteger(minutes) || minutes < 1 || minutes > MAX_MINUTES) return undefined;
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

function timeOfDay(text: string): string | undefined {
  const plain = text
    .replace(/^at\s+/, '')
    .replace(/^noon$/, '12pm')
    .replace(/^midnight$/, '12am');
  const [, hours, minutes = '00', half] =
    /^(\d{1,2})(?:[:.h]?([0-5]\d))?(?::00)?\s*(?:([ap])\.?m?\.?)?$/.exec(plain) ?? [];
  const hour = Number(hours);
  if (!(half ? hour >= 1 && hour <= 12 : hour <= 23)) return undefined;
  return `${String(half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour).padStart(2, '0')}:${minutes}`;
}

const dayOf = (word: string) => (word.length < 2 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(word)));

/** A day alone means 09:00. */
function daysAndTime(text: string): string | undefined {
  const timeLast = text.replace(/^(\d\S*(?:\s[ap]\.?m\.?)?|noon|midnight)\s+(?:on\s+)?(\D+)$/, '$2@$1');
  const [, names = '', rest = '9:00'] =
    /^(?:every\s+)?(.+?)(?:(?:\s*@\s*|\s+at\s+|\s+(?=\d|noon|midnight))(.+))?$/.exec(timeLast) ?? [];
  const ranges = names
    .replace(/weekdays?/, 'mon-fri')
    .replace(/weekends?/, 'sat-sun')
    .replace(/\s*[-–]\s*|\s+to\s+/g, '-')
    .split(/(?:[\s,]|\band\b)+/)
    .filter(Boolean)
    .map((range) => range.split('-').map(dayOf));
  const time = timeOfDay(rest);
  if (!time || ranges.length === 0 || ranges.some((ends) => ends.length > 2 || ends.includes(-1))) return undefined;
  const isChosen = (_: string, day: number) =>
    ranges.some(([first = 0, last = first]) => (day - first + 7) % 7 <= (last - first + 7) % 7);
  const days = DAYS.filter(isChosen).map((day) => day.slice(0, 3));
  return `${days.join(',')}@${time}`;
}

/** A sixth field would be seconds, and Croner takes a text with a colon for a date. */
function cron(text: string): string | undefined {
  const fields = text.split(/\s+/);
  return (fields.length === 5 && !text.includes(':')) || /^@[a-z]+$/.test(text) ? fields.join(' ') : undefined;
}

const READERS = { every: interval, daily: timeOfDay, weekly: daysAndTime, cron };

function zoneOf(timeZone: string | undefined): string {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
    // Intl answers with a zone's old name, such as Asia/Calcutta.
    return timeZone && timeZone.toLowerCase() !== known.toLowerCase() ? timeZone : known;
  } catch {
    throw new Refusal('invalid', `tz: "${timeZone}" is not a time zone. Try Europe/Berlin or UTC.`, 'tz');
  }
}

export type TypedSchedule = Omit<Schedule, 'tz'> & { tz?: string };

export function parseSchedule(typed: TypedSchedule): Schedule {
  const value = READERS[typed.type](typed.value.trim().toLowerCase());
  if (!value) throw notASchedule(typed);
  return { type: typed.type, value, tz: zoneOf(typed.tz) };
}
