import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import {
  type ApprovalSetting,
  approvalSettings,
  columnNames,
  columns,
  messageOf,
  type Project,
  Refusal,
} from '../../contract/index.ts';
import { onHub, orNone, type Result, repeated, textArgument, wholeNumber } from '../action.ts';
import { inFolder } from '../agent-flags.ts';
import { fields, indent, note, table } from '../output.ts';
import { typedPath } from '../paths.ts';

interface ProjectFlags {
  name?: string;
  context?: string;
  provider?: string;
  model?: string;
  approval?: ApprovalSetting;
  workflow?: string;
  workers?: number;
  pool?: string;
  verify?: string;
  setup?: string;
  copy?: string[];
  verifyMinutes?: number;
  branch?: string;
  commit?: boolean;
}

const withProjectFlags = (command: Command) =>
  command
    .option('--context <text>', 'what every worker should know, or - to read it from standard input')
    .option('--provider <provider>', "the workers' provider")
    .option('--model <model>', "the workers' model")
    .addOption(new Option('--mode <mode>', 'workers always act').choices(['act']).hideHelp())
    .addOption(
      new Option('--approval <setting>', 'whether workers ask first; a new project is instant').choices(
        approvalSettings,
      ),
    )
    .option('--workflow <workflow>', 'see `crewdeck workflow list`')
    .option('--workers <count>', 'cards at once; 1 in a new project', wholeNumber)
    .option('--pool <pool>', "run the workers on this pool's runners; empty for the hub's machine")
    .option('--verify <command>', 'must pass before a card lands; empty for none')
    .option('--setup <command>', 'runs before each verify, in the private copy')
    .option('--copy <file>', 'an ignored file, such as .env, that verify needs; may be repeated', repeated)
    .option('--verify-minutes <minutes>', 'the time limit of setup and verify together', wholeNumber)
    .option('--branch <branch>', 'where cards land; by default the one that is checked out')
    .option('--commit', 'commit finished cards, as a new project does')
    .option('--no-commit', 'leave finished cards uncommitted');

async function settingsOf(flags: ProjectFlags) {
  const { provider, model, approval, workflow, workers, verify, setup, verifyMinutes, branch, commit } = flags;
  const context = flags.context && (await textArgument(flags.context));
  return {
    context,
    provider,
    model: orNone(model),
    approval,
    workflow,
    workers,
    pool: orNone(flags.pool),
    verify,
    setup,
    verifyMinutes,
    branch,
    commit,
    copyFiles: flags.copy?.filter(Boolean),
  };
}

const stateOf = ({ paused, pauseReason, hold }: Project) =>
  paused ? `paused${pauseReason ? `: ${pauseReason}` : ''}` : hold ? `held: ${hold.text}` : 'active';

function details(project: Project): Result {
  const { id, name, providerId, model, approval, workflow, workers, commit, branch, verify, setup, copyFiles, counts } =
    project;
  const cards = columns.map((column) => `${counts[column]} ${columnNames[column]}`).join(', ');
  const agent = `${[providerId, model].filter(Boolean).join('/')}, ${approval}`;
  return [
    project,
    fields({
      id,
      name,
      state: stateOf(project),
      cards,
      agent,
      workflow,
      workers,
      pool: project.pool,
      'lands on': commit ? branch : null,
      verify,
      setup,
      copies: copyFiles.join(' '),
    }),
  ];
}

function addWorkflowCommands(workflow: Command): void {
  workflow
    .command('list')
    .description('list the workflows with their steps')
    .action(
      onHub(async (call) => {
        const workflows = await call('workflow.list', {});
        const readable = workflows.map(
          ({ name, description, steps }) =>
            `${name}: ${description}\n${indent(steps.map((step, index) => `${index + 1}. ${step.name} (${columnNames[step.column]})`).join('\n'))}`,
        );
        return [workflows, readable.join('\n')];
      }),
    );
  workflow
    .command('save <file>')
    .description('add or replace a workflow from a JSON file in the form of one entry of `workflow list --json`')
    .action(
      onHub(async (call, _, file: string) => {
        const text = new TextDecoder().decode(await readFile(typedPath(file)));
        const { origin: _origin, ...input } = await Promise.resolve(text)
          .then(JSON.parse)
          .catch((error: unknown) => {
            throw new Refusal('invalid', `file: ${file} is not JSON: ${messageOf(error)}`, 'file');
          });
        const saved = await call('workflow.save', input);
        return [saved, saved.name];
      }),
    );
  workflow
    .command('remove <name>')
    .description('remove a workflow, or reset a built-in one')
    .action(onHub(async (call, _, name: string) => [await call('workflow.remove', { name }), '']));
}

export function addProjectCommands(program: Command): void {
  const project = program.command('project').description('manage kanban boards that agents work through');
  const onOne = (name: string, description: string) =>
    project.command(name).description(description).argument('<project>', 'its id or name');

  withProjectFlags(
    project
      .command('new')
      .requiredOption('--name <name>', "the project's name")
      .option('--folder <folder>', "a folder's name, or a path or HOST:PATH, which is registered if it is new", '.'),
  )
    .description('create a project and print its id')
    .action(
      onHub(async (call, flags: ProjectFlags & { name: string; folder: string; json?: boolean }) => {
        const settings = await settingsOf(flags);
        const created = await inFolder(call, flags.folder, (folder) =>
          call('project.create', { name: flags.name, folder, ...settings }),
        );
        if (!flags.approval && !flags.json)
          note('Its workers edit files and run sandboxed commands without asking. Pass --approval review to be asked.');
        return [created, created.id];
      }),
    );
  project
    .command('list')
    .description('list the projects')
    .action(
      onHub(async (call) => {
        const projects = await call('project.list', {});
        const rows = projects.map((one) => ({
          id: one.id,
          name: one.name,
          open: one.counts.backlog + one.counts.in_progress + one.counts.review,
          done: one.counts.done,
          state: stateOf(one),
        }));
        return [projects, table(rows, 'No projects. Make one with `crewdeck project new`.')];
      }),
    );
  onOne('show', 'show a project').action(
    onHub(async (call, _, ref: string) => details(await call('project.get', { project: ref }))),
  );
  withProjectFlags(
    onOne('set', 'change a project; "" drops a model, command or copied files').option('--name <name>', 'a new name'),
  ).action(
    onHub(async (call, flags: ProjectFlags, ref: string) =>
      details(await call('project.update', { project: ref, name: flags.name, ...(await settingsOf(flags)) })),
    ),
  );
  for (const [name, description, paused] of [
    ['pause', 'start and land nothing more; running steps go on', true],
    ['resume', 'go on, with the crash counts cleared', false],
  ] as const) {
    onOne(name, description).action(
      onHub(async (call, _, ref: string) => details(await call('project.update', { project: ref, paused }))),
    );
  }
  onOne('delete', 'stop its workers and delete it with its cards')
    .requiredOption('--yes', 'confirm')
    .action(onHub(async (call, _, ref: string) => [await call('project.delete', { project: ref }), '']));

  addWorkflowCommands(program.command('workflow').description('manage the steps that cards go through'));
}
