import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  type Budget,
  budgetScopes,
  describeUse,
  formatLimit,
  formatRateWindow,
  formatShare,
  formatSpend,
  formatTokens,
  isLimited,
  type Limit,
  type Owner,
  parseAmount,
  scopeNames,
  type UsageGroup,
} from '../../contract/index.ts';
import { onHub, type Result, wholeNumber } from '../action.ts';
import { fields, printExactly, table } from '../output.ts';

type OwnerFlags = Partial<Record<Owner['scope'], string | true>>;
type LimitFlags = { usd?: number | 'none'; tokens?: number | 'none'; per?: Limit['per'] };
type RangeFlags = { from?: string; to?: string; days?: number };

function amount(value: string): number | 'none' {
  if (value === 'none') return value;
  if (Number.isNaN(parseAmount(value)))
    throw new InvalidArgumentError('Expected an amount such as 7.50 or 20M, or none.');
  return parseAmount(value);
}

function ownerOf(flags: OwnerFlags): Owner {
  const scope = budgetScopes.find((one) => flags[one] !== undefined) ?? 'day';
  return { scope, id: scope === 'day' ? '' : String(flags[scope]) };
}

function withOwnerFlags(command: Command): Command {
  for (const scope of budgetScopes) {
    const option =
      scope === 'day'
        ? new Option('--day', 'all that is spent in a day; this is the default')
        : new Option(`--${scope} <id>`, `the budget of this ${scopeNames[scope].toLowerCase()}`);
    command.addOption(option.conflicts(budgetScopes.filter((other) => other !== scope)));
  }
  return command;
}

const withRangeFlags = (command: Command) =>
  command
    .addOption(new Option('--days <count>', 'so many days; 30 by default').argParser(wholeNumber).conflicts('from'))
    .option('--from <date>', 'the first day, such as 2027-01-31')
    .option('--to <date>', 'the last day; today by default');

function summary(budget: Budget) {
  const { scope, id, name, limit, isDefault, share, level } = budget;
  return {
    scope,
    id,
    name,
    limit: formatLimit(limit) + (isDefault && isLimited(limit) ? ' (default)' : ''),
    used: describeUse(budget),
    state: isLimited(limit) ? `${level}, ${formatShare(share)}` : '',
  };
}

const details = (budget: Budget): Result => [budget, fields(summary(budget))];

function addLimitCommands(budget: Command): void {
  const onOne = (name: string, description: string) => withOwnerFlags(budget.command(name).description(description));
  budget
    .command('list')
    .description('list the limits with their use')
    .action(
      onHub(async (call) => {
        const budgets = await call('budget.list', {});
        return [budgets, table(budgets.map(summary), '')];
      }),
    );
  onOne('show', 'show one limit with its use').action(
    onHub(async (call, flags: OwnerFlags) => details(await call('budget.get', ownerOf(flags)))),
  );
  onOne('set', 'change a limit; what is not given stays')
    .option('--usd <amount>', 'dollars, or none', amount)
    .option('--tokens <count>', 'tokens, such as 500k or 20M, or none', amount)
    .addOption(new Option('--per <period>', 'whether it counts each day anew').choices(['day', 'total']))
    .hook('preAction', (command) => {
      const { usd, tokens, per } = command.opts<LimitFlags>();
      if ((usd ?? tokens ?? per) === undefined) command.error('error: give --usd, --tokens or --per');
    })
    .action(
      onHub(async (call, flags: OwnerFlags & LimitFlags) => {
        const owner = ownerOf(flags);
        const { limit } = await call('budget.get', owner);
        const next = (key: 'usd' | 'tokens') => {
          const given = flags[key];
          return given === 'none' ? null : (given ?? limit[key]);
        };
        return details(
          await call('budget.set', { ...owner, usd: next('usd'), tokens: next('tokens'), per: flags.per }),
        );
      }),
    );
  onOne('reset', 'go back to the default limit, which only unattended work has').action(
    onHub(async (call, flags: OwnerFlags) => details(await call('budget.reset', ownerOf(flags)))),
  );
}

function addUsageCommands(usage: Command): void {
  withRangeFlags(usage.command('show', { isDefault: true }))
    .description('show cost and tokens by day, model, folder and project')
    .action(
      onHub(async (call, { from, to, days }: RangeFlags) => {
        const report = await call('usage.report', { from, to, days });
        const figures = (heading: string, groups: UsageGroup[]) => {
          const used = groups.filter(({ tokens, costUsd }) => tokens || costUsd);
          return table(
            used.map((one) => ({ [heading]: one.name, tokens: formatTokens(one.tokens), cost: formatSpend(one) })),
            '',
          );
        };
        const parts = [
          `${report.from} to ${report.to}: ${formatSpend(report.total)} (${formatTokens(report.total.tokens)} tokens in all)`,
          figures('day', report.days),
          figures('model', report.models),
          figures('folder', report.folders),
          figures('project', report.projects),
        ];
        return [report, parts.filter(Boolean).join('\n\n')];
      }),
    );
  withRangeFlags(usage.command('export'))
    .description('print CSV, with a row for each day, session and model')
    .action(
      onHub(async (call, { from, to, days, json }: RangeFlags & { json?: boolean }) => {
        const exported = await call('usage.export', { from, to, days });
        if (!json) printExactly(process.stdout.isTTY ? exported.csv.replaceAll('\r\n', '\n') : exported.csv);
        return [exported, ''];
      }),
    );
  usage
    .command('windows')
    .description("list the providers' rate-limit windows")
    .action(
      onHub(async (call) => {
        const windows = await call('usage.windows', {});
        const rows = windows.map((one) => ({
          provider: one.providerId,
          window: one.name,
          used: one.usedPercent === null ? 'unknown' : formatShare(one.usedPercent / 100),
          when: formatRateWindow(one),
        }));
        return [windows, table(rows, 'No provider has reported a window.')];
      }),
    );
}

export function addBudgetCommands(program: Command): void {
  addLimitCommands(program.command('budget').description('limit what is spent, in dollars or tokens'));
  addUsageCommands(program.command('usage').description('show and export what was spent'));
  program
    .command('pause')
    .description('hold all turns at their next step, and all cards, landings and schedules')
    .action(
      onHub(async (call) => [
        await call('pause.set', { paused: true }),
        'Everything is paused until `crewdeck resume`.',
      ]),
    );
  program
    .command('resume')
    .description('end `crewdeck pause`')
    .action(onHub(async (call) => [await call('pause.set', { paused: false }), 'Work goes on.']));
}
