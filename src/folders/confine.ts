import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Check, oneLine } from '../contract/index.ts';
import { newId } from '../store/index.ts';
import { agentRecords } from './agent-records.ts';
import type { Access, Host, Sandbox } from './host.ts';
import { isInside } from './paths.ts';
import { type Allowance, askPackageManagers, NPM_THROUGH_PROXY } from './sandbox.ts';

const MODEL_KEY = /^(ANTHROPIC|OPENAI|CODEX|CLAUDE_CODE|GEMINI)_.*(KEY|TOKEN)$/;
/** The names of the variables that no command gets, whichever provider they are for. */
export const modelKeysIn = (env: Record<string, string>) => Object.keys(env).filter((name) => MODEL_KEY.test(name));

/** The sandbox for commands that the hub runs for an agent. It allows what the agent programs' own sandboxes do. */
export function createSandbox(
  host: Pick<Host, 'privateDir' | 'stat' | 'run' | 'write' | 'remove'>,
  env: Record<string, string>,
): Sandbox {
  let finding: ReturnType<Sandbox['check']> | undefined;
  let allowance: Promise<Allowance> | undefined;

  /** A missing directory is named by a path inside it, which makes its placeholder a directory and not a file. */
  function settingsIn(folder: string): Promise<string[]> {
    const paths = ['.claude', '.codex'].map((name) => join(folder, name));
    return Promise.all(paths.map(async (path) => ((await host.stat(path)) ? path : join(path, 'settings'))));
  }

  async function prepare<T>(
    { writable, readable = [], closed = [], scratch }: Access,
    registries: string[],
    work: (launcher: string[]) => Promise<T>,
  ): Promise<T> {
    const runtime = dirname(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime'));
    const hasRipgrep = await host.run('rg', ['--version'], { cwd: tmpdir() }).then(Boolean, () => false);
    const temporary = env.TMPDIR ?? tmpdir();
    const guarded = !scratch && writable[0];
    const inData = writable.filter((path) => isInside(host.privateDir, path));
    const settings = {
      network: { allowedDomains: registries, deniedDomains: [], allowLocalBinding: true },
      filesystem: {
        allowWrite: [...writable, temporary],
        denyRead: [host.privateDir, ...closed, ...(await agentRecords(env, writable[0]))],
        allowRead: [...readable, ...inData],
        denyWrite: [...(inData.length > 0 ? [] : [host.privateDir]), ...(guarded ? await settingsIn(guarded) : [])],
      },
      // It is only used to find git hooks and settings in subdirectories, which are then guarded like those at the top.
      ripgrep: { command: hasRipgrep ? 'rg' : 'true' },
    };
    const file = join(host.privateDir, 'run', `${newId('sandbox')}.json`);
    await host.write(file, { mode: 0o100600, data: Buffer.from(JSON.stringify(settings)) });
    const hidden = modelKeysIn(env).flatMap((name) => ['-u', name]);
    const sandbox = [process.execPath, join(runtime, 'cli.js'), '--settings', file, '--'];
    // The runtime guards the directory that it starts in.
    const fromElsewhere = [
      'sh',
      '-c',
      'export CREWDECK_CWD="$PWD"; cd / && exec "$@"',
      'sh',
      ...sandbox,
      'sh',
      '-c',
      'cd "$CREWDECK_CWD" && exec "$@"',
      'sh',
    ];
    const withNpm = ['bash', '--norc', '-c', `${NPM_THROUGH_PROXY}; export -f npm; exec "$@"`, 'bash'];
    const launcher = [
      'env',
      ...hidden,
      `CLAUDE_CODE_TMPDIR=${temporary}`,
      ...(scratch ? fromElsewhere : sandbox),
      ...withNpm,
    ];
    return work(launcher).finally(() => host.remove(file));
  }

  async function probe(): Promise<Omit<Check, 'subject' | 'topic'>> {
    const tried = prepare({ writable: [] }, [], ([program = '', ...args]) =>
      host.run(program, [...args, 'true'], { cwd: tmpdir() }),
    );
    const { code, stderr } = await tried.catch((error: Error) => ({ code: 1, stderr: error.message }));
    if (code === 0) return { status: 'ok', detail: 'What Crewdeck runs for an agent runs in a sandbox' };
    const command = process.platform === 'linux' ? 'sudo apt-get install bubblewrap socat' : undefined;
    return {
      status: 'warning',
      detail: `What Crewdeck runs for an agent, such as the hooks of an automatic commit, has your full rights. ${oneLine(stderr, 200)}`,
      fix: command ? { text: 'Install bubblewrap and socat.', command } : undefined,
    };
  }

  return {
    check() {
      finding = probe();
      return finding;
    },
    async around(access, work) {
      finding ??= probe();
      if ((await finding).status !== 'ok') return work([]);
      allowance ??= askPackageManagers(env);
      const { caches, registries } = await allowance;
      return prepare({ ...access, writable: [...access.writable, ...caches] }, registries, work);
    },
  };
}
