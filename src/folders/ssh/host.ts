import { dirname, join } from 'node:path';
import type { FileEntryWithStats, Stats } from 'ssh2';
import { createSerial, systemClock, within } from '../../store/index.ts';
import { quoted } from '../../text/index.ts';
import { draftOf, type FileFacts, type Host, isLink, kindOf, otherCase, type Sandbox } from '../host.ts';
import { resolvePath } from '../paths.ts';
import { LIFELINE } from '../shell.ts';
import { Leftovers } from './leftovers.ts';
import type { Links } from './links.ts';
import { Scripts } from './scripts.ts';
import { NO_SUCH_FILE, Sftp, SftpError, unlessRefused } from './sftp.ts';
import { createWatch } from './watch.ts';
import { writeBySftp, writeScript } from './write.ts';

/** Two clocks cannot be compared more closely over a link. */
const SKEW_SLACK_MS = 2000;
const STOP_MS = 3000;
/** As many scripts as one link has channels for, beside its spare shells. */
const LANES = 4;
/** Printed just before a program starts, which tells its own failures from a missing program or directory. */
const STARTING = '+';

const NO_SANDBOX: Sandbox = {
  check: async () => ({ status: 'warning', detail: 'Commands on an SSH host have the full rights of the account' }),
  around: (_, work) => work([]),
};

const assignments = (env: Record<string, string> = {}) =>
  Object.entries(env)
    .map(([name, value]) => `export ${quoted(`${name}=${value}`)} && `)
    .join('');

/** The ways to a host that do not depend on knowing the account's home. `leftoversFile` is on the hub's machine. */
export function createAccess(links: Links, leftoversFile: string) {
  const sftp = new Sftp(links);
  const leftovers = new Leftovers(sftp, leftoversFile);
  links.onSignIn = () => leftovers.sweep();
  const realpath = (path: string) => sftp.ask<string>(path, (own, done) => own.realpath(path, done));
  return { links, sftp, leftovers, scripts: new Scripts(links), realpath };
}

export type SshAccess = ReturnType<typeof createAccess>;

