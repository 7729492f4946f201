import { type Command, Option } from 'commander';
import { type AgentSetup, scheduleTypes } from '../contract/index.ts';
import { formatTime } from './output.ts';

export type ScheduleFlags = Partial<Record<(typeof scheduleTypes)[number] | 'tz', string>>;

const HELP = {
  every: ['interval', 'such as 15m, "90 min" or 2h'],
  daily: ['time', 'such as 09:00 or 9am'],
  weekly: ['days@time', 'such as mon@09:00 or "mon-fri 5pm"'],
  cron: ['expression', 'five fields, such as "0 9 * * 1-5"'],
};

export function withScheduleFlags(command: Command): Command {
  for (const type of scheduleTypes) {
    const [value, help] = HELP[type];
    command.addOption(
      new Option(`--${type} <${value}>`, help).conflicts(scheduleTypes.filter((other) => other !== type)),
    );
  }
  return command.option('--tz <zone>', "such as Europe/Berlin; a new schedule has the hub's");
}

/** `--tz` alone moves the `current` schedule to that zone. */
export function scheduleOf(
  flags: ScheduleFlags,
  current?: { type: (typeof scheduleTypes)[number]; value: string } | null,
) {
  const type = scheduleTypes.find((one) => flags[one] !== undefined);
  if (type) return { type, value: flags[type] ?? '', tz: flags.tz };
  return flags.tz !== undefined && current ? { ...current, tz: flags.tz } : undefined;
}

export const NO_SCHEDULE = 'error: give one of --every, --daily, --weekly and --cron';

export const localTime = (time: number | null): string => (time === null ? '' : formatTime(time));

export const describeSetup = ({ providerId, model, mode, approval }: AgentSetup): string =>
  `${[providerId, model].filter(Boolean).join('/')}, ${mode}, ${approval}`;
