import type { Command } from 'commander';
import { describeRun, describeSchedule, formatSpend, type Repeat, type RepeatRun } from '../../contract/index.ts';
import { onHub, type Result, textArgument, wholeNumber } from '../action.ts';
import { type AgentFlags, inFolder, settingsOf, withAgentFlags, withSessionFlags } from '../agent-flags.ts';
import { fields, table } from '../output.ts';
import {
  describeSetup,
  localTime,
  NO_SCHEDULE,
  type ScheduleFlags,
  scheduleOf,
  withScheduleFlags,
} from '../schedule-flags.ts';

type Flags = AgentFlags & ScheduleFlags & { prompt?: string; paused?: boolean };

const PROMPT = 'what each run is told, or - to read it from standard input';

const nextOf = ({ paused, waiting, nextAt }: Repeat) =>
  paused ? 'paused' : waiting ? `due: ${waiting}` : localTime(nextAt);

function details(task: Repeat): Result {
  const { id, title, prompt, lastRun } = task;
  const last = lastRun && `${localTime(lastRun.startedAt)}, ${lastRun.status}`;
  const schedule = describeSchedule(task.schedule);
  return [task, fields({ id, title, schedule, next: nextOf(task), last, agent: describeSetup(task), prompt })];
}

const runRow = (run: RepeatRun) => ({
  started: localTime(run.startedAt),
  why: describeRun(run),
  status: run.status,
  cost: formatSpend(run.spend),
  session: run.sessionId ?? '',
  summary: run.summary,
});

export function addRepeatCommands(program: Command): void {
  const repeat = program.command('repeat').description('run a saved prompt on a schedule');
  const about = (name: string, description: string) => repeat.command(name).description(description).argument('<id>');

  const add = repeat.command('add').description('add a repeating task').requiredOption('--prompt <text>', PROMPT);
  withAgentFlags(withScheduleFlags(add))
    .option('--paused', 'add it paused')
    .hook('preAction', () => void (scheduleOf(add.opts()) ?? add.error(NO_SCHEDULE)))
    .action(
      onHub(async (call, flags: Flags) => {
        const { provider, paused } = flags;
        const prompt = await textArgument(flags.prompt ?? '');
        const schedule = scheduleOf(flags) ?? add.error(NO_SCHEDULE);
        const task = await inFolder(call, flags.folder, (folder) =>
          call('repeat.add', { ...settingsOf(flags), prompt, schedule, folder, provider, paused }),
        );
        return [task, task.id];
      }),
    );

  repeat
    .command('list')
    .description('list the tasks')
    .action(
      onHub(async (call) => {
        const tasks = await call('repeat.list', {});
        const rows = tasks.map((task) => ({
          id: task.id,
          title: task.title,
          schedule: describeSchedule(task.schedule),
          next: nextOf(task),
          last: task.lastRun?.status ?? '',
        }));
        return [tasks, table(rows, 'No repeating task yet. Add one with `crewdeck repeat add`.')];
      }),
    );

  about('show', 'show a task').action(onHub(async (call, _, id: string) => details(await call('repeat.get', { id }))));

  about('next', "list a task's next slots")
    .option('--from <instant>', 'an ISO instant; by default now')
    .option('--count <count>', 'how many; 5 by default', wholeNumber)
    .action(
      onHub(async (call, { from, count }: { from?: string; count?: number }, id: string) => {
        const slots = await call('repeat.next', { id, from, count });
        return [slots, slots.join('\n')];
      }),
    );

  about('history', "list a task's runs, newest first")
    .option('--limit <count>', 'how many; 50 by default', wholeNumber)
    .action(
      onHub(async (call, { limit }: { limit?: number }, id: string) => {
        const runs = await call('repeat.history', { id, limit });
        return [runs, table(runs.map(runRow), 'It has not run yet.')];
      }),
    );

  withSessionFlags(withScheduleFlags(about('set', 'change a task')))
    .option('--prompt <text>', PROMPT)
    .option('--folder <folder>', "a folder's name, or a path")
    .option('--provider <provider>', 'see `crewdeck provider list`')
    .action(
      onHub(async (call, flags: Partial<Flags>, id: string) => {
        const schedule = scheduleOf(flags, (await call('repeat.get', { id })).schedule);
        const prompt = flags.prompt && (await textArgument(flags.prompt));
        const update = (folder?: string) =>
          call('repeat.update', { ...settingsOf(flags), id, prompt, schedule, folder, provider: flags.provider });
        return details(await (flags.folder ? inFolder(call, flags.folder, update) : update()));
      }),
    );

  for (const [name, paused, description] of [
    ['pause', true, 'skip its slots; a run that has started goes on'],
    ['resume', false, 'go on from its next slot'],
  ] as const) {
    about(name, description).action(
      onHub(async (call, _, id: string) => details(await call('repeat.update', { id, paused }))),
    );
  }

  about('run', "start a run now, and print its session's id").action(
    onHub(async (call, _, id: string) => {
      const run = await call('repeat.run', { id });
      return [run, run.sessionId ?? ''];
    }),
  );

  about('delete', 'stop and delete a task; the sessions of its runs stay').action(
    onHub(async (call, _, id: string) => [await call('repeat.delete', { id }), '']),
  );
}
