import type { Command } from 'commander';
import {
  type Call,
  orchestratorDefaults as defaults,
  describeEntry,
  describeSchedule,
  describeTrigger,
  formatLimit,
  formatSpend,
  type Orchestrator,
} from '../../contract/index.ts';
import { onHub, type Result, repeated, textArgument, wholeNumber } from '../action.ts';
import { type AgentFlags, inFolder, settingsOf, withAgentFlags, withSessionFlags } from '../agent-flags.ts';
import { fields, indent, table } from '../output.ts';
import {
  describeSetup,
  localTime,
  NO_SCHEDULE,
  type ScheduleFlags,
  scheduleOf,
  withScheduleFlags,
} from '../schedule-flags.ts';

interface Flags extends AgentFlags, ScheduleFlags {
  name?: string;
  goal?: string;
  paused?: boolean;
  schedule?: boolean;
  watchdog?: number;
  watch?: string[];
  unwatch?: string[];
  gap?: number;
  firesPerHour?: number;
  maxSessions?: number;
}

const GOAL = 'what it works towards, or - to read it from standard input';

const withTriggerFlags = (command: Command) =>
  withScheduleFlags(command)
    .option(
      '--watchdog <minutes>',
      `wake it after this long at rest; 0 for never, ${defaults.watchdogMinutes} at first`,
      wholeNumber,
    )
    .option('--watch <session>', 'wake it when this session goes idle; may be repeated', repeated)
    .option('--gap <seconds>', `the least time between fires; ${defaults.gapSeconds} at first`, wholeNumber)
    .option('--fires-per-hour <count>', `${defaults.firesPerHour} at first`, wholeNumber)
    .option('--max-sessions <count>', `${defaults.maxSessions} at first`, wholeNumber);

async function changesOf(flags: Flags) {
  const { title, ...agent } = settingsOf(flags);
  const { watchdog: watchdogMinutes, gap: gapSeconds, firesPerHour, maxSessions } = flags;
  const goal = flags.goal && (await textArgument(flags.goal));
  return { ...agent, name: flags.name ?? title, goal, watchdogMinutes, gapSeconds, firesPerHour, maxSessions };
}

const nextOf = ({ nextAt, waiting }: Orchestrator) => [localTime(nextAt), waiting].filter(Boolean).join(' ');

async function details(call: Call, orchestrator: Orchestrator): Promise<Result> {
  const { id, name, goal, status, pauseReason, summary, schedule, watchdogMinutes, watched, brainId } = orchestrator;
  const { gapSeconds, firesPerHour, maxSessions } = orchestrator;
  const { total, limit } = await call('budget.get', { scope: 'orchestrator', id });
  const crew = await Promise.all(orchestrator.sessionIds.map((one) => call('session.get', { id: one })));
  const facts = fields({
    id,
    name,
    status: pauseReason ? `${status}: ${pauseReason}` : status,
    report: summary,
    next: nextOf(orchestrator),
    schedule: schedule && describeSchedule(schedule),
    watchdog: watchdogMinutes ? `${watchdogMinutes} min` : 'off',
    watches: watched.join(' '),
    caps: `${gapSeconds} s between fires, ${firesPerHour} fires an hour, ${maxSessions} sessions`,
    cost: formatSpend(total),
    limit: formatLimit(limit),
    agent: describeSetup(orchestrator),
    brain: brainId,
    goal,
  });
  const rows = crew.map((one) => ({ session: one.id, title: one.title, hat: one.hat?.name ?? '', state: one.state }));
  return [
    { ...orchestrator, paused: status === 'paused', costUsd: total.costUsd },
    `${facts}\n\n${table(rows, '')}`.trimEnd(),
  ];
}

