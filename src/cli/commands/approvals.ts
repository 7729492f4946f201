import { type Command, Option } from 'commander';
import { describeGrant, type Input } from '../../contract/index.ts';
import { onHub, repeated } from '../action.ts';
import { findFolder } from '../agent-flags.ts';
import { answersFrom } from '../asker.ts';
import { describeInFull } from '../describe.ts';
import { indent, table } from '../output.ts';

interface RuleOptions {
  folder: string;
  session?: string;
  command?: string;
  tool?: string;
  connection?: string;
  edits?: boolean;
  allCommands?: boolean;
}

const GRANT_FLAGS = ['command', 'allCommands', 'edits', 'tool'];

function grantOf({ command, tool, edits, connection }: RuleOptions): Input<'rule.add'>['grant'] {
  if (connection !== undefined) return { kind: 'connection', connection, prefix: command };
  if (command !== undefined) return { kind: 'command', prefix: command };
  if (tool !== undefined) return { kind: 'tool', name: tool };
  return { kind: edits ? 'edits' : 'all_commands' };
}

function addRuleCommands(rule: Command): void {
  const add = rule
    .command('add')
    .description('always allow something in a folder')
    .requiredOption('--folder <folder>', "a folder's name or path")
    .option('--session <id>', 'only for this session')
    .addOption(
      new Option(
        '--connection <name>',
        'with --command or --all-commands: on this SSH host or database, not here',
      ).conflicts(['edits', 'tool']),
    );
  for (const option of [
    new Option('--command <prefix>', 'commands that start with these words'),
    new Option('--all-commands', 'every command'),
    new Option('--edits', 'edits inside the folder'),
    new Option('--tool <name>', 'one tool, such as WebFetch'),
  ]) {
    add.addOption(option.conflicts(GRANT_FLAGS.filter((name) => name !== option.attributeName())));
  }
  add
    .hook('preAction', () => {
      if (GRANT_FLAGS.every((name) => add.getOptionValue(name) === undefined)) {
        add.error('error: give one of --command, --all-commands, --edits or --tool');
      }
    })
    .action(
      onHub(async (call, options: RuleOptions) => {
        const folder = await findFolder(call, options.folder, true);
        const added = await call('rule.add', {
          folder: folder.id,
          sessionId: options.session,
          grant: grantOf(options),
        });
        return [added, `${added.id}: always allow ${describeGrant(added.grant)} in ${folder.name}`];
      }),
    );
  rule
    .command('list')
    .description('list the rules')
    .action(
      onHub(async (call) => {
        const [rules, folders] = await Promise.all([call('rule.list', {}), call('folder.list', {})]);
        const rows = rules.map(({ id, folderId, sessionId, grant }) => ({
          id,
          folder: folders.find((folder) => folder.id === folderId)?.name ?? folderId,
          session: sessionId ?? 'all',
          allows: describeGrant(grant),
        }));
        return [rules, table(rows, 'No rules.')];
      }),
    );
  rule
    .command('remove <id>')
    .description('remove a rule')
    .action(onHub(async (call, _, id: string) => [await call('rule.remove', { id }), `Removed ${id}`]));
}

export function addApprovalCommands(program: Command): void {
  const approval = program.command('approval').description('answer what waits for you');
  approval
    .command('list')
    .description('show every open request in full')
    .action(
      onHub(async (call) => {
        const open = await call('approval.list', {});
        const readable = open.map(
          ({ id, sessionId, request }) => `${id} from ${sessionId}\n${indent(describeInFull(request))}`,
        );
        return [open, readable.join('\n\n') || 'Nothing waits for you.'];
      }),
    );
  approval
    .command('allow <id>')
    .description('allow a call, accept a plan or answer a question')
    .addOption(new Option('--always <scope>', 'also save the rule that covers it').choices(['session', 'folder']))
    .option('--answer <text>', "an option's number or your own words; repeat it for each question", repeated)
    .action(
      onHub(async (call, { always, answer }: { always?: 'session' | 'folder'; answer?: string[] }, id: string) => {
        const request = answer && (await call('approval.list', {})).find((open) => open.id === id)?.request;
        const answers = answer?.map((typed, index) => {
          const question = request?.type === 'question' && request.questions[index];
          return question ? answersFrom(typed, question) : [typed];
        });
        return [{ id, ...(await call('approval.allow', { id, always, answers })) }, `Allowed ${id}`];
      }),
    );
  approval
    .command('deny <id>')
    .description('deny a request')
    .option('--reason <reason>', 'reaches the agent')
    .action(
      onHub(async (call, { reason }: { reason?: string }, id: string) => [
        { id, ...(await call('approval.deny', { id, reason })) },
        `Denied ${id}`,
      ]),
    );

  addRuleCommands(program.command('rule').description('manage "always allow" rules'));
}
