import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, type Stats, watch } from 'node:fs';
import * as fs from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createSandbox, modelKeysIn } from './confine.ts';
import { draftOf, type FileFacts, type Host, isLink, kindOf, otherCase } from './host.ts';
import { resolvePath } from './paths.ts';
import { runShell } from './shell.ts';

/** A hub that was started from a git hook would otherwise aim every git command at that hook's repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|PREFIX|AUTHOR_\w+)$/;

const SLICE_MS = 4;

function unlessAbsent(error: unknown): undefined {
  if (!['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
}

const lstat = (path: string) => fs.lstat(path).catch(unlessAbsent);

const factsOf = (stats: Stats | undefined): FileFacts | undefined =>
  stats && { kind: kindOf(stats), mode: stats.mode, size: stats.size, mtimeMs: stats.mtimeMs, ctimeMs: stats.ctimeMs };

const stat = (path: string) => lstat(path).then(factsOf);

/**
 * Handing a path to the thread pool costs several times what looking at it does. So only the first of each slice goes
 * there, which gives way to other work and shows that the disk answers.
 */
async function statEach(paths: string[]): ReturnType<Host['statEach']> {
  const found: Awaited<ReturnType<Host['statEach']>> = [];
  let sliceEnd = 0;
  for (const path of paths) {
    const inSlice = performance.now() < sliceEnd;
    const look = async () => (inSlice ? lstatSync(path, { throwIfNoEntry: false }) : fs.lstat(path));
    found.push(
      await look()
        .catch(unlessAbsent)
        .then(factsOf, () => 'denied' as const),
    );
    if (!inSlice) sliceEnd = performance.now() + SLICE_MS;
  }
  return found;
}

async function ignoresCase(directory: string): Promise<boolean> {
  const name = (await fs.readdir(directory)).find((entry) => otherCase(entry) !== entry);
  const path = name ? join(directory, name) : directory;
  const swapped = otherCase(path);
  const [own, other] = await Promise.all([lstat(path), lstat(swapped)]);
  return swapped !== path && !!own && own.ino === other?.ino;
}

/** This machine. Programs get `env`. */
export function localHost(privateDir: string, env: Record<string, string>): Host {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
  const keys = modelKeysIn(env);
  const keyless = Object.fromEntries(Object.entries(inherited).filter(([name]) => !keys.includes(name)));
  const host: Omit<Host, 'sandbox'> = {
    connectionId: null,
    home: env.HOME ?? homedir(),
    privateDir,
    stat,
    statEach,
    async list(directory) {
      const entries = await fs.readdir(directory, { withFileTypes: true });
      return entries.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
    },
    ignoresCase,
    resolve: (path) => resolvePath(path),
    async read(path, known) {
      const facts = known ?? (await stat(path));
      if (facts?.kind === 'link') return { mode: facts.mode, data: await fs.readlink(path, 'buffer') };
      return facts?.kind === 'file' ? { mode: facts.mode, data: await fs.readFile(path) } : null;
    },
    async write(path, { mode, data }) {
      const draft = draftOf(path);
      await fs.mkdir(dirname(path), { recursive: true });
      await fs.rm(draft, { force: true });
      try {
        if (isLink(mode)) await fs.symlink(data, draft);
        else {
          await fs.writeFile(draft, data, { mode: 0o600, flag: 'wx', flush: true });
          await fs.chmod(draft, mode & 0o7777);
        }
        await fs.rename(draft, path);
      } catch (error) {
        await fs.rm(draft, { force: true });
        throw error;
      }
    },
    remove: (path) => fs.rm(path, { recursive: true, force: true }),
    removeDirectory: (path) =>
      fs.rmdir(path).then(
        () => true,
        () => false,
      ),
    copy: (from, to) => fs.cp(from, to, { preserveTimestamps: true }),
    async run(program, args, { cwd, env: more, input }) {
      const child = spawn(program, args, { cwd, env: { ...inherited, ...more }, windowsHide: true });
      // A program may end without reading its input; its exit code says why.
      child.stdin.on('error', () => {}).end(input);
      const [[code], stdout, stderr] = await Promise.all([
        once(child, 'close'),
        child.stdout.toArray().then(Buffer.concat),
        text(child.stderr),
      ]);
      return { code, stdout, stderr };
    },
    shell: (command, options) => runShell(command, { ...options, env: { ...keyless, ...options.env } }),
    watch(directory, onChange) {
      const watcher = watch(directory, { persistent: false }, onChange).on('error', onChange);
      return () => watcher.close();
    },
  };
  return { ...host, sandbox: createSandbox(host, inherited) };
}
