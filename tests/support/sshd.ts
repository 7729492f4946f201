import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { Deck } from './deck.ts';

/** Makes a key pair, and gives the public half as `type base64`. */
export function makeKey(file: string, type = 'ed25519', passphrase = '') {
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', passphrase, '-a', '1', '-C', '', '-f', file]);
  return readFileSync(`${file}.pub`, 'utf8').trim();
}

/**
 * OpenSSH's server on a loopback port, for the current user, with a `home` of its own: $HOME and SFTP start there, but a
 * command starts in the user's real home. It runs as under inetd, one process per link. `config` lines go first, so they win.
 * `launcher` goes before sshd's command line.
 */
export async function startSshd({ config = [] as string[], path = '/usr/bin:/bin', launcher = [] as string[] } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'crewdeck-sshd-')));
  const [home, identityFile, authorizedKeys] = ['home', 'id', 'authorized_keys'].map((name) => join(base, name));
  mkdirSync(home);
  // Only as root does sshd need this, and a machine on which it has never run lacks it.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
  const hostKey = makeKey(join(base, 'host'));
  writeFileSync(authorizedKeys, `${makeKey(identityFile)}\n`);
  const lines = [
    ...config,
    `HostKey ${base}/host`,
    `AuthorizedKeysFile ${authorizedKeys}`,
    `SetEnv HOME=${home} PATH=${path}`,
    `Subsystem sftp internal-sftp -d ${home}`,
    'StrictModes no',
    'UsePAM no',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PermitUserRC no',
    'PrintMotd no',
    'PrintLastLog no',
  ];
  writeFileSync(join(base, 'config'), `${lines.join('\n')}\n`);

  const links = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    const [program, ...args] = [
      ...launcher,
      '/usr/sbin/sshd',
      '-i',
      '-f',
      join(base, 'config'),
      '-E',
      join(base, 'log'),
    ];
    const sshd = spawn(program, args, {
      env: {},
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    links.add(socket);
    socket.on('error', () => {}).pipe(sshd.stdin.on('error', () => {}));
    sshd.stdout.pipe(socket);
    socket.once('close', () => {
      links.delete(socket);
      sshd.stdin.destroy();
      sshd.stdout.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const user = userInfo().username;
  const url = `ssh://${user}@127.0.0.1:${port}`;
  /** Cuts every link, as a network fault does. New ones are still accepted. */
  const drop = () => {
    for (const socket of links) socket.destroy();
  };

  return {
    base,
    home,
    port,
    user,
    url,
    hostKey,
    identityFile,
    authorizedKeys,
    drop,
    links: () => links.size,
    /** Adds it as a connection whose host key is known. `hubHome` is the hub's $HOME. */
    register(call: Deck['call'], hubHome: string, name = 'box') {
      mkdirSync(join(hubHome, '.ssh'), { recursive: true });
      appendFileSync(join(hubHome, '.ssh/known_hosts'), `[127.0.0.1]:${port} ${hostKey}\n`);
      return call('connection.add', { name, url, identityFile });
    },
    close() {
      server.close();
      drop();
      rmSync(base, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type Sshd = Awaited<ReturnType<typeof startSshd>>;
