import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type ConnectionAction, Refusal, type ToolAction } from '../../contract/index.ts';
import { type Disk, expandHome, fromDirectory, isInside, isRepositoryOn } from '../../folders/index.ts';
import type { InspectedPart, Inspection, Place, Target } from './decide.ts';
import { isReadOnly, movesBranch, rewritesTree, takesPaths } from './programs.ts';
import { parseShell, type ShellPart, type ShellWord } from './shell.ts';

export interface Surroundings {
  root: string;
  host: Disk;
  /** The copies of the session's attachments. */
  attachments: string | undefined;
  othersHaveWork(): Promise<boolean>;
}

/** A path that cannot be looked at names nothing, but a host that does not answer must not make a command look harmless. */
function unlessLost(error: unknown): undefined {
  if (error instanceof Refusal) throw error;
}

const GUARDED = new Set([
  '.git',
  '.claude',
  '.claude.json',
  '.codex',
  '.gemini',
  '.opencode',
  'opencode.json',
  'opencode.jsonc',
  '.mcp.json',
]);
const PRINTERS = new Set(['cat', 'nl', 'sed', 'head', 'tail']);
const GLOB = /[*?[]/;
const MAX_DIRECTORIES = 16;

/** Disks that ignore letter case, and Windows, which ignores trailing dots and spaces, have many spellings of `.git`. */
const isGuarded = (root: string, path: string) =>
  [basename(root), ...relative(root, path).split(sep)].some((name) =>
    GUARDED.has(name.toLowerCase().replace(/[. ]+$/, '')),
  );

function placeOf(real: string, use: 'read' | 'write', { root, host, attachments }: Surroundings): Place {
  const dataDir = host.privateDir;
  if (isInside(dataDir, real)) return 'data';
  if (use === 'read' && attachments && isInside(attachments, real)) return 'folder';
  // A search from above the data folder would go through it.
  if (!isInside(root, real) || isInside(real, dataDir)) return 'outside';
  return isGuarded(root, real) ? 'guarded' : 'folder';
}

/** Programs differ on whether `..` is folded before or after symlinks, so a path is judged both ways. */
async function locate(path: string, use: 'read' | 'write', around: Surroundings): Promise<Target[]> {
  const named = fromDirectory(around.root, path);
  const reals = await Promise.all(
    [...new Set([named, resolve(named)])].map((spelling) => around.host.resolve(spelling)),
  );
  return reals.map((real) => {
    const place = placeOf(real, use, around);
    return { path: real, place: place === 'folder' && isGuarded(around.root, named) ? 'guarded' : place };
  });
}

/** Those of `paths` that are there. */
async function existing(host: Disk, paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => host.stat(path).catch(unlessLost)));
  return paths.filter((_, index) => found[index]);
}

/** Every existing file that a word may name. Undefined: that cannot be told. */
async function filesNamedBy({ value, form }: ShellWord, cwd: string, host: Disk): Promise<string[] | undefined> {
  const at = (path: string) => fromDirectory(cwd, expandHome(path, host.home));
  if (form !== 'glob') {
    const spellings = value.startsWith('-')
      ? [value, value.slice(2), value.replace(/^[^=]*=/, ''), value.replace(/^[^/]*/, '')]
      : [value];
    return existing(host, spellings.filter(Boolean).map(at));
  }
  if (GLOB.test(dirname(value)) || basename(value).startsWith('.')) return undefined;
  const directory = at(dirname(value));
  const entries = (await host.list(directory).catch(unlessLost)) ?? [];
  if (entries.some((entry) => entry.name.startsWith('-'))) return undefined;
  return [directory, ...entries.filter((entry) => entry.kind === 'link').map((entry) => directory + sep + entry.name)];
}

/** Git takes a directory that holds a HEAD for a repository, and runs what that one's config names. */
async function mayBeBareRepository(directory: string, around: Surroundings): Promise<boolean> {
  const { root, host } = around;
  if (!isInside(root, directory) || (await isRepositoryOn(host, directory))) return false;
  if ((await existing(host, [join(directory, 'HEAD')])).length > 0) return true;
  return directory !== root && mayBeBareRepository(dirname(directory), around);
}

async function placesOf(part: ShellPart, directories: string[], around: Surroundings): Promise<Set<Place>> {
  const places = new Set<Place>();
  if (!takesPaths(part)) return places;
  const args = part.words.slice(1);
  const searchesHere = ['grep', 'rg', 'find', 'du'].includes(part.words[0]?.value ?? '');
  for (const directory of directories) {
    if (searchesHere || !isInside(around.root, directory)) places.add(placeOf(directory, 'read', around));
    const named = await Promise.all(args.map((word) => filesNamedBy(word, directory, around.host)));
    if (named.includes(undefined)) places.add('outside');
    const reals = await Promise.all(named.flatMap((files = []) => files.map((file) => around.host.resolve(file))));
    for (const real of reals) places.add(placeOf(real, 'read', around));
  }
  return places;
}

async function inspectCommand(
  action: Extract<ToolAction, { kind: 'command' }>,
  around: Surroundings,
): Promise<Inspection> {
  const cwd = await around.host.resolve(fromDirectory(around.root, action.cwd));
  // A `cd` may or may not have run, so each later part is judged from every directory so far.
  let directories = [cwd];
  let namesData = action.command.includes(around.host.privateDir + sep);
  const parts: InspectedPart[] = [];
  const shownFiles: string[] = [];
  for (const part of parseShell(action.command)) {
    const [program, target] = part.words.map((word) => word.value);
    const places = await placesOf(part, directories, around);
    namesData ||= places.has('data');
    const readOnly =
      isReadOnly(part) &&
      directories.length <= MAX_DIRECTORIES &&
      !(
        program === 'git' &&
        (await Promise.all(directories.map((directory) => mayBeBareRepository(directory, around)))).includes(true)
      );
    parts.push({ ...part, effect: !readOnly ? 'unknown' : places.has('outside') ? 'reads_outside' : 'reads_folder' });
    if (readOnly && PRINTERS.has(program ?? '')) {
      shownFiles.push(...part.words.slice(1).map(({ value }) => fromDirectory(directories.at(-1) ?? cwd, value)));
    }
    if (program === 'cd' && target && directories.length <= MAX_DIRECTORIES) {
      const entered = await existing(
        around.host,
        directories.map((directory) => resolve(directory, expandHome(target, around.host.home))),
      );
      directories = [
        ...new Set([...directories, ...(await Promise.all(entered.map((path) => around.host.resolve(path))))]),
      ];
    }
  }
  const endangersOthers = parts.some(rewritesTree) && (await around.othersHaveWork());
  const runsOutside = !isInside(around.root, cwd);
  return {
    kind: 'command',
    sandbox: action.sandbox,
    parts,
    shownFiles,
    runsOutside,
    namesData,
    movesBranch: parts.some(movesBranch),
    endangersOthers,
  };
}

/** Gathers the facts that `decide` needs. */
export async function inspect(
  tool: string,
  action: ToolAction | ConnectionAction,
  around: Surroundings,
): Promise<Inspection> {
  if (action.kind === 'connection')
    return { ...action, parts: action.language === 'shell' ? parseShell(action.text) : [] };
  if (action.kind === 'other') return { kind: 'other', tool, effect: action.effect };
  if (action.kind === 'command') return inspectCommand(action, around);
  const paths =
    action.kind === 'read'
      ? action.paths
      : action.edits.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : path));
  const targets = await Promise.all(paths.map((path) => locate(path, action.kind, around)));
  return { kind: action.kind, targets: targets.flat() };
}
