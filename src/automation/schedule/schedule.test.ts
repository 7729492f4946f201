import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countSlots, nextSlot, preview, timetableOf } from './calendar.ts';

const NOW = Date.parse('2030-01-01T00:00Z');
const table = (type, value, tz = 'America/New_York') => timetableOf({ type, value, tz }, NOW);

test.each([
  ['every', '90 min', '90m'],
  ['every', '1h30', '90m'],
  ['every', '1.5 hours', '90m'],
  ['every', 'every hour', '1h'],
  ['every', '15', '15m'],
  ['every', '2 Days', '2d'],
  ['daily', '9:00', '09:00'],
  ['daily', '9am', '09:00'],
  ['daily', '12 AM', '00:00'],
  ['daily', '12:30pm', '12:30'],
  ['daily', '5.30 p.m.', '17:30'],
  ['daily', 'noon', '12:00'],
  ['weekly', 'mon@09:00', 'mon@09:00'],
  ['weekly', 'Monday', 'mon@09:00'],
  ['weekly', '5 pm on Friday', 'fri@17:00'],
  ['weekly', 'Monday 9am', 'mon@09:00'],
  ['weekly', 'Thurs and Tuesdays at 5 pm', 'tue,thu@17:00'],
  ['weekly', 'weekdays 8:15', 'mon,tue,wed,thu,fri@08:15'],
  ['weekly', 'sat-mon@7', 'mon,sat,sun@07:00'],
  ['cron', ' 0  9 * * MON-fri', '0 9 * * mon-fri'],
])('%s "%s" is %s', (type, typed, value) => {
  expect(table(type, typed).value).toBe(value);
  expect(table(type, value).value).toBe(value);
});

test.each([
  ...['0m', '-5m', '30s', '1.5m', 'soon', '', '2 years', '1 2', '5 months'].map((value) => ['every', value]),
  ...['25:00', '24:00', '9:60', '13pm', '0am', '', '9:5'].map((value) => ['daily', value]),
  ...['Funday 9am', 'mon@', 't@9', 'mon@25:00', '9am'].map((value) => ['weekly', value]),
  ...['61 * * * *', '0 0 31 2 *', '* * * * * *', '* * *', '@reboot', 'jan 1 2031 9:00 am'].map((value) => [
    'cron',
    value,
  ]),
])('%s "%s" is refused with an example', (type, value) => {
  expect(() => table(type, value)).toThrow(/^schedule: .* Try /);
});

test('an unknown zone and a day that does not exist are refused', () => {
  expect(() => preview(table('daily', '9:00'), { from: '2030-02-31', count: 1 }, NOW)).toThrow('not an instant');
  expect(() => table('daily', '9:00', 'Mars/Olympus')).toThrow('Try Europe/Berlin');
});

test('a time that a clock change skips, and one that it repeats, each come once', () => {
  expect(preview(table('daily', '02:30'), { from: '2030-03-09T12:00Z', count: 2 }, NOW)).toEqual([
    '2030-03-10T07:00:00.000Z',
    '2030-03-11T06:30:00.000Z',
  ]);
  expect(preview(table('daily', '01:30'), { from: '2030-11-02T12:00Z', count: 2 }, NOW)).toEqual([
    '2030-11-03T05:30:00.000Z',
    '2030-11-04T06:30:00.000Z',
  ]);
});

test.each([
  ['cron', '30 2,14 * * *', '03-10T05:00', ['03-10T07:00', '03-10T18:30', '03-11T06:30']],
  ['cron', '0,30 2 * * *', '03-10T05:00', ['03-10T07:00', '03-11T06:00', '03-11T06:30']],
  ['cron', '30 1,13 * * *', '11-03T05:00', ['11-03T05:30', '11-03T18:30', '11-04T06:30']],
  ['cron', '30 1,13 * * *', '11-03T06:10', ['11-03T18:30']],
  ['cron', '0 * * * *', '11-03T04:30', ['11-03T05:00', '11-03T06:00', '11-03T07:00']],
  ['weekly', 'sat,sun 2:30', '03-10T05:00', ['03-10T07:00', '03-16T06:30']],
  ['weekly', 'sat,sun 1:30', '11-03T05:00', ['11-03T05:30', '11-09T06:30']],
])('%s "%s" from %s has each of its times once', (type, value, from, slots) => {
  expect(preview(table(type, value), { from: `2030-${from}Z`, count: slots.length }, NOW)).toEqual(
    slots.map((slot) => `2030-${slot}:00.000Z`),
  );
});

test('around a clock change each day has one slot, from whatever instant it is asked for', () => {
  const changes = [
    ['America/New_York', '2030-03-10'],
    ['America/New_York', '2030-11-03'],
    ['Europe/Berlin', '2030-03-31'],
    ['Europe/Berlin', '2030-10-27'],
    ['Australia/Lord_Howe', '2030-04-07'],
    ['Australia/Lord_Howe', '2030-10-06'],
    ['America/Santiago', '2030-09-08'],
  ];
  const cases = [fc.constantFrom(...changes), fc.nat(3), fc.constantFrom('00', '15', '30'), fc.nat(3 * 144)] as const;
  fc.assert(
    fc.property(...cases, ([timeZone, day], hour, minute, tenMinutes) => {
      const daily = table('daily', `${hour}:${minute}`, timeZone);
      const start = Date.parse(day) - 2 * 86_400_000;
      const slots = preview(daily, { count: 5 }, start).map(Date.parse);
      const days = slots.map((slot) => Date.parse(new Date(slot).toLocaleDateString('sv-SE', { timeZone })));
      expect(days.map((one) => (one - days[0]) / 86_400_000)).toEqual([0, 1, 2, 3, 4]);
      const asked = start + tenMinutes * 600_000;
      expect(nextSlot(daily, asked)).toBe(slots.find((slot) => slot > asked));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('however late each look is, every slot is counted once', () => {
  const schedules = fc.constantFrom(table('every', '50m'), table('cron', '*/30 * * * *'), table('daily', '1:30'));
  fc.assert(
    fc.property(schedules, fc.array(fc.nat(600), { maxLength: 8 }), (schedule, waits) => {
      const start = Date.parse('2030-11-02T22:00Z');
      let [now, slot, counted] = [start, nextSlot(schedule, start), 0];
      for (const wait of waits) {
        now += wait * 60_000;
        if (slot > now) continue;
        counted += countSlots(schedule, slot, now);
        slot = nextSlot(schedule, now);
      }
      expect(preview(schedule, { count: counted + 1 }, start).at(-1)).toBe(new Date(slot).toISOString());
    }),
    { seed: 1, numRuns: 40 },
  );
});
