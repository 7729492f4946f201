import { basename } from 'node:path';
import { parseShell, type ShellPart } from './shell.ts';

type Accepts = (args: string[]) => boolean;

const any: Accepts = () => true;
const without =
  (pattern: RegExp): Accepts =>
  (args) =>
    !args.some((arg) => pattern.test(arg));
const only =
  (pattern: RegExp): Accepts =>
  (args) =>
    args.every((arg) => pattern.test(arg));

// Git and the GNU tools accept any unambiguous start of a long option, so these patterns match starts.
const gitReader = without(/^(--(ou|ext|textc|op|no-ind|show-sig|he)|-[a-zA-Z]*O)/);
const GIT_READERS = new Map<string, Accepts>([
  ...'status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog merge-base'
    .split(' ')
    .map((name) => [name, gitReader] as const),
  ['branch', only(/^(-[arv]+|--(all|list|remotes|show-current))$/)],
  ['remote', only(/^-v$/)],
  ['stash', (args) => args.join(' ') === 'list'],
]);

/** Programs that cannot write or run anything, whatever their arguments. Only these may be given a glob. */
const PLAIN_READERS = new Set('ls cat head tail wc stat cut nl tac cmp comm du df grep realpath readlink'.split(' '));
/** Their arguments are not paths. */
const TALKERS = new Set('echo pwd true false which whoami id uname basename dirname tr seq sleep'.split(' '));
/** Options that follow links out of a tree, or take file names from elsewhere. */
const reachesFurther = /^(--(files0|der)|-[a-zA-Z]*L)/;

const READERS = new Map<string, Accepts>([
  ...[...TALKERS].map((name) => [name, any] as const),
  ...[...PLAIN_READERS].map((name) => [name, without(reachesFurther)] as const),
  ['grep', without(/^(--der|-[a-zA-Z]*R)/)],
  ['cd', (args) => args.length === 1 && !args[0]?.startsWith('-')],
  ['date', only(/^(\+|-u$)/)],
  ['diff', only(/^([^-]|-[uqwb]+$)/)],
  ['find', without(/^-(exec|ok|delete|fprint|fls|files0|follow|L)/)],
  ['rg', without(/^(--(pre|hostname-bin|search-zip|follow)|-[a-zA-Z]*[zL])/)],
  ['sort', only(/^([^-]|-[bdfghnruV]+$|-[kt])/)],
  ['uniq', only(/^-[cdui]+$/)],
  [
    'sed',
    ([flag, script, ...files]) => flag === '-n' && /^\d+(,(\d+|\$))?p$/.test(script ?? '') && without(/^-/)(files),
  ],
  [
    'git',
    (args) => {
      const [subcommand = '', ...rest] = args[0] === '--no-pager' ? args.slice(1) : args;
      return GIT_READERS.get(subcommand)?.(rest) ?? false;
    },
  ],
]);

/** Whether a part is known to change nothing. */
export function isReadOnly({ words, extras }: ShellPart): boolean {
  const [program = '', ...args] = words.map((word) => word.value);
  const known = words.every(({ form }) => form === 'literal' || (form === 'glob' && PLAIN_READERS.has(program)));
  return extras.length === 0 && known && !!READERS.get(program)?.(args);
}

export const takesPaths = ({ words }: ShellPart): boolean => !TALKERS.has(words[0]?.value ?? '');

const WHOLE_TREE = /^(\.\/?|:\/|\*)$/;
const TREE_REWRITERS = new Map<string, Accepts>([
  ['stash', ([action]) => action !== 'list' && action !== 'show'],
  ['reset', (args) => args.some((arg) => /^--(h|me|k)/.test(arg))],
  ['switch', any],
  ['clean', without(/^(--dry-run|-[a-zA-Z]*n[a-zA-Z]*)$/)],
  ['checkout', (args) => !args.includes('--') || args.some((arg) => WHOLE_TREE.test(arg))],
  ['restore', (args) => args.some((arg) => WHOLE_TREE.test(arg))],
  ['rebase', (args) => args.includes('--autostash')],
  ['pull', (args) => args.includes('--autostash')],
]);
const GIT_OPTIONS_WITH_VALUE = new Set(['-C', '-c', '--git-dir', '--work-tree', '--namespace']);
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'eval']);
const BRANCH_MOVERS = new Map(
  'commit merge rebase cherry-pick revert am pull push'.split(' ').map((name) => [name, any]),
);

/** Whether a part runs one of these git subcommands, also through `env`, `sudo` or a shell. */
function runsGit(subcommands: Map<string, Accepts>, { words, extras }: ShellPart): boolean {
  const mention = new RegExp(
    `\\bgit\\s+(?:-\\S+\\s+(?:\\S+\\s+)?){0,5}(${[...subcommands.keys()].join('|')})(?![\\w-])`,
  );
  if (extras.some((extra) => mention.test(extra))) return true;
  const values = words.map((word) => word.value);
  const shell = values.findIndex((value) => SHELLS.has(basename(value)));
  const inner = shell < 0 ? [] : values.slice(shell + 1).flatMap(parseShell);
  if (inner.some((part) => runsGit(subcommands, part))) return true;
  let at = values.findIndex((value) => basename(value) === 'git') + 1;
  if (at === 0) return false;
  while (values[at]?.startsWith('-')) at += GIT_OPTIONS_WITH_VALUE.has(values[at] ?? '') ? 2 : 1;
  return subcommands.get(values[at] ?? '')?.(values.slice(at + 1)) ?? false;
}

export const rewritesTree = (part: ShellPart): boolean => runsGit(TREE_REWRITERS, part);

export const movesBranch = (part: ShellPart): boolean => runsGit(BRANCH_MOVERS, part);
