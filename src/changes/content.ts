import { createHash } from 'node:crypto';
import { type Conflict, limits } from '../contract/index.ts';
import { type Content, type Host, isLink } from '../folders/index.ts';
import { type Clash, mergeText } from '../text/index.ts';

/** Null: there is no such file. */
export type Version = Content | null;

/** A file's way from one version to another. The path is absolute. */
export interface Transition {
  path: string;
  before: Version;
  after: Version;
}

const SNIFFED_BYTES = 8000;
const READ_AHEAD = 64;
const EXCERPT_CHARS = 4000;

export const TOO_LARGE = `it is over ${limits.changedFileBytes / 2 ** 20} MiB`;

/** Git tells only these three apart. */
export const gitMode = (mode: number): number => (isLink(mode) ? 0o120000 : mode & 0o100 ? 0o100755 : 0o100644);

export const hashOf = (data: Buffer): string => createHash('sha256').update(data).digest('base64url');

export const isBinary = (version: Version): boolean => !!version?.data.subarray(0, SNIFFED_BYTES).includes(0);

export const same = (a: Version, b: Version): boolean =>
  a && b ? gitMode(a.mode) === gitMode(b.mode) && a.data.equals(b.data) : a === b;

/** Joins the steps of one file that follow each other directly, so that what cancels out cannot conflict. */
export function squash(steps: Transition[]): Transition[] {
  const joined: Transition[] = [];
  for (const step of steps) {
    const last = joined.at(-1);
    if (last && same(last.after, step.before)) joined[joined.length - 1] = { ...last, after: step.after };
    else joined.push(step);
  }
  return joined;
}

/** One character for each byte, so that any encoding comes back from a merge exactly. */
export const rawText = (version: Version): string => version?.data.toString('latin1') ?? '';

export async function readWithinLimit(host: Host, path: string): Promise<Version | 'too_large'> {
  const facts = await host.stat(path);
  if (!facts) return null;
  return facts.kind === 'file' && facts.size > limits.changedFileBytes ? 'too_large' : host.read(path, facts);
}

export const batchesOf = <T>(items: T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

/** Asks about some paths ahead, since a remote host answers many requests in the time of one. */
export async function* askEach<Answer>(paths: string[], ask: (path: string) => Promise<Answer>) {
  for (const some of batchesOf(paths, READ_AHEAD))
    yield* await Promise.all(some.map(async (path) => [path, await ask(path)] as const));
}

export const readEach = (host: Host, paths: string[]) => askEach(paths, (path) => readWithinLimit(host, path));

/** `permissions`, with the run bits that `wanted` has or lacks. */
function withKindOf(permissions: number, wanted: number): number {
  if (gitMode(permissions) === gitMode(wanted)) return permissions;
  if (isLink(permissions) || isLink(wanted)) return wanted;
  return wanted & 0o100 ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}

function excerptOf(clashes: Clash[], labels: { ours: string; theirs: string }): string {
  const closed = (text: string) => (text && !text.endsWith('\n') ? `${text}\n` : text);
  const blocks = clashes.map(
    ({ line, ours, theirs }) =>
      `<<<<<<< ${labels.ours}, line ${line}\n${closed(ours)}=======\n${closed(theirs)}>>>>>>> ${labels.theirs}\n`,
  );
  return Buffer.from(blocks.join('').slice(0, EXCERPT_CHARS), 'latin1').toString();
}

export type Clashed = Omit<Conflict, 'path'>;

export const clashed = (result: Version | Clashed): result is Clashed => !!result && 'reason' in result;

/** Carries the change from `base` to `theirs` over to `ours`. `guide` settles the order of two insertions at one place. */
export function mergeVersions(
  { base, ours, theirs, guide }: { base: Version; ours: Version; theirs: Version; guide?: Version },
  labels: { ours: string; theirs: string },
): Version | Clashed {
  const clash = (reason: string) => ({ reason, excerpt: '' });
  if (same(ours, theirs) || same(base, theirs)) return ours;
  if (!ours) return base ? clash('the file is not there') : theirs;
  if (!base) return clash('another file is in its place');
  if (!theirs) return same(ours, base) ? null : clash('the file would go, with changes in it that others made');

  const mode = gitMode(base.mode) === gitMode(theirs.mode) ? ours.mode : withKindOf(ours.mode, theirs.mode);
  const versions = [base, ours, theirs];
  const anyLink = versions.some((version) => isLink(version.mode));
  if (same(ours, base)) return { mode, data: theirs.data };
  if (anyLink) return clash('it is or was a symlink, and others have changed it');
  if (ours.data.equals(base.data)) return { mode, data: theirs.data };
  if (theirs.data.equals(base.data) || theirs.data.equals(ours.data)) return { mode, data: ours.data };
  if (versions.some(isBinary)) return clash('it is a binary file, and others have changed it');
  const merged = mergeText(rawText(base), rawText(ours), rawText(theirs), guide ? rawText(guide) : undefined);
  if (typeof merged === 'string') return { mode, data: Buffer.from(merged, 'latin1') };
  return { reason: 'others have changed the same lines', excerpt: excerptOf(merged, labels) };
}
