export type DatabaseKind = 'postgres' | 'mysql' | 'sqlite';
export type ConnectionKind = 'ssh' | DatabaseKind;

export const connectionKindNames: Record<ConnectionKind, string> = {
  ssh: 'SSH',
  postgres: 'PostgreSQL',
  mysql: 'MySQL',
  sqlite: 'SQLite',
};

/** A named SSH host or database. Its secrets are never part of it. */
export interface Connection {
  id: string;
  name: string;
  kind: ConnectionKind;
  /** Without the password. */
  url: string;
  /** The id of the SSH connection through which a database is reached. */
  via: string | null;
  identityFile: string | null;
  hasPassword: boolean;
  hasPassphrase: boolean;
}

/** A session's right to use a connection. */
export interface ConnectionGrant extends Pick<Connection, 'name' | 'kind'> {
  sessionId: string;
  connectionId: string;
  /** It may ask to change a database. Never set for an SSH host, where any command may change things. */
  write: boolean;
}

export interface HostKey {
  /** As `known_hosts` names it: `host` or `[host]:port`. It may be a jump host's. */
  host: string;
  type: string;
  /** As `ssh-keygen -l` prints it. */
  fingerprint: string;
}

export type ConnectionTest =
  { status: 'ok'; detail: string } | { status: 'unknown_key'; key: HostKey } | { status: 'failed'; problem: string };

export const describeAccess = ({ kind, write }: Pick<ConnectionGrant, 'kind' | 'write'>): string =>
  kind === 'ssh' ? 'commands' : write ? 'read and write' : 'read-only';

/** A connection's URL from the forms in which it is pasted: a line of a `.env`, a driver's own scheme, an `ssh` command, a path. */
export const pastedUrl = (text: string): string =>
  text
    .trim()
    .replace(/^(export\s+)?\w+=/, '')
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^jdbc:/i, '')
    .replace(/^(\w+)\+\w+(?=:\/\/)/, '$1')
    .replace(/^(?:ssh\s+|(?=[\w.-]+@))(?=[\w.@:-]+$)/, 'ssh://')
    .replace(/^(?=~?\/[^/])/, 'sqlite:');
