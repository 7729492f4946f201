import type { Command } from 'commander';
import { type Call, formatSpend, formatTokens, type Input, type Item, type Session } from '../../contract/index.ts';
import { onHub, type Result, repeated, textArgument } from '../action.ts';
import {
  type AgentFlags,
  createSession,
  type SessionFlags,
  settingsOf,
  withAgentFlags,
  withSessionFlags,
} from '../agent-flags.ts';
import { readAttachments, upload } from '../attach.ts';
import { describeItem } from '../describe.ts';
import { fields, formatTime, note, table } from '../output.ts';

const modelOf = ({ providerId, model, reportedModel }: Session) =>
  [providerId, model ?? reportedModel].filter(Boolean).join('/');

function details(session: Session): Result {
  const { id, title, state, hold, failure, lastTurn, mode, approval, effort, context, waitingMessages, recent } =
    session;
  const until = hold?.until ? ` until ${formatTime(hold.until)}` : '';
  const readable = fields({
    id,
    title,
    state: hold ? `${state}: ${hold.text}${until}` : state,
    problem: failure?.message,
    'last turn': lastTurn,
    model: modelOf(session),
    effort,
    mode: `${mode}, ${approval}`,
    parent: session.parentId,
    'team lead': session.teamId,
    cost: formatSpend(session),
    'cost of subagents': session.subagentSpend.tokens > 0 ? formatSpend(session.subagentSpend) : null,
    context: context && `${formatTokens(context.used)} tokens${context.max ? ` of ${formatTokens(context.max)}` : ''}`,
    mailbox: waitingMessages > 0 ? `${waitingMessages} waiting${session.mailboxPaused ? ', paused' : ''}` : null,
    recent,
  });
  return [session, readable];
}

export async function wholeTranscript(call: Call, id: string): Promise<Item[]> {
  const pages: Item[][] = [];
  for (let before: number | undefined; before !== 1; ) {
    const { items } = await call('session.transcript', { id, before, limit: 1000 });
    pages.unshift(items);
    before = items[0]?.n ?? 1;
  }
  return pages.flat();
}

export function addSessionCommands(program: Command): Command {
  const session = program.command('session').description('create, message and manage sessions');
  const onOne = (name: string, description: string) => session.command(name).description(description).argument('<id>');

  withAgentFlags(session.command('new'))
    .description('create a session and print its id')
    .action(
      onHub(async (call, flags: AgentFlags) => {
        const created = await createSession(call, flags);
        return [created, created.id];
      }),
    );

  onOne('send', 'put a message in the mailbox')
    .argument('<text>', 'the message, or - to read it from standard input')
    .option('--wait', "wait until the message's turn has ended, and print the reply")
    .option('--steer', 'hand it to the running turn at once')
    .option('--attach <file>', 'attach a file; may be repeated', repeated)
    .action(
      onHub(
        async (call, options: { wait?: boolean; steer?: boolean; attach?: string[] }, id: string, typed: string) => {
          const text = await textArgument(typed);
          const attachmentIds = (await upload(call, id, await readAttachments(options.attach))).map((file) => file.id);
          const sent = await call('session.send', { id, text, attachmentIds, steer: options.steer });
          if (!options.wait) return [sent, sent.messageId];
          const result = await call('message.wait', { id: sent.messageId });
          if (result.status !== 'completed') {
            note(`crewdeck: ${result.status}. ${result.failure?.message ?? ''}`.trimEnd());
            process.exitCode = 1;
          }
          return [{ ...sent, ...result }, result.reply];
        },
      ),
    );

  session
    .command('broadcast')
    .description('send one message to several sessions, by default all on the board')
    .argument('<text>', 'the message, or - to read it from standard input')
    .option('--to <id>', 'a recipient; may be repeated', repeated)
    .option('--preamble <text>', 'goes before the message')
    .action(
      onHub(async (call, { to, preamble }: { to?: string[]; preamble?: string }, text: string) => {
        const sent = await call('session.broadcast', { sessionIds: to, preamble, text: await textArgument(text) });
        return [sent, `Sent to ${sent.map(({ sessionId }) => sessionId).join(', ')}`];
      }),
    );

  session
    .command('list')
    .description('list sessions, latest activity first')
    .option('--archived', 'the archived ones')
    .option('--workers', "also the projects' workers")
    .action(
      onHub(async (call, { archived, workers }: { archived?: boolean; workers?: boolean }) => {
        const sessions = await call('session.list', { archived, workers });
        const rows = sessions.map((one) => ({
          id: one.id,
          state: one.state,
          model: modelOf(one),
          cost: formatSpend(one),
          title: one.title,
        }));
        return [sessions, table(rows, 'No sessions. Start one with `crewdeck session new`.')];
      }),
    );

  onOne('show', 'show a session').action(
    onHub(async (call, _, id: string) => details(await call('session.get', { id }))),
  );
  onOne('log', 'print the transcript').action(
    onHub(async (call, _, id: string) => {
      const items = await wholeTranscript(call, id);
      return [items, items.map(describeItem).join('\n')];
    }),
  );
  onOne('stop', 'stop the turn and every process of the session').action(
    onHub(async (call, _, id: string) => [await call('session.stop', { id }), `Stopped ${id}`]),
  );
  onOne('continue', 'pick up an unfinished turn, or unpause the mailbox').action(
    onHub(async (call, _, id: string) => [await call('session.continue', { id }), `Continuing ${id}`]),
  );
  withSessionFlags(onOne('set', 'rename a session, or change its model or mode')).action(
    onHub(async (call, flags: SessionFlags, id: string) =>
      details(await call('session.update', { id, ...settingsOf(flags) })),
    ),
  );

  const switches: [string, string, Omit<Input<'session.update'>, 'id'>][] = [
    ['stow', 'take a session off the board', { onBoard: false }],
    ['attach', 'put a session on the board', { onBoard: true }],
    ['archive', 'stop a session and put it away', { archived: true }],
    ['restore', 'bring an archived session back', { archived: false }],
  ];
  for (const [name, description, change] of switches) {
    onOne(name, description).action(
      onHub(async (call, _, id: string) => [await call('session.update', { id, ...change }), '']),
    );
  }

  onOne('delete', 'stop a session and delete its transcript for good')
    .requiredOption('--yes', 'confirm')
    .action(onHub(async (call, _, id: string) => [await call('session.delete', { id }), `Deleted ${id}`]));
  onOne('commands', "list the agent's slash commands and skills").action(
    onHub(async (call, _, id: string) => {
      const commands = await call('session.commands', { id });
      return [
        commands,
        table(
          commands.map(({ name, description }) => ({ command: `/${name}`, description })),
          'It has none.',
        ),
      ];
    }),
  );
  session
    .command('arrange')
    .description('order the board by hand; with no ids, by activity again')
    .argument('[ids...]')
    .action(onHub(async (call, _, sessionIds: string[]) => [await call('board.arrange', { sessionIds }), '']));
  return session;
}
