import { createHash, createHmac } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { glob } from 'ssh-config';
import type { HostKey } from '../../contract/index.ts';
import { type Hop, readIfThere } from './config.ts';

export interface KnownKey {
  type: string;
  key: Buffer;
  revoked: boolean;
  /** `file:line` */
  place: string;
}

function names(patterns: string, host: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(patterns) ?? [];
  if (!salt) return glob(patterns.toLowerCase(), host);
  return createHmac('sha1', Buffer.from(salt, 'base64')).update(host).digest('base64') === hash;
}

/** What the `known_hosts` files say about a host. Certificate authorities are left out, as ssh2 takes no certificates. */
export const knownKeys = ({ knownHostsFiles, knownAs }: Hop): KnownKey[] =>
  knownHostsFiles.flatMap((file) =>
    readIfThere(file)
      .split('\n')
      .flatMap((line, index) => {
        const [, revoked, hosts, type = '', key = ''] =
          /^\s*(@revoked\s+)?([^\s#@]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
        if (!hosts || !names(hosts, knownAs)) return [];
        return { type, key: Buffer.from(key, 'base64'), revoked: !!revoked, place: `${file}:${index + 1}` };
      }),
  );

export const describeKey = ({ knownAs }: Hop, key: Buffer): HostKey => ({
  host: knownAs,
  type: key.toString('latin1', 4, 4 + key.readUInt32BE()).replace(/[^\w@.-]/g, ''),
  fingerprint: `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`,
});

export function remember(hop: Hop, key: Buffer): void {
  const [file = ''] = hop.knownHostsFiles;
  if (file === '/dev/null')
    throw new Error(`~/.ssh/config gives ${hop.knownAs} no UserKnownHostsFile to keep its key in`);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const gap = /[^\n]$/.test(readIfThere(file)) ? '\n' : '';
  const line = `${hop.knownAs} ${describeKey(hop, key).type} ${key.toString('base64')}`;
  appendFileSync(file, `${gap}${line}\n`, { mode: 0o600, flush: true });
}
