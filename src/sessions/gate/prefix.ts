import { basename } from 'node:path';
import { parseShell, type ShellPart, type ShellWord } from './shell.ts';

/** Programs whose first words name what they do. For any other, only the arguments as a whole say that. */
const WITH_SUBCOMMANDS = new Set(
  'git gh npm pnpm yarn bun npx bunx deno cargo go make just docker kubectl pip pip3 uv poetry bundle mvn gradle gradlew dotnet composer mix rake swift terraform'.split(
    ' ',
  ),
);
/** Subcommands that run whatever comes next. */
const RUNNERS = new Set(['run', 'exec', 'x', 'dlx', 'compose', 'pr', 'issue', 'repo', 'pip']);
const CHECKERS = new Set('pytest vitest jest tsc eslint biome prettier ruff mypy rspec phpunit'.split(' '));
/** What these do is up to the words that follow, so as a prefix they would allow anything. */
const OPEN_ENDED =
  /^((ba|da|z|k|fi)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|env|xargs|sudo|git|p?npm|yarn)( run| -\w*)*$/;

const sameWord = (a: ShellWord, b: ShellWord | undefined) =>
  a.form === b?.form && (a.form === 'literal' ? a.value === b.value : a.text === b.text);

/** Whether `part` starts with the words of `prefix` and has no redirection or substitution that `prefix` does not name. */
export function prefixCovers(prefix: string, part: ShellPart): boolean {
  const [rule, ...more] = parseShell(prefix);
  if (!rule || more.length > 0) return false;
  if (rule.words.length === 0) return rule.text === part.text;
  return (
    rule.words.every((word, index) => sameWord(word, part.words[index])) &&
    part.extras.every((extra) => rule.extras.includes(extra))
  );
}

export function isOpenEnded({ words: [program, ...args] }: ShellPart): boolean {
  return OPEN_ENDED.test([basename(program?.value ?? ''), ...args.map((word) => word.value)].join(' '));
}

/** The prefix that "Always allow" offers for a part: `npm run build` for `npm run build -- --watch`. */
export function suggestPrefix(part: ShellPart): string {
  if (part.extras.length > 0) return part.text;
  const texts = part.words.map((word) => word.text);
  const program = basename(part.words[0]?.value ?? '');
  if (CHECKERS.has(program)) return texts[0] ?? part.text;
  const named = texts.slice(1, RUNNERS.has(texts[1] ?? '') ? 3 : 2);
  const hasSubcommand = WITH_SUBCOMMANDS.has(program) && named.every((text) => /^[a-z][\w:.-]*$/i.test(text));
  return (hasSubcommand ? [texts[0], ...named] : texts).join(' ');
}
