import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

export const DATABASE_PASSWORD = 'p@ss/word-7';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
const PATH = [...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')), process.env.PATH, '/usr/sbin'];

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A temporary folder with a certificate for 127.0.0.1. Neither server runs as root, so there it is `nobody`'s. */
async function createHome(tls: boolean) {
  const folder = mkdtempSync(join(tmpdir(), 'crewdeck-db-'));
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (nobody) chownSync(folder, nobody.uid, nobody.gid);
  const options = { ...nobody, cwd: folder, env: { PATH: PATH.join(delimiter), LC_ALL: 'C', TMPDIR: folder } };
  const run = (program: string, words: string) => promisify(execFile)(program, words.split(' '), options);
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  if (tls) await run('openssl', `req -x509 -newkey rsa:2048 -nodes ${subject} -keyout tls.key -out tls.crt`);
  return {
    folder,
    run,
    /** Resolves once the server's log says `ready`. */
    async serve(program: string, args: string[], ready: RegExp, scheme: string, port: number, signal: NodeJS.Signals) {
      const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
      const exited = once(child, 'exit');
      const log: string[] = [];
      await new Promise((resolve, reject) => {
        createInterface(child.stderr).on('line', (line) => (ready.test(line) ? resolve(line) : log.push(line)));
        exited.then(() => reject(new Error(`${program} ended:\n${log.join('\n')}`)), reject);
      });
      return {
        port,
        folder,
        certificate: join(folder, 'tls.crt'),
        /** Of the user `app`, who may do everything. */
        url: `${scheme}://app:${encodeURIComponent(DATABASE_PASSWORD)}@127.0.0.1:${port}/${scheme === 'mysql' ? 'shop' : 'postgres'}`,
        async stop() {
          child.kill(signal);
          await exited;
          rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
        },
      };
    },
  };
}

export async function startPostgres({ tls = false } = {}) {
  const { folder, run, serve } = await createHome(tls);
  writeFileSync(join(folder, 'password'), DATABASE_PASSWORD);
  await run('initdb', '-D data -U app --pwfile password -A scram-sha-256 -E UTF8 --no-sync');
  const port = await freePort();
  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'fsync=off',
    'timezone=UTC',
    'shared_buffers=16MB',
    'jit=off',
    ...(tls ? ['ssl=on', 'ssl_cert_file=../tls.crt', 'ssl_key_file=../tls.key'] : []),
  ];
  const args = ['-D', 'data', ...settings.flatMap((setting) => ['-c', setting])];
  return serve('postgres', args, /ready to accept connections/, 'postgres', port, 'SIGQUIT');
}

export async function startMariadb({ tls = false } = {}) {
  const { folder, run, serve } = await createHome(tls);
  const small = `--no-defaults --datadir=${folder}/data --innodb-log-file-size=4M --innodb-buffer-pool-size=16M --innodb-flush-method=nosync --debug-no-sync`;
  await run('mariadb-install-db', `${small} --skip-test-db --skip-name-resolve`);
  const user = `CREATE USER app@'127.0.0.1' IDENTIFIED BY '${DATABASE_PASSWORD}'`;
  const setup = ['CREATE DATABASE shop', user, "GRANT ALL ON *.* TO app@'127.0.0.1' WITH GRANT OPTION"];
  writeFileSync(join(folder, 'setup.sql'), setup.map((line) => `${line};\n`).join(''));
  const port = await freePort();
  const args = [
    ...small.split(' '),
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    '--skip-name-resolve',
    '--character-set-server=utf8mb4',
    `--socket=${folder}/socket`,
    `--init-file=${folder}/setup.sql`,
    ...(tls ? [`--ssl-cert=${folder}/tls.crt`, `--ssl-key=${folder}/tls.key`] : []),
  ];
  return serve('mariadbd', args, /ready for connections/, 'mysql', port, 'SIGKILL');
}
