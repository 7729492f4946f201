import { type Command, type ParsedScript, parse, type Redirection, type Word, type WordPart } from 'unbash';

export interface ShellWord {
  /** As written. */
  text: string;
  /** Without quoting. */
  value: string;
  /** `literal`: the program gets `value`. `glob`: the shell matches it against file names. `dynamic`: anything. */
  form: 'literal' | 'glob' | 'dynamic';
}

/** One simple command of a command line. */
export interface ShellPart {
  text: string;
  words: ShellWord[];
  /** Whatever else it does, as written: redirections, substitutions, assignments and control flow. */
  extras: string[];
}

type Node = ParsedScript['commands'][number]['command'];

const FIXED = new Set<WordPart['type']>(['Literal', 'SingleQuoted', 'AnsiCQuoted']);
/** These expand without running anything. */
const INERT = new Set<WordPart['type']>([...FIXED, 'Glob', 'SimpleExpansion']);
const MAX_PARSED_CHARS = 100_000;
/** What cmd and PowerShell split as Bash does. To cmd, for one, `echo 'a & del b'` is two commands. */
const PORTABLE = /^(?:[\w ./=+-]|"[\w ./=+-]*"|&&|\|)*$/;

const opaque = (text: string): ShellPart => ({ text, words: [], extras: [text] });

function readWord({ text, value, parts = [] }: Word, extras: string[]): ShellWord {
  const leaves = parts.flatMap((part): readonly WordPart[] => (part.type === 'DoubleQuoted' ? part.parts : [part]));
  for (const leaf of leaves) {
    const listsWords = leaf.type === 'BraceExpansion' && !/[$`(]/.test(leaf.text);
    if (!INERT.has(leaf.type) && !listsWords) extras.push(leaf.text);
  }
  const expanding = leaves.filter((leaf) => !FIXED.has(leaf.type));
  // Of the tilde forms, only the user's own home is known.
  if (/^~[^/]/.test(text) || expanding.some((leaf) => leaf.type !== 'Glob')) return { text, value, form: 'dynamic' };
  return { text, value, form: expanding.length > 0 ? 'glob' : 'literal' };
}

/** Merging or discarding output touches no file. */
function touchesNoFile(redirection: Redirection): boolean {
  if (redirection.type !== 'Redirect' || redirection.descriptor?.type === 'FileDescriptorVariable') return false;
  const target = redirection.target?.text;
  return target === '/dev/null' || (redirection.operator === '>&' && (target === '1' || target === '2'));
}

function readCommand(command: Command, source: string): ShellPart {
  const written = (node: { pos: number; end: number }) => source.slice(node.pos, node.end);
  const part: ShellPart = { text: written(command), words: [], extras: [] };
  for (const node of [...command.prefix, ...(command.name ? [command.name] : []), ...command.suffix]) {
    if (node.type === 'Word') part.words.push(readWord(node, part.extras));
    else if (node.type === 'HereDoc') part.extras.push(written(node) + node.body.text);
    else if (node.type === 'Assignment') part.extras.push(node.text);
    else if (!touchesNoFile(node)) part.extras.push(written(node).replace(/^([^\s>]*[<>]+[&|]?)\s*/, '$1 '));
  }
  return part;
}

function partsOf(node: Node, source: string): ShellPart[] {
  switch (node.type) {
    case 'Command':
      return [readCommand(node, source)];
    case 'AndOr':
    case 'Pipeline':
      return node.commands.flatMap((command) => partsOf(command, source));
    case 'Subshell':
    case 'BraceGroup':
      return node.body.commands.flatMap((statement) => partsOf(statement.command, source));
    default:
      return [opaque(source.slice(node.pos, node.end))];
  }
}

/** Splits a Bash command line. What is not understood becomes one part that only its exact text can cover. */
export function parseShell(source: string): ShellPart[] {
  if (source.length > MAX_PARSED_CHARS) return [opaque(source)];
  if (process.platform === 'win32' && !PORTABLE.test(source)) return [opaque(source)];
  const script = parse(source);
  if (script.errors?.length) return [opaque(source)];
  return script.commands.flatMap((statement) => partsOf(statement.command, source));
}
