import { dirname, join } from 'node:path';
import { Refusal } from '../../contract/index.ts';
import { type Host, isInside, isRepositoryOn } from '../../folders/index.ts';
import { INSTRUCTIONS } from '../instructions.ts';

const GUIDES = ['CLAUDE.md', 'AGENTS.md'];
const GUIDE_BYTES = 256 * 1024;

const ancestors = (path: string): string[] => (dirname(path) === path ? [path] : [path, ...ancestors(dirname(path))]);

/** The instruction files from the repository's root down to the folder. */
async function readGuides(host: Host, root: string): Promise<string[]> {
  const chain = ancestors(root);
  const depth = (await Promise.all(chain.map((directory) => isRepositoryOn(host, directory)))).indexOf(true);
  const directories = chain.slice(0, Math.max(0, depth) + 1).reverse();
  async function readGuide(path: string) {
    const real = await host.resolve(path);
    const facts = await host.stat(real);
    // A link could point at any of the account's files.
    if (facts?.kind !== 'file' || facts.size > GUIDE_BYTES || !isInside(directories[0] ?? root, real)) return [];
    return [[String((await host.read(real, facts))?.data), path] as const];
  }
  const found = directories.flatMap((directory) =>
    GUIDES.map((name) =>
      readGuide(join(directory, name)).catch((error: unknown) => {
        if (error instanceof Refusal) throw error;
        return [];
      }),
    ),
  );
  // One of the two is often a link to the other, or a copy.
  return [...new Map((await Promise.all(found)).flat())].map(
    ([text, path]) => `The project's own instructions, from ${path}. The user's words go before them.\n\n${text}`,
  );
}

export async function remoteInstructions(host: Host, hostName: string, root: string): Promise<string> {
  const where = `Your working folder is ${root} on the SSH host "${hostName}". The local working directory that you are told of elsewhere is an empty stand-in: ignore it and its git status. Local file and shell tools, apply_patch among them, are off. Work with remote_read, remote_write, remote_edit, remote_delete, remote_list, remote_grep and remote_shell, which act on the host, as task_spawn does. Before you work in a subdirectory, read its CLAUDE.md or AGENTS.md if it has one. There is no plan file: to offer a plan, write all of it in your reply.`;
  return [INSTRUCTIONS, where, ...(await readGuides(host, root))].join('\n\n');
}
