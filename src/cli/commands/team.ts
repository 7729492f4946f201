import type { Command } from 'commander';
import { type Call, edgesOf, type Relay } from '../../contract/index.ts';
import { onHub, type Result, textArgument, wholeNumber } from '../action.ts';
import { findFolder } from '../agent-flags.ts';
import { formatTime, table } from '../output.ts';

/** Gives a session's title, or its id where it is archived. */
async function titles(call: Call): Promise<(id: string) => string> {
  const sessions = await call('session.list', { workers: true });
  return (id) => sessions.find((session) => session.id === id)?.title ?? id;
}

async function showRelays(call: Call, relays: (Omit<Relay, 'text'> & { text?: string })[]): Promise<Result> {
  const title = await titles(call);
  const rows = relays.map(({ id, from, to, kind, status, text }) => ({
    id,
    from: title(from),
    to: title(to),
    kind,
    status,
    ...(text && { text }),
  }));
  return [relays, table(rows, 'No relays.')];
}

function addMemberCommands(team: Command): void {
  team
    .command('list')
    .description('list the sessions that are in a team')
    .action(
      onHub(async (call) => {
        const title = await titles(call);
        const members = (await call('session.list', {})).filter(({ teamId }) => teamId);
        const rows = members
          .map(({ id, teamId, state, owns }) => ({
            lead: title(teamId ?? ''),
            id,
            title: title(id),
            state,
            owns: owns ?? '',
          }))
          .sort((a, b) => a.lead.localeCompare(b.lead));
        return [members, table(rows, 'No teams. Ask an agent to create teammates, or use `crewdeck team add`.')];
      }),
    );
  team
    .command('add <session> <to>')
    .description("put a session in another's team, which that one leads if it had none")
    .option('--owns <text>', 'the files or area that it is in charge of')
    .action(
      onHub(async (call, { owns }: { owns?: string }, id: string, teamOf: string) => [
        await call('team.add', { id, teamOf, owns }),
        '',
      ]),
    );
  team
    .command('leave <session>')
    .description('take a session out of its team; taking the lead out ends the team')
    .action(onHub(async (call, _, id: string) => [await call('team.leave', { id }), '']));
  team
    .command('subchat <session> <name> <prompt>')
    .description('start a subagent of a session; - reads the prompt from standard input')
    .option('--provider <id>', "by default the session's")
    .option('--model <model>', "by default the session's")
    .action(
      onHub(
        async (
          call,
          { provider, model }: { provider?: string; model?: string },
          id: string,
          name: string,
          prompt: string,
        ) => {
          const started = await call('subchat.start', {
            id,
            name,
            prompt: await textArgument(prompt),
            provider,
            model,
          });
          return [started, started.chatId];
        },
      ),
    );
  team
    .command('edges')
    .description('list the links between sessions, and who waits on whom')
    .action(
      onHub(async (call) => {
        const [board, title] = await Promise.all([call('board.get', {}), titles(call)]);
        const edges = edgesOf(board);
        const rows = edges.map(({ kind, from, to, count, waiting }) => ({
          kind,
          from: title(from),
          to: title(to),
          count,
          waiting: waiting ? 'yes' : '',
        }));
        return [edges, table(rows, 'No edges.')];
      }),
    );
}

function addRelayCommands(relay: Command): void {
  relay
    .command('list <session> [peer]')
    .description("list a session's latest relays, or those between two")
    .option('--before <id>', 'only those before this relay')
    .option('--limit <count>', 'at most this many (default: 50)', wholeNumber)
    .action(
      onHub(async (call, { before, limit }: { before?: string; limit?: number }, sessionId: string, peer?: string) =>
        showRelays(call, await call('relay.list', { sessionId, peer, before, limit })),
      ),
    );
  relay
    .command('chain <id>')
    .description('list the relays that led to one')
    .action(onHub(async (call, _, id: string) => showRelays(call, await call('relay.chain', { id }))));
}

function addTaskCommands(task: Command): void {
  task
    .command('list')
    .description('list the running tasks and the latest that have ended')
    .option('--session <id>', 'only those of this session')
    .action(
      onHub(async (call, { session }: { session?: string }) => {
        const [tasks, title] = await Promise.all([call('task.list', { sessionId: session }), titles(call)]);
        const rows = tasks.map(({ id, sessionId, status, exitCode, command }) => ({
          id,
          session: title(sessionId),
          status,
          code: exitCode ?? '',
          command,
        }));
        return [tasks, table(rows, 'No background tasks.')];
      }),
    );
  task
    .command('log <id>')
    .description("print what is kept of a task's output")
    .action(
      onHub(async (call, _, id: string) => {
        const output = await call('task.output', { id });
        return [output, output.text.trimEnd()];
      }),
    );
  task
    .command('stop <id>')
    .description('stop a task and its processes')
    .action(onHub(async (call, _, id: string) => [await call('task.stop', { id }), '']));
}

function addNoteCommands(note: Command): void {
  type Where = { folder: string };
  const on = (usage: string, description: string) =>
    note.command(usage).description(description).option('--folder <folder>', 'a name or a path', '.');
  const noteId = async (call: Call, { folder }: Where, topic: string) => ({
    folder: (await findFolder(call, folder)).id,
    topic,
  });

  on('list', "list a folder's notes").action(
    onHub(async (call, { folder }: Where) => {
      const notes = await call('note.list', { folder: (await findFolder(call, folder)).id });
      const rows = notes.map(({ topic, chars, updatedAt }) => ({
        topic,
        characters: chars,
        changed: formatTime(updatedAt),
      }));
      return [notes, table(rows, 'No notes.')];
    }),
  );
  on('show <topic>', 'print a note').action(
    onHub(async (call, where: Where, topic: string) => {
      const found = await call('note.get', await noteId(call, where, topic));
      return [found, found.text.trimEnd()];
    }),
  );
  on('append <topic> <text>', 'add to a note; - reads standard input').action(
    onHub(async (call, where: Where, topic: string, text: string) => [
      await call('note.append', { ...(await noteId(call, where, topic)), text: await textArgument(text) }),
      '',
    ]),
  );
  on('write <topic> <text>', 'replace a note; - reads standard input').action(
    onHub(async (call, where: Where, topic: string, text: string) => {
      const id = await noteId(call, where, topic);
      const exists = (await call('note.list', { folder: id.folder })).some((other) => other.topic === topic);
      const base = exists ? (await call('note.get', id)).text : '';
      return [await call('note.save', { ...id, base, text: await textArgument(text) }), ''];
    }),
  );
  on('remove <topic>', 'delete a note').action(
    onHub(async (call, where: Where, topic: string) => [
      await call('note.remove', await noteId(call, where, topic)),
      '',
    ]),
  );
}

export function addTeamCommands(program: Command): void {
  addMemberCommands(program.command('team').description('see and change who works with whom'));
  addRelayCommands(program.command('relay').description('read the messages between agents'));
  addTaskCommands(program.command('task').description("follow agents' background commands"));
  addNoteCommands(program.command('note').description('read and edit the notes that agents share'));
}
