import { realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { sep } from 'node:path';
import type { Connection } from '../contract/index.ts';
import { tlsOptionsOf } from './databases/server.ts';
import { parseUrl } from './url.ts';

function realFile(path: string): string[] {
  try {
    return statSync(path).isFile() ? [realpathSync(path)] : [];
  } catch {
    return [];
  }
}

/**
 * They come and go. For a closed path that is missing, Codex puts a placeholder wherever it may write, and takes it away
 * again: so they stay open among the temporary files, where that could cost a database its log.
 */
const journalsOf = (file: string): string[] =>
  [realpathSync(tmpdir()), '/tmp', '/private/tmp'].some((directory) => file.startsWith(directory + sep))
    ? []
    : ['-wal', '-journal'].map((suffix) => file + suffix);

async function filesOf({ url, identityFile }: Connection, env: Record<string, string>): Promise<string[]> {
  const { address } = parseUrl(url);
  if (address.kind === 'sqlite') return realFile(address.path).flatMap((file) => [file, ...journalsOf(file)]);
  if (address.kind !== 'ssh') return realFile(tlsOptionsOf(address.options).key ?? '');
  const { routeTo } = await import('./ssh/config.ts');
  try {
    return routeTo({ ...address, identityFile }, env).flatMap((hop) => hop.identityFiles.flatMap(realFile));
  } catch {
    // Its settings are faulty, so it signs in with nothing.
    return [];
  }
}

/** The files that give what these connections give, without a grant: SQLite databases, and SSH and TLS keys. */
export async function filesBehind(connections: Connection[], env: Record<string, string>): Promise<string[]> {
  return [...new Set((await Promise.all(connections.map((connection) => filesOf(connection, env)))).flat())];
}
