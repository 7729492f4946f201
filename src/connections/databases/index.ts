import { realpath } from 'node:fs/promises';
import { sep } from 'node:path';
import { messageOf, Refusal } from '../../contract/index.ts';
import type { Registry, Target } from '../registry.ts';
import type { Ssh } from '../ssh/index.ts';
import type { Driver } from './driver.ts';
import { serverAt } from './server.ts';

/** What a SQLite process needs to know of the hub. */
export interface Local {
  dataDir: string;
  env: Record<string, string>;
}

export type OpenDatabase = ReturnType<typeof databaseOpener>;

/** Gives a function that opens a live connection for its caller alone. A failure is a Refusal that names the cause. */
export function databaseOpener(registry: Registry, ssh: Ssh, { dataDir, env }: Local) {
  async function open(target: Exclude<Target, { kind: 'ssh' }>, writable: boolean): Promise<Driver> {
    if (target.kind === 'sqlite') {
      const path = await realpath(target.path).catch((error: NodeJS.ErrnoException) => {
        throw error.code === 'ENOENT' ? new Error(`${target.path} does not exist`) : error;
      });
      if (path.startsWith(dataDir + sep)) throw new Refusal('forbidden', "Crewdeck's own data folder is closed.");
      return (await import('./sqlite.ts')).openSqlite(path, writable, env);
    }
    const { via } = target;
    const server = await serverAt(target, via ? (host, port) => ssh.tunnel(via, host, port) : undefined);
    return target.kind === 'postgres'
      ? (await import('./postgres.ts')).openPostgres(server)
      : (await import('./mysql.ts')).openMysql(server);
  }

  return async (ref: string, writable: boolean): Promise<Driver> => {
    const target = registry.target(ref);
    if (target.kind === 'ssh') throw new Refusal('invalid', `${target.name} is not a database.`, 'connection');
    return open(target, writable).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      throw new Refusal('unreachable', `Cannot connect to ${target.name}: ${messageOf(error)}.`);
    });
  };
}
