import { dirname, join, relative, resolve } from 'node:path';
import { Git, type Repository } from '../../changes/index.ts';
import { type Host, isInside } from '../../folders/index.ts';

const FILE = 0o100644;

export const copyDirectory = (host: Host, projectId: string): string => join(host.privateDir, 'verify', projectId);

export interface Copy {
  /** The project's folder within the copy. */
  cwd: string;
  tree: string;
  gitDir: string;
}

/**
 * Makes the project's private copy hold exactly `sha`, plus its ignored files, which are the cache, and `copyFiles`.
 * Its git directory lies outside it and borrows the user's objects, so what runs in the copy cannot configure this git.
 */
export async function checkOut(
  repository: Repository,
  project: { id: string; root: string; copyFiles: string[] },
  sha: string,
): Promise<Copy> {
  const { host } = repository;
  const base = copyDirectory(host, project.id);
  const [tree, gitDir] = [join(base, 'tree'), join(base, 'git')];
  const put = (path: string, text: string) => host.write(path, { mode: FILE, data: Buffer.from(text) });
  const [objects = '', shallow = ''] = await repository.ownPaths('objects', 'shallow');

  await host.remove(join(tree, '.git'));
  await put(join(tree, '.git'), `gitdir: ${gitDir}\n`);
  const config = ['core.hooksPath=/dev/null', `lfs.storage=${join(dirname(objects), 'lfs')}`, 'gc.auto=0'];
  const git = new Git(host, tree, { GIT_DIR: gitDir, GIT_WORK_TREE: tree }, config);
  await put(join(gitDir, 'objects/info/alternates'), `${objects}\n`);
  if (!(await host.stat(join(gitDir, 'config')))) {
    await git.bytes([
      'init',
      '--quiet',
      '--template=',
      `--object-format=${await repository.text(['rev-parse', '--show-object-format'])}`,
    ]);
  }
  if (await host.stat(shallow)) await host.copy(shallow, join(gitDir, 'shallow'));
  // Neither step reads the last commit, which the user's `git gc` may have removed.
  await host.remove(join(gitDir, 'index.lock'));
  await put(join(gitDir, 'HEAD'), `${sha}\n`);
  await git.bytes(['read-tree', '--reset', '-u', '--no-recurse-submodules', sha]);
  await git.bytes(['clean', '-ffdq']);

  const cwd = join(tree, relative(repository.cwd, project.root));
  for (const name of project.copyFiles) {
    const [from, to] = [await host.resolve(resolve(project.root, name)), resolve(cwd, name)];
    const content = await host.read(from);
    if (!content) throw new Error(`${name}, which is to be copied in, is not a file in the folder`);
    // The commit may have made a directory on the way a symlink.
    if (!isInside(tree, await host.resolve(dirname(to))) || isInside(host.privateDir, from))
      throw new Error(`${name} leads out of the folder`);
    await host.write(to, content);
  }
  return { cwd, tree, gitDir };
}
