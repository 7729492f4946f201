import type { Version } from '../content.ts';
import { ignoredIf } from '../ignores.ts';
import type { PrivateRepository } from './repository.ts';
import type { Rules } from './scanner.ts';

/**
 * Those of `added` that an earlier scan would have ignored. They may have been there all along, so they are not known to
 * be new. `replaced` has what each `.gitignore` that has changed since held then.
 */
export async function unveiled(
  { git, gitDir, top }: PrivateRepository,
  added: string[],
  { earlier, later, replaced }: { earlier: Rules; later: Rules; replaced: Map<string, Version> },
): Promise<Set<string>> {
  const { host } = git;
  const forced = added.filter((path) => later.forced.has(path) && !earlier.forced.has(path));
  if (added.length === 0 || (replaced.size === 0 && earlier.excludes === later.excludes)) return new Set(forced);

  const ignored = await ignoredIf({ host, top, gitDir }, added, { replaced, excludes: earlier.excludes });
  return new Set([...forced, ...ignored.filter((path) => !earlier.forced.has(path))]);
}