export function addOrchestratorCommands(program: Command): void {
  const orchestrator = program.command('orchestrator').description('keep agents working towards a standing goal');
  const about = (name: string, description: string) =>
    orchestrator.command(name).description(description).argument('<orchestrator>', 'its id or name');

  const add = orchestrator
    .command('add')
    .alias('new')
    .description('add an orchestrator; without a schedule it fires at once')
    .requiredOption('--name <name>')
    .requiredOption('--goal <text>', GOAL)
    .option('--paused', 'add it paused, as for a dry run');
  withAgentFlags(withTriggerFlags(add)).action(
    onHub(async (call, flags: Flags) => {
      const { name = '', goal = '', ...settings } = await changesOf(flags);
      const { provider, paused, watch: watched } = flags;
      const schedule = scheduleOf(flags);
      if (flags.tz && !schedule) add.error(NO_SCHEDULE);
      const made = await inFolder(call, flags.folder, (folder) =>
        call('orchestrator.create', { ...settings, name, goal, folder, provider, paused, watched, schedule }),
      );
      return [made, made.id];
    }),
  );

  orchestrator
    .command('list')
    .description('list the orchestrators')
    .action(
      onHub(async (call) => {
        const all = await call('orchestrator.list', {});
        const rows = all.map((one) => ({
          id: one.id,
          name: one.name,
          status: one.status,
          next: nextOf(one),
          report: one.summary ?? '',
        }));
        return [all, table(rows, 'No orchestrator yet. Add one with `crewdeck orchestrator add`.')];
      }),
    );

  about('show', 'show its status, triggers, cost and sessions').action(
    onHub(async (call, _, id: string) => details(call, await call('orchestrator.get', { id }))),
  );

  about('timeline', 'list its fires and reports, oldest first')
    .option('--limit <count>', 'how many of the latest; 50 by default', wholeNumber)
    .action(
      onHub(async (call, { limit }: { limit?: number }, id: string) => {
        const entries = (await call('orchestrator.timeline', { id, limit })).reverse();
        const lines = entries.map((entry) => {
          const [heading, text] = describeEntry(entry);
          return `${localTime(entry.at)}  ${heading}${text && `\n${indent(text)}`}`;
        });
        return [entries, lines.join('\n') || 'It has not fired yet.'];
      }),
    );

  const set = withSessionFlags(withTriggerFlags(about('set', 'change an orchestrator')))
    .option('--name <name>')
    .option('--goal <text>', GOAL)
    .option('--no-schedule', 'take its schedule away')
    .option('--unwatch <session>', 'may be repeated', repeated);
  set.action(
    onHub(async (call, flags: Flags, id: string) => {
      const before = await call('orchestrator.get', { id });
      const { watch = [], unwatch = [] } = flags;
      const watched = [...before.watched, ...watch].filter((one) => !unwatch.includes(one));
      const schedule = flags.schedule ? scheduleOf(flags, before.schedule) : null;
      if (flags.tz && !schedule) set.error(NO_SCHEDULE);
      return details(call, await call('orchestrator.update', { ...(await changesOf(flags)), id, watched, schedule }));
    }),
  );

  for (const [name, paused, description] of [
    ['pause', true, 'stop its sessions, and fire nothing'],
    ['resume', false, 'go on after a pause, or reopen a goal that is done'],
  ] as const) {
    about(name, description).action(
      onHub(async (call, _, id: string) => details(call, await call('orchestrator.update', { id, paused }))),
    );
  }

  about('run', 'fire now, or as soon as the brain is free').action(
    onHub(async (call, _, id: string) => [await call('orchestrator.run', { id }), '']),
  );

  about('dry-run', 'show what would fire and the exact prompt, changing and spending nothing').action(
    onHub(async (call, _, id: string) => {
      const run = await call('orchestrator.dryRun', { id });
      const facts = {
        fires: run.triggers.map(describeTrigger).join(', '),
        at: localTime(run.at),
        waiting: run.waiting,
      };
      return [run, `${fields(facts)}\n\n${run.prompt}`];
    }),
  );

  about('delete', 'stop and delete it; its sessions and their changes stay').action(
    onHub(async (call, _, id: string) => [await call('orchestrator.delete', { id }), '']),
  );
}