/** A POSIX machine behind SSH. Files are reached over SFTP; a single write, and every program, is a script for `sh`. */
export function sshHost(
  { links, sftp, leftovers, scripts, realpath }: SshAccess,
  connectionId: string,
  home: string,
): Host {
  const privateDir = join(home, '.crewdeck-remote', connectionId);
  let prepared: Promise<void> | undefined;
  /** How far the host's clock is ahead. */
  let skewMs = 0;
  const inLane = createSerial();
  let scripted = 0;

  function prepare(): Promise<void> {
    prepared ??= scripts.run(`umask 077; mkdir -p ${quoted(privateDir)}; date +%s`).then(
      ({ stdout }) => {
        const skew = Number.parseInt(stdout.toString(), 10) * 1000 - Date.now();
        if (Math.abs(skew) > SKEW_SLACK_MS) skewMs = skew;
      },
      (error: unknown) => {
        prepared = undefined;
        throw error;
      },
    );
    return prepared;
  }

  async function perform(script: string, input?: Buffer, ifLost?: string): Promise<void> {
    await prepare();
    const { code, stderr } = await scripts.run(script, input, ifLost);
    if (code !== 0) throw new Error(stderr.trim() || `it failed on ${links.name}`);
  }

  async function stat(path: string): Promise<FileFacts | undefined> {
    const stats = await sftp
      .ask<Stats>(path, (own, done) => own.lstat(path, done))
      .catch((error: unknown) => {
        if (!(error instanceof SftpError && error.status === NO_SUCH_FILE)) throw error;
      });
    return stats ? factsOf(stats) : undefined;
  }

  function factsOf(stats: Stats): FileFacts {
    // SFTP has one time, in seconds. The end of that second stands in for the time of the last change.
    const mtimeMs = stats.mtime * 1000 - skewMs;
    return { kind: kindOf(stats), mode: stats.mode, size: stats.size, mtimeMs, ctimeMs: mtimeMs + 999 };
  }

  const readlink = (path: string) => sftp.ask<string>(path, (own, done) => own.readlink(path, done));
  const entries = (path: string) => sftp.ask<FileEntryWithStats[]>(path, (own, done) => own.readdir(path, done));
  const disk = {
    realpath: (path: string) => realpath(path).catch(unlessRefused),
    readlink: (path: string) => readlink(path).catch(unlessRefused),
  };

  /** A directory that is not there counts as unchanged: the script sees it come. */
  async function lastChange(directory: string): Promise<number> {
    const [own, inside = []] = await Promise.all([stat(directory), entries(directory).catch(unlessRefused)]);
    return inside.reduce((latest, { attrs }) => Math.max(latest, factsOf(attrs).ctimeMs), own?.ctimeMs ?? 0);
  }

  const host: Omit<Host, 'watch'> = {
    connectionId,
    home,
    privateDir,
    sandbox: NO_SANDBOX,
    stat,
    statEach: (paths) => Promise.all(paths.map((path) => stat(path).catch(() => 'denied' as const))),
    resolve: (path) => resolvePath(path, disk),
    list: async (path) => (await entries(path)).map(({ filename, attrs }) => ({ name: filename, kind: kindOf(attrs) })),
    async read(path, known) {
      const facts = known ?? (await stat(path));
      if (facts?.kind === 'link') return { mode: facts.mode, data: Buffer.from(await readlink(path)) };
      return facts?.kind === 'file' ? { mode: facts.mode, data: await sftp.read(path, facts.size) } : null;
    },
    async write(path, content, amongMany) {
      const ifLost = `${path} holds either all of the new content or what it held before.`;
      const byScript = () => perform(writeScript(path, content), content.data, ifLost);
      const inTurn = () => inLane(String(scripted++ % LANES), byScript);
      return leftovers.around(draftOf(path), () => {
        if (!amongMany) return byScript();
        return isLink(content.mode) ? inTurn() : writeBySftp(sftp, path, content).catch(inTurn);
      });
    },
    remove: (path) =>
      sftp
        .ask(path, (own, done) => own.unlink(path, done))
        .catch((error: unknown) => {
          if (!(error instanceof SftpError)) throw error;
          return error.status === NO_SUCH_FILE ? undefined : perform(`rm -rf ${quoted(path)}`);
        }),
    removeDirectory: (path) =>
      sftp
        .ask(path, (own, done) => own.rmdir(path, done))
        .then(
          () => true,
          () => false,
        ),
    copy: (from, to) => perform(`mkdir -p ${quoted(dirname(to))} && cp -p ${quoted(from)} ${quoted(to)}`),
    async ignoresCase(directory) {
      await prepare();
      const other = otherCase(directory);
      return other !== directory && (await scripts.run(`[ ${quoted(directory)} -ef ${quoted(other)} ]`)).code === 0;
    },
    async run(program, args, { cwd, env, input }) {
      await prepare();
      const found = `cd ${quoted(cwd)} && command -v ${quoted(program)} >/dev/null`;
      const script = `${found} && ${assignments(env)}printf ${STARTING} && exec ${[program, ...args].map(quoted).join(' ')}`;
      const { code, stdout, stderr } = await scripts.run(script, input);
      if (stdout.length > 0) return { code, stdout: stdout.subarray(STARTING.length), stderr };
      throw Object.assign(new Error(`${program} could not be started on ${links.name}. ${stderr}`.trim()), {
        code: 'ENOENT',
      });
    },
    shell: (command, { cwd, env, signal, onOutput }) =>
      links.during(async () => {
        if (signal.aborted) return null;
        const script = `cd ${quoted(cwd)} && ${assignments(env)}set -- "$(command -v bash || echo sh)" -c ${quoted(command)} || exit; ${LIFELINE}`;
        const { channel, exited, closed } = await scripts.start(script);
        for (const stream of [channel, channel.stderr]) stream.setEncoding('utf8').on('data', onOutput);
        const stopped = new Promise<void>((resolve) => {
          if (signal.aborted) return resolve();
          const stop = () => resolve();
          signal.addEventListener('abort', stop);
          void exited.then(() => signal.removeEventListener('abort', stop));
        });
        await Promise.race([exited, stopped]);
        // The end of its input is what ends the command, and whatever it has left in its process group.
        channel.end();
        const code = await within(systemClock, STOP_MS, exited);
        // A daemon that has left the group may hold the pipes for ever.
        await within(systemClock, STOP_MS, closed);
        channel.close();
        if (signal.aborted) return null;
        if (code === undefined) throw links.lost('The command was cut short, and may have done part of its work.');
        return code;
      }),
  };
  return { ...host, watch: createWatch(host.shell, lastChange) };
}
