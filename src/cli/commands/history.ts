import { type Command, Option } from 'commander';
import { approvalSettings, beginsTurn, exportFormats, type Input, modes, Refusal } from '../../contract/index.ts';
import { type Globals, onHub, textArgument, wholeNumber } from '../action.ts';
import { inFolder } from '../agent-flags.ts';
import { describeRevert } from '../describe-changes.ts';
import { formatTime, note, printExactly, table } from '../output.ts';
import { wholeTranscript } from './sessions.ts';

function addImportCommands(program: Command): void {
  const history = program.command('history').description('import conversations from Claude Code and Codex');
  history
    .command('list')
    .description('list the saved conversations that are not sessions yet, newest first')
    .option('--provider <provider>', 'only those of this one')
    .option('--limit <count>', 'at most this many', wholeNumber)
    .action(
      onHub(async (call, { provider, limit }: { provider?: string; limit?: number }) => {
        const { conversations, problems } = await call('history.list', { provider });
        for (const { providerId, text } of problems) note(`${providerId} was left out: ${text}`);
        if (provider && problems.length > 0) process.exitCode = 1;
        const shown = conversations.slice(0, limit);
        const rows = shown.map(({ id, providerId, updatedAt, path, title }) => ({
          id,
          provider: providerId,
          when: formatTime(updatedAt),
          folder: path,
          title,
        }));
        return [shown, table(rows, 'No conversations to import.')];
      }),
    );
  history
    .command('import <id>')
    .description("make a saved conversation a session, and print the session's id")
    .option('--provider <provider>', 'by default the one that lists it')
    .option('--folder <folder>', 'in place of the directory that it ran in')
    .action(
      onHub(async (call, flags: { provider?: string; folder?: string }, id: string) => {
        const provider =
          flags.provider ?? (await call('history.list', {})).conversations.find((one) => one.id === id)?.providerId;
        if (!provider) throw new Refusal('not_found', `id: "${id}" is not in \`crewdeck history list\`.`, 'id');
        const bring = (folder?: string) => call('history.import', { provider, id, folder });
        const session = await (flags.folder ? inFolder(call, flags.folder, bring) : bring());
        return [session, session.id];
      }),
    );
}

export function addHistoryCommands(program: Command, session: Command): void {
  addImportCommands(program);
  const onOne = (name: string, description: string) => session.command(name).description(description).argument('<id>');

  onOne('messages', 'list the messages that it can be rewound to or forked before').action(
    onHub(async (call, _, id: string) => {
      const messages = (await wholeTranscript(call, id)).filter(beginsTurn);
      const rows = messages.map(({ messageId, at, text }) => ({
        id: messageId,
        when: formatTime(at),
        text,
      }));
      return [messages, table(rows, 'No messages.')];
    }),
  );
  onOne('fork', "copy a session, and print the copy's id")
    .option('--before <message>', 'leave out this message and all that followed')
    .option('--title <title>', "the copy's name")
    .action(
      onHub(async (call, { before, title }: { before?: string; title?: string }, id: string) => {
        const fork = await call('session.fork', { id, before, title });
        return [fork, fork.id];
      }),
    );
  onOne('rewind', 'make the agent forget a message and all that followed')
    .argument('<message>', 'see `crewdeck session messages`')
    .option('--revert', 'also revert what it has changed since')
    .option('--yes', 'also revert files that are inferred')
    .action(
      onHub(async (call, { revert, yes }: { revert?: boolean; yes?: boolean }, id: string, messageId: string) => {
        const result = await call('session.rewind', { id, messageId, revert, confirmed: yes });
        if (result.status !== 'done') process.exitCode = 1;
        const files = result.status === 'done' ? result.revert : result;
        const lines = [
          result.status === 'done' && `Rewound. The conversation as it was is archived as ${result.keptAs}.`,
          files && describeRevert(files, (revertId) => `Reverted. To undo: crewdeck changes undo ${revertId}`),
        ];
        return [result, lines.filter(Boolean).join('\n')];
      }),
    );
  onOne('summary', 'print the summary that a hand-over would give').action(
    onHub(async (call, _, id: string) => {
      const summary = await call('session.summary', { id });
      return [summary, summary.text];
    }),
  );
  onOne('handover', 'continue in a new session on another provider, and print its id')
    .requiredOption('--provider <provider>', 'who takes over')
    .option('--model <model>', 'see `crewdeck provider models`')
    .addOption(new Option('--mode <mode>', "by default the session's").choices(modes))
    .addOption(new Option('--approval <setting>', "by default the session's").choices(approvalSettings))
    .option('--summary <text>', 'your own summary, or - to read it from standard input')
    .action(
      onHub(
        async (
          call,
          { provider, model, mode, approval, summary }: Omit<Input<'session.handOver'>, 'id'>,
          id: string,
        ) => {
          const next = await call('session.handOver', {
            id,
            provider,
            model,
            mode,
            approval,
            summary: summary && (await textArgument(summary)),
          });
          return [next, next.id];
        },
      ),
    );
  onOne('terminal', "print the command that resumes it in the agent's own program").action(
    onHub(async (call, _, id: string) => {
      const resume = await call('session.terminal', { id });
      if (resume.variables.length > 0) note(`Also set what the provider sets: ${resume.variables.join(', ')}.`);
      return [resume, resume.command];
    }),
  );
  onOne('export', 'print the whole session')
    .addOption(new Option('--format <format>', 'markdown, unless --json is given').choices(exportFormats))
    .action(
      onHub(async (call, { format, json }: Globals & Pick<Input<'session.export'>, 'format'>, id: string) => {
        const chosen = format ?? (json ? 'json' : 'markdown');
        const { text } = await call('session.export', { id, format: chosen });
        if (!json) printExactly(text);
        return [chosen === 'json' ? JSON.parse(text) : text, ''];
      }),
    );
}
