import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';

/** What a sandboxed command may reach beyond its folder, temporary files and local ports. */
export interface Allowance {
  /** Package caches, which it may write. */
  caches: string[];
  /** Host names of package registries. */
  registries: string[];
}

/**
 * The sandbox has a localhost of its own, so only its proxy leads to a registry on the real one. Scripts keep NO_PROXY,
 * since they mean the servers that they start.
 */
export const NPM_THROUGH_PROXY = `if [ -n "$SANDBOX_RUNTIME" ]; then
  function npm {
    case "$1" in
      install | i | ci | add | update | up | view | info | outdated | audit) NO_PROXY= no_proxy= command npm "$@" ;;
      *) command npm "$@" ;;
    esac
  }
fi`;

const ASK_MS = 10_000;

/** Each package manager is asked for its cache and registries; one that is not installed adds nothing. */
const QUESTIONS: { command: string[]; answers?: RegExp }[] = [
  { command: ['npm', 'config', 'list', '--long'], answers: /^(?:cache|registry|@[^:\s]+:registry) = "(.*)"$/gm },
  { command: ['pnpm', 'config', 'get', 'registry'] },
  { command: ['pnpm', 'store', 'path'] },
  { command: ['yarn', 'config', 'get', 'registry'] },
  { command: ['yarn', 'cache', 'dir'] },
  { command: ['pip3', 'cache', 'dir'] },
  { command: ['pip3', 'config', 'list'], answers: /index-url='(.*)'$/gm },
  { command: ['uv', 'cache', 'dir'] },
  { command: ['go', 'env', 'GOCACHE', 'GOMODCACHE', 'GOPROXY'], answers: /([^,|\n]+)/g },
];

/**
 * Asks the user's package managers. It asks from the home directory, since a file in the folder, which an agent can
 * write, must not be able to widen the sandbox.
 */
export async function askPackageManagers(env: Record<string, string>): Promise<Allowance> {
  const home = env.HOME ?? env.USERPROFILE;
  const quiet = {
    ...env,
    COREPACK_ENABLE_NETWORK: '0',
    GOTOOLCHAIN: 'local',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    npm_config_update_notifier: 'false',
  };
  const replies = QUESTIONS.map(async ({ command: [program = '', ...args], answers = /^(.+)$/gm }) => {
    const asked = promisify(execFile)(program, args, { cwd: home, env: quiet, timeout: ASK_MS });
    const { stdout } = await asked.catch(() => ({ stdout: '' }));
    return [...stdout.matchAll(answers)].map(([, answer = '']) => answer.trim());
  });
  const answers = (await Promise.all(replies)).flat();
  const cargo = env.CARGO_HOME ?? (home && join(home, '.cargo'));
  const urls = answers.filter((answer) => /^https?:/.test(answer) && URL.canParse(answer));
  const paths = answers.filter((answer) => isAbsolute(answer));
  if (cargo && existsSync(cargo)) paths.push(join(cargo, 'registry'));
  // A sandbox can open only a directory that exists.
  const made = [...new Set(paths)].map((path) =>
    mkdir(path, { recursive: true }).then(
      () => path,
      () => [],
    ),
  );
  return {
    caches: (await Promise.all(made)).flat(),
    registries: [...new Set(urls.map((url) => new URL(url).hostname))],
  };
}
