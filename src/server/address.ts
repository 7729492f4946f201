import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { join } from 'node:path';

/** How a command finds the running hub. The tokens are new with each run. */
export interface HubAddress {
  url: string;
  token: string;
  /** For `crewdeck mcp`: good only for the operations of outside programs. */
  outsideToken: string;
  pid: number;
  /** It lasts only as long as the commands that use it, so nobody is watching its inbox. */
  temporary?: boolean;
}

/** A request that is answered 200 and never ended. A temporary hub stays while one is open. */
export const VISIT_PATH = '/api/visit';

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || host === '[::1]' || (isIPv4(host) && host.startsWith('127.'));

const ADDRESS_FILE = 'hub.json';

/** A hub removes its address when it shuts down, so one that is there at start was left by a crash. */
export const hasAddress = (dataDir: string): boolean => existsSync(join(dataDir, ADDRESS_FILE));

export function readAddress(dataDir: string): HubAddress | undefined {
  return hasAddress(dataDir) ? JSON.parse(readFileSync(join(dataDir, ADDRESS_FILE), 'utf8')) : undefined;
}

export function writeAddress(dataDir: string, address: HubAddress): void {
  const file = join(dataDir, ADDRESS_FILE);
  writeFileSync(`${file}.new`, JSON.stringify(address), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

export function removeAddress(dataDir: string): void {
  rmSync(join(dataDir, ADDRESS_FILE), { force: true });
}
