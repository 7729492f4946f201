import type { Command } from 'commander';
import { type Call, Refusal } from '../../contract/index.ts';
import { onHub, textArgument } from '../action.ts';
import { findFolder } from '../agent-flags.ts';
import { note, printExactly, table } from '../output.ts';

type InFolder = { folder: string };

const inFolder = (command: Command) => command.option('--folder <folder>', "a folder's name or path", '.');
const idOf = async (call: Call, { folder }: InFolder) => (await findFolder(call, folder)).id;

async function folderNames(call: Call) {
  const folders = await call('folder.list', {});
  return (id: string) => folders.find((folder) => folder.id === id)?.name ?? id;
}

function addTerminalCommands(terminal: Command): void {
  inFolder(terminal.command('open').description('start a shell, which the web app shows'))
    .option('--title <title>', "the terminal's name")
    .action(
      onHub(async (call, options: InFolder & { title?: string }) => {
        const opened = await call('terminal.open', { folder: await idOf(call, options), title: options.title });
        return [opened, opened.id];
      }),
    );
  terminal
    .command('list')
    .description('list the terminals')
    .action(
      onHub(async (call) => {
        const [terminals, nameOf] = await Promise.all([call('terminal.list', {}), folderNames(call)]);
        const rows = terminals.map(({ id, folderId, running, title }) => ({
          id,
          folder: nameOf(folderId),
          state: running ? 'running' : 'ended',
          title,
        }));
        return [terminals, table(rows, 'No terminals.')];
      }),
    );
  terminal
    .command('type <id> <text>')
    .description('type text, or standard input for -, and press Enter')
    .option('--no-enter', 'do not press Enter')
    .action(
      onHub(async (call, { enter }: { enter: boolean }, id: string, typed: string) => {
        const text = await textArgument(typed);
        return [await call('terminal.type', { id, text: enter ? text.replace(/\r?\n?$/, '\r') : text }), ''];
      }),
    );
  terminal
    .command('read <id>')
    .description('print the scrollback and the screen')
    .action(
      onHub(async (call, _, id: string) => {
        const read = await call('terminal.read', { id });
        return [read, read.text];
      }),
    );
  terminal
    .command('rename <id> <title>')
    .description('rename a terminal')
    .action(onHub(async (call, _, id: string, title: string) => [await call('terminal.rename', { id, title }), '']));
  terminal
    .command('close <id>')
    .description('end a terminal and all that was started in it')
    .action(onHub(async (call, _, id: string) => [await call('terminal.close', { id }), '']));
}

function addFileCommands(file: Command): void {
  inFolder(file.command('list [path]').description("list a directory, from the folder's root")).action(
    onHub(async (call, options: InFolder, path: string | undefined) => {
      const { entries, leftOut } = await call('file.list', { folder: await idOf(call, options), path: path ?? '' });
      if (leftOut > 0) note(`${leftOut} more entries are left out.`);
      return [entries, entries.map(({ name, kind }) => (kind === 'directory' ? `${name}/` : name)).join('\n')];
    }),
  );
  inFolder(file.command('show <path>').description('print a text file')).action(
    onHub(async (call, options: InFolder & { json?: boolean }, path: string) => {
      const content = await call('file.read', { folder: await idOf(call, options), path });
      if (options.json) return [content, ''];
      if (content.kind !== 'text') {
        const problem = content.kind === 'too_large' ? 'is too large to show' : 'is not text';
        throw new Refusal('invalid', `path: ${path} ${problem}.`, 'path');
      }
      printExactly(content.text);
      if (content.truncated) note(`This is only the start of its ${content.size} bytes.`);
      return [content, ''];
    }),
  );
  inFolder(file.command('marks').description('say which agent changed or holds each file')).action(
    onHub(async (call, options: InFolder) => {
      const marks = await call('file.marks', { folder: await idOf(call, options) });
      const rows = marks.map(({ path, state, author }) => ({ path, state, by: author }));
      return [marks, table(rows, 'No agent has uncommitted changes here.')];
    }),
  );
}

function addPreviewCommands(preview: Command): void {
  inFolder(preview.command('add <address>').description('preview a port or a local address')).action(
    onHub(async (call, options: InFolder, address: string) => {
      const added = await call('preview.add', { folder: await idOf(call, options), address });
      return [added, added.id];
    }),
  );
  preview
    .command('list')
    .description('list the previews')
    .action(
      onHub(async (call) => {
        const [previews, nameOf] = await Promise.all([call('preview.list', {}), folderNames(call)]);
        const rows = previews.map(({ id, folderId, address }) => ({ id, folder: nameOf(folderId), address }));
        return [previews, table(rows, 'No previews.')];
      }),
    );
  preview
    .command('offers')
    .description('list the local addresses that running terminals and tasks have printed')
    .action(
      onHub(async (call) => {
        const [offers, nameOf] = await Promise.all([call('preview.offers', {}), folderNames(call)]);
        const rows = offers.map(({ sourceId, folderId, address }) => ({
          from: sourceId,
          folder: nameOf(folderId),
          address,
        }));
        return [offers, table(rows, 'Nothing has printed a local address.')];
      }),
    );
  preview
    .command('url <id>')
    .description("print the address that reaches a preview from this machine, forwarding a remote folder's")
    .action(
      onHub(async (call, _, id: string) => {
        const route = await call('preview.reach', { id });
        if (route.obstacle === 'silent') note('Nothing answers there yet.');
        if (route.obstacle === 'sandboxed') note('Its server runs in a sandbox, which has a network of its own.');
        return [route, route.url];
      }),
    );
  preview
    .command('set <id> <address>')
    .description("change a preview's address")
    .action(onHub(async (call, _, id: string, address: string) => [await call('preview.update', { id, address }), '']));
  preview
    .command('remove <id>')
    .description('remove a preview; its server goes on')
    .action(onHub(async (call, _, id: string) => [await call('preview.remove', { id }), '']));
}

export function addWorkbenchCommands(program: Command): void {
  addTerminalCommands(program.command('terminal').description('keep shells in your folders'));
  addFileCommands(program.command('file').description("read a folder's files, local or remote"));
  addPreviewCommands(program.command('preview').description('show dev servers in the web app'));
}
