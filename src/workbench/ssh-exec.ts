import { and, eq } from 'drizzle-orm';
import type { Client } from 'ssh2';
import { runCommand } from '../connections/index.ts';
import { type Handlers, messageOf, type Output, type ParsedInput, Refusal } from '../contract/index.ts';
import { createSerial } from '../store/index.ts';
import type { Access, Grants } from './grants.ts';
import type { Dependencies } from './index.ts';
import { connectionGrants } from './tables.ts';

/** Commands on SSH hosts. Each session has a link of its own for the length of a turn, and its own directory. */
export function sshHandlers({ store: { db }, clock, connections, directory }: Dependencies, grants: Grants) {
  const links = new Map<Access, Client>();
  /** A command starts where the one before it ended, so a session's commands on one host take turns. */
  const inOrder = createSerial();
  const rowOf = ({ sessionId, connectionId }: Access) =>
    and(eq(connectionGrants.sessionId, sessionId), eq(connectionGrants.connectionId, connectionId));

  directory.hooks.turnEnded.push(({ sessionId }) => {
    for (const [access, client] of links) if (access.sessionId === sessionId && links.delete(access)) client.end();
  });

  async function linkOf(access: Access, signal: AbortSignal): Promise<Client> {
    const open = links.get(access);
    if (open) return open;
    const client = await connections.ssh.open(access.connectionId, signal);
    const drop = () => links.get(access) === client && links.delete(access);
    links.set(access, client.once('end', drop).once('close', drop));
    return client;
  }

  async function run(
    access: Access,
    { command, timeoutSeconds }: ParsedInput<'ssh_exec'>,
    turn: AbortSignal,
  ): Promise<Output<'ssh_exec'>> {
    const { name, ended } = access;
    const assertOpen = () => {
      ended.throwIfAborted();
      if (turn.aborted) throw new Refusal('conflict', 'The turn has ended.');
    };
    assertOpen();
    const before = db.select().from(connectionGrants).where(rowOf(access)).get()?.cwd ?? null;
    await access.permit('SSH', command, before);
    const client = await linkOf(access, AbortSignal.any([ended, turn]));
    const limit = new AbortController();
    const { end, output, cwd } = await runCommand(client, command, before, AbortSignal.any([ended, turn, limit.signal]))
      .catch((error: unknown) => {
        throw new Refusal('conflict', `${name} did not start the command: ${messageOf(error)}.`);
      })
      .finally(clock.after(timeoutSeconds * 1000, () => limit.abort()))
      .finally(assertOpen);
    const after = end === 'no_directory' ? null : (cwd ?? before);
    if (after !== before) db.update(connectionGrants).set({ cwd: after }).where(rowOf(access)).run();
    if (typeof end === 'number') return { exitCode: end, output, cwd: after };
    const problems = {
      cut: `It was killed at its time limit of ${timeoutSeconds} s.`,
      lost: `The link to ${name}, or the shell there, ended before the command did. It may have run in part.`,
      no_directory: `It was not run, as ${before} can no longer be entered. The next command starts in the home directory.`,
    };
    throw new Refusal('conflict', `${problems[end]}${output && ` Output:\n${output}`}`);
  }

  return {
    ssh_exec: (input, { sessionId, signal }) => {
      const access = grants.use(sessionId, input.connection, 'ssh');
      return inOrder(`${sessionId} ${access.connectionId}`, () => run(access, input, signal));
    },
  } satisfies Partial<Handlers>;
}
