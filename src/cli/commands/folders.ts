import { Argument, type Command } from 'commander';
import { addressOf, type Call, type Input } from '../../contract/index.ts';
import { onHub, type Result } from '../action.ts';
import { findFolder } from '../agent-flags.ts';
import { fields, indent, table, visible } from '../output.ts';
import { remotePath, typedPath } from '../paths.ts';

async function update(call: Call, typed: string, changes: Omit<Input<'folder.update'>, 'folder'>): Promise<Result> {
  const updated = await call('folder.update', { folder: (await findFolder(call, typed)).id, ...changes });
  return [updated, fields({ ...updated })];
}

export function addFolderCommands(program: Command): void {
  const folder = program.command('folder').description('manage the folders that agents work in');
  folder
    .command('add <path>')
    .description('register a path, or HOST:PATH on an SSH connection')
    .option('--name <name>', "by default the directory's own")
    .action(
      onHub(async (call, { name }: { name?: string }, path: string) => {
        const added = await call('folder.add', { ...(remotePath(path) ?? { path: typedPath(path) }), name });
        return [added, added.name];
      }),
    );
  folder
    .command('list')
    .description('list the folders')
    .action(
      onHub(async (call) => {
        const folders = await call('folder.list', {});
        const rows = folders.map(({ name, host, path, exists, trust, settings }) => ({
          name,
          'own settings': settings.length === 0 ? 'none' : trust === 'trusted' ? 'on' : 'off',
          path: exists ? addressOf({ host, path }) : `(missing) ${path}`,
        }));
        return [folders, table(rows, 'No folders. Register one with `crewdeck folder add`.')];
      }),
    );
  folder
    .command('show <folder>')
    .description('show a folder and its own agent settings')
    .action(
      onHub(async (call, _, typed: string) => {
        const { id, name, host, path, trust } = await findFolder(call, typed);
        const settings = await call('folder.settings', { folder: id });
        const files = settings.map((file) => visible(`${file.path}\n${indent(file.text)}`));
        return [
          { id, name, host, path, trust, settings },
          [fields({ name, path: addressOf({ host, path }), trust }), ...files].join('\n\n'),
        ];
      }),
    );
  folder
    .command('rename <folder> <name>')
    .description('rename a folder')
    .action(onHub((call, _, typed: string, name: string) => update(call, typed, { name })));
  folder
    .command('move <folder> <path>')
    .description('give the new path of a folder that was moved or renamed; no file is touched')
    .action(
      onHub(async (call, _, typed: string, path: string) => {
        const { id, connectionId } = await findFolder(call, typed);
        const moved = await call('folder.move', {
          folder: id,
          path: connectionId ? (remotePath(path)?.path ?? path) : typedPath(path),
        });
        return [moved, fields({ ...moved })];
      }),
    );
  folder
    .command('trust <folder>')
    .description("let the folder's own hooks, MCP servers and allow rules apply")
    .action(onHub((call, _, typed: string) => update(call, typed, { trust: 'trusted' })));
  folder
    .command('distrust <folder>')
    .description("keep the folder's own agent settings off")
    .action(onHub((call, _, typed: string) => update(call, typed, { trust: 'declined' })));
  folder
    .command('auto-commit <folder>')
    .description("commit each completed turn's changes, or stop doing so")
    .addArgument(new Argument('<switch>').choices(['on', 'off']))
    .action(onHub((call, _, typed: string, value: string) => update(call, typed, { autoCommit: value === 'on' })));
  folder
    .command('remove <folder>')
    .description('forget a folder that has no sessions; its files stay')
    .action(
      onHub(async (call, _, typed: string) => [
        await call('folder.remove', { folder: (await findFolder(call, typed)).id }),
        '',
      ]),
    );
}
