import { dirname } from 'node:path';
import type { Conflict } from '../../contract/index.ts';
import { type FileFacts, type Host, isInside } from '../../folders/index.ts';
import {
  askEach,
  type Clashed,
  clashed,
  mergeVersions,
  readWithinLimit,
  same,
  squash,
  TOO_LARGE,
  type Transition,
  type Version,
} from '../content.ts';
import { assertThere } from '../git.ts';
import { groupBy } from '../selection.ts';
import { shownPath } from '../views.ts';

const LABELS = { ours: 'now', theirs: 'wanted' };

type KindAt = (path: string) => Promise<FileFacts['kind'] | undefined>;

/** Many files share their directories, and each question to a remote host is a round trip. */
function once<Answer>(ask: (path: string) => Promise<Answer>): typeof ask {
  const answers = new Map<string, Promise<Answer>>();
  return (path) => {
    const answer = answers.get(path) ?? ask(path);
    answers.set(path, answer);
    return answer;
  };
}

/** Why a file cannot be put at `path` once `removed` are gone. */
async function obstacleAt(kindAt: KindAt, path: string, removed: Set<string>): Promise<string | undefined> {
  const kind = await kindAt(path);
  if (kind === 'other') return 'something that is not a file is in its place';
  // A directory goes with its last file; if it has others, the write fails and everything is put back.
  if (kind === 'directory' && ![...removed].some((gone) => isInside(path, gone))) return 'a directory is in its place';
  for (let above = dirname(path); above !== dirname(above) && !removed.has(above); above = dirname(above)) {
    const parent = await kindAt(above);
    if (parent && parent !== 'directory') return `${above} is no longer a directory`;
  }
  return undefined;
}

/** Works out what the disk would hold with each of `wanted` applied to it in order, and writes nothing. */
export async function planWrites(
  host: Host,
  root: string,
  wanted: Transition[],
): Promise<{ writes: Transition[]; conflicts: Conflict[] }> {
  await assertThere(host, root);
  const writes: Transition[] = [];
  const conflicts: Conflict[] = [];
  const resolve = once(host.resolve);
  // A file behind a symlink is not the one that was recorded.
  const currentVersion = async (path: string) =>
    (await resolve(dirname(path))) === dirname(path) ? readWithinLimit(host, path) : null;
  const byPath = groupBy(wanted, (step) => step.path);
  for await (const [path, before] of askEach([...byPath.keys()], currentVersion)) {
    let after: Version | Clashed = before === 'too_large' ? { reason: `${TOO_LARGE} now`, excerpt: '' } : before;
    for (const step of squash(byPath.get(path) ?? []))
      if (!clashed(after)) after = mergeVersions({ base: step.before, ours: after, theirs: step.after }, LABELS);
    if (clashed(after)) conflicts.push({ path: shownPath(root, path), ...after });
    else if (before !== 'too_large' && !same(before, after)) writes.push({ path, before, after });
  }
  const removed = new Set(writes.flatMap(({ path, after }) => (after ? [] : path)));
  const kindAt: KindAt = once(async (path) => (await host.stat(path))?.kind);
  const added = writes.flatMap(({ path, before }) => (before ? [] : path));
  for await (const [path, reason] of askEach(added, (path) => obstacleAt(kindAt, path, removed)))
    if (reason) conflicts.push({ path: shownPath(root, path), reason, excerpt: '' });
  return { writes, conflicts };
}

export const reversed = ({ path, before, after }: Transition): Transition => ({ path, before: after, after: before });
