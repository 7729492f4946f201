import { type Command, Option } from 'commander';
import { formatSpend, Refusal, type Settings } from '../../contract/index.ts';
import { onHub, wholeNumber } from '../action.ts';
import { fields, table } from '../output.ts';

type Flags = Partial<Omit<Settings, 'parallel'>> & { parallel?: 'on' | 'off' };

export function addSettingsCommands(program: Command): void {
  program
    .command('status')
    .description("show the board's status rail")
    .action(
      onHub(async (call) => {
        const { sessions, approvals, totals } = await call('board.get', {});
        const counts = {
          agents: sessions.filter(({ onBoard }) => onBoard).length,
          running: sessions.filter(({ turn }) => turn).length,
          approvals: approvals.length,
        };
        return [
          { ...counts, totals },
          fields({ ...counts, cost: formatSpend(totals.all), today: formatSpend(totals.today) }),
        ];
      }),
    );

  program
    .command('settings')
    .description('show the settings, after changing those that are given')
    .addOption(new Option('--parallel <switch>', 'off runs one turn at a time per folder').choices(['on', 'off']))
    .option('--idle-minutes <minutes>', "close an idle session's process after this long", wholeNumber)
    .option('--stream-warning <count>', 'warn from this many turns at once', wholeNumber)
    .option('--file-wait-seconds <seconds>', 'how long a turn waits for a file that another holds', wholeNumber)
    .option('--keep-days <days>', 'keep ChangeSets and recovery points this long', wholeNumber)
    .option('--keep-megabytes <size>', 'and within this size', wholeNumber)
    .option('--relay-window-minutes <minutes>', 'the loop guard counts relays over this long', wholeNumber)
    .option('--relays-one-way <count>', 'and allows this many from one agent to another', wholeNumber)
    .option('--relays-per-pair <count>', 'this many between two agents', wholeNumber)
    .option('--relays-per-sender <count>', 'and this many from one sender', wholeNumber)
    .option('--team-creations <count>', 'teammates that a team may create in that time', wholeNumber)
    .option('--spawns-per-agent <count>', 'subagents and tasks that an agent may start in that time', wholeNumber)
    .option('--subagents-at-once <count>', 'unfinished subagents per parent', wholeNumber)
    .option('--subagent-depth <levels>', 'levels of subagents; 0 turns them off', wholeNumber)
    .action(
      onHub(
        async (
          call,
          { parallel, dataDir: _dataDir, json: _json, ...numbers }: Flags & { dataDir?: string; json?: boolean },
        ) => {
          const settings = await call('settings.update', { ...numbers, parallel: parallel && parallel === 'on' });
          return [settings, fields({ ...settings })];
        },
      ),
    );

  const layout = program.command('layout').description("manage the web app's named layouts");
  layout
    .command('list')
    .description('list the named layouts')
    .action(
      onHub(async (call) => {
        const named = (await call('layout.list', {})).flatMap(({ name }) => (name ? { name } : []));
        return [named, table(named, 'No named layouts.')];
      }),
    );
  layout
    .command('save <name>')
    .description('save the layout that the app shows now')
    .action(
      onHub(async (call, _, name: string) => {
        const current = (await call('layout.list', {})).find((saved) => saved.name === '');
        if (!current) throw new Refusal('conflict', 'The app has not been opened yet, so there is no layout to save.');
        return [await call('layout.save', { name, state: current.state }), ''];
      }),
    );
  layout
    .command('remove <name>')
    .description('remove a named layout')
    .action(onHub(async (call, _, name: string) => [await call('layout.remove', { name }), '']));
}
