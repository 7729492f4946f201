import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A shell leaves `~` alone in quotes and after `=`. */
export const typedPath = (path: string): string => resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));

/** `box:/srv/shop`, as scp takes it: a path that is not absolute starts from the home there. One letter is a Windows drive. */
export function remotePath(typed: string): { connection: string; path: string } | undefined {
  const [, connection, path = ''] = /^([^/\\:]{2,}):(.*)$/s.exec(typed) ?? [];
  return connection ? { connection, path: /^(\/|~$|~\/)/.test(path) ? path : `~/${path}` } : undefined;
}

export const dataDirOf = ({ dataDir }: { dataDir?: string }): string => typedPath(dataDir || '~/.crewdeck');
