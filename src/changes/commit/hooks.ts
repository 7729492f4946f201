import { join } from 'node:path';
import { newId } from '../../store/index.ts';
import { quoted } from '../../text/index.ts';
import type { Repository } from './repository.ts';

/** Every hook that `git commit` may run. */
const HOOKS = [
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'post-index-change',
  'reference-transaction',
  'pre-auto-gc',
];

/** Gives `commit` the git options under which the repository's hooks run in the sandbox. Git itself, which signs, stays outside. */
export async function withSandboxedHooks<T>(
  repository: Repository,
  commit: (options: string[]) => Promise<T>,
): Promise<T> {
  const { host } = repository;
  const [hooks = '', gitDir = '', objects = ''] = await repository.ownPaths('hooks', '.', 'objects');
  const facts = await Promise.all(HOOKS.map(async (name) => host.stat(await host.resolve(join(hooks, name)))));
  // Windows has no run bits, and git runs a hook there without.
  const needed = process.platform === 'win32' ? 0o777 : 0o111;
  const present = HOOKS.filter((_, index) => (facts[index]?.mode ?? 0) & needed);
  const wrappers = join(host.privateDir, 'run', newId('hooks'));
  // Also with no hook now, since one may appear before git looks.
  const run = () => commit(['-c', `core.hooksPath=${wrappers}`]);
  if (present.length === 0) return run();

  return host.sandbox.around({ writable: [repository.cwd, gitDir, objects] }, async (launcher) => {
    for (const name of present) {
      // The hook's own git commands must not inherit the option above.
      const script = `#!/bin/sh\nunset GIT_CONFIG_PARAMETERS\nexec ${[...launcher, join(hooks, name)].map(quoted).join(' ')} "$@"\n`;
      await host.write(join(wrappers, name), { mode: 0o100700, data: Buffer.from(script) });
    }
    return run().finally(() => host.remove(wrappers));
  });
}
