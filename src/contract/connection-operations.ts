import * as z from 'zod';
import type { Connection, ConnectionGrant, ConnectionKind, ConnectionTest } from './connection.ts';
import { EVERY_SESSION, id, mutation, path, query } from './define.ts';

const secret = z.string().min(1).max(4096).nullish();
/** In an update, what is left out stays and null removes. */
const settings = {
  /** An SSH connection's id or name. */
  via: id.nullish(),
  identityFile: path.nullish(),
  password: secret,
  passphrase: secret,
};

/** `connection` takes a connection's id or name. */
export const connectionOperations = {
  'connection.list': query<Connection[]>('List SSH hosts and databases')({}),
  'connection.add': mutation<Connection>('Add an ssh://, postgres://, mysql:// or sqlite: connection')({
    name: z
      .string()
      .trim()
      .normalize()
      .regex(
        /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,59}$/u,
        'must be up to 60 letters, digits, dots, dashes or underscores',
      ),
    url: path,
    ...settings,
  }),
  'connection.update': mutation<Connection>('Change a connection, closing whatever has it open')({
    connection: id,
    url: path.optional(),
    ...settings,
  }),
  'connection.remove': mutation<null>('Remove a connection with its secrets, grants and rules')({ connection: id }),
  'connection.test': query<ConnectionTest>('Connect and sign in')({ connection: id }),
  'connection.trust': mutation<ConnectionTest>(
    'Add the new host key with this fingerprint to known_hosts, and test again',
  )({ connection: id, fingerprint: id }),
  'connection.grants': query<ConnectionGrant[]>('List which sessions may use which connections')({}),
  'connection.grant': mutation<ConnectionGrant>('Let a session use a connection')({
    connection: id,
    sessionId: id,
    write: z.boolean().default(false),
  }),
  'connection.revoke': mutation<null>('Take a connection from a session, ending its calls')({
    connection: id,
    sessionId: id,
  }),

  connection_list: query<{ name: string; kind: ConnectionKind; access: string }[]>(
    'List the SSH hosts and databases that the user has granted to you. Only the user can grant one; teammates and subagents do not get yours.',
    EVERY_SESSION,
  )({}),
  ssh_exec: mutation<{ exitCode: number; output: string; cwd: string | null }>(
    'Run a shell command on an SSH host from connection_list. The directory carries over to your next command; variables do not. There is no terminal and no input, and long output loses its middle. It asks the user unless a rule allows it. For something that must keep running, use nohup with its output redirected.',
    EVERY_SESSION,
  )({
    connection: id.describe('Its name'),
    command: z
      .string()
      .max(100_000)
      .regex(/\S/, 'must not be empty')
      .refine((text) => !text.includes('\0'), 'must not contain a NUL character'),
    timeoutSeconds: z.number().positive().max(3600).default(120).describe('It is killed after this time'),
  }),
};
