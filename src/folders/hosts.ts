import { join } from 'node:path';
import type { Connections } from '../connections/index.ts';
import { type Folder, Refusal } from '../contract/index.ts';
import type { Host } from './host.ts';
import { isInside } from './paths.ts';
import { createAccess, type SshAccess, sshHost } from './ssh/host.ts';
import { Links } from './ssh/links.ts';

/** `local` is the hub's own machine. No link is made until a host is used. */
export function createHosts(local: Host, connections: Connections) {
  /** The connections' files that no sandboxed command at work in `root` may read. One that lies there is the folder's own. */
  const closedTo = async (root: string | undefined): Promise<string[]> =>
    (await connections.files()).filter((file) => !root || !isInside(root, file));
  const machine: Host = {
    ...local,
    sandbox: {
      ...local.sandbox,
      around: async (access, work) =>
        local.sandbox.around({ ...access, closed: await closedTo(access.writable[0]) }, work),
    },
  };
  const accesses = new Map<string, SshAccess>();
  const hosts = new Map<string, Host>();

  function accessTo(id: string): SshAccess {
    const access =
      accesses.get(id) ??
      createAccess(
        new Links(connections.get(id).name, () => connections.ssh.open(id)),
        join(local.privateDir, `drafts-${id}`),
      );
    accesses.set(id, access);
    return access;
  }

  /** Where a folder's files are and its commands run. Folders on one host share the object. */
  function hostOf({ connectionId, home }: Pick<Folder, 'connectionId' | 'home'>): Host {
    if (!connectionId || !home) return machine;
    const host = hosts.get(connectionId) ?? sshHost(accessTo(connectionId), connectionId, home);
    hosts.set(connectionId, host);
    return host;
  }

  /** The host of a connection, by id or name, or without one the hub's machine. Refuses if it cannot be reached. */
  async function reach(ref: string | undefined): Promise<Host> {
    if (!ref) return machine;
    const { id, name, kind } = connections.get(ref);
    const refuse = (problem: string) => new Refusal('invalid', `connection: ${problem}.`, 'connection');
    if (kind !== 'ssh') throw refuse(`${name} is not an SSH host`);
    if (process.platform === 'win32') throw refuse('remote folders need a hub on Linux, macOS or WSL');
    const home = await accessTo(id).realpath('.');
    if (/^\/[a-z]:/i.test(home)) throw refuse(`${name} runs Windows, and a remote folder needs a POSIX host`);
    return hostOf({ connectionId: id, home });
  }

  return { hostOf, reach, closedTo };
}
