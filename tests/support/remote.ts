import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Deck } from './deck.ts';
import { startSshd } from './sshd.ts';
import { type World, writeFiles } from './world.ts';

/**
 * An SSH host with a disk of its own. Its sshd runs in a mount namespace, so `root` exists for it and not for the hub:
 * whatever reaches the folder has gone over SSH. The test itself gets at the files through `disk`.
 */
export async function startBox(
  files: Record<string, string | Buffer> = {},
  { git = true, config = [] as string[] } = {},
) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'crewdeck-box-')));
  const [root, disk] = [join(base, 'srv/app'), join(base, 'disk/app')];
  for (const directory of [join(base, 'srv'), disk]) mkdirSync(directory, { recursive: true });
  const withoutGit = git ? [] : ['--bind', join(base, 'empty'), realpathSync('/usr/bin/git')];
  writeFiles(base, { empty: '' });
  const launcher = ['bwrap', '--dev-bind', '/', '/', '--bind', join(base, 'disk'), join(base, 'srv'), ...withoutGit];
  const sshd = await startSshd({ config, launcher });
  writeFiles(sshd.home, {
    '.gitconfig': '[user]\nname = Box User\nemail = box@example.test\n[init]\ndefaultBranch = main\n',
  });
  const env = { PATH: '/usr/bin:/bin', HOME: sshd.home };
  const box = {
    sshd,
    root,
    disk,
    read: (name: string) => readFileSync(join(disk, name), 'utf8'),
    exists: (name: string) => existsSync(join(disk, name)),
    write: (more: typeof files) => writeFiles(disk, more),
    git: (...args: string[]) => execFileSync('git', args, { cwd: disk, env, encoding: 'utf8', stdio: 'pipe' }),
    /** Adds the connection `box` and the folder `app`. */
    async register(call: Deck['call'], world: World) {
      await sshd.register(call, world.home);
      return call('folder.add', { connection: 'box', path: root });
    },
    close() {
      sshd.close();
      rmSync(base, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  box.write(files);
  if (git) for (const args of [['init'], ['add', '.'], ['commit', '--allow-empty', '-m', 'First']]) box.git(...args);
  return box;
}
