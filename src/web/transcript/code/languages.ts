/** Each grammar, with the other names and file endings that stand for it. Every entry is a file in the build. */
const GRAMMARS = {
  c: ['h'],
  cpp: ['cc', 'hpp', 'c++'],
  csharp: ['cs', 'c#'],
  css: ['scss', 'less'],
  diff: ['patch'],
  docker: ['dockerfile'],
  go: ['golang'],
  html: ['htm', 'vue', 'svelte'],
  ini: ['conf', 'env', 'properties'],
  java: [],
  json: ['jsonc', 'json5', 'jsonl'],
  kotlin: ['kt', 'kts'],
  lua: [],
  make: ['makefile', 'mk'],
  markdown: ['md', 'mdx'],
  php: [],
  python: ['py', 'pyi'],
  ruby: ['rb', 'gemfile'],
  rust: ['rs'],
  shellscript: ['sh', 'bash', 'zsh', 'shell', 'console'],
  sql: [],
  swift: [],
  terraform: ['tf', 'hcl'],
  toml: [],
  tsx: ['jsx', 'js', 'mjs', 'cjs', 'javascript'],
  typescript: ['ts', 'mts', 'cts'],
  xml: ['svg'],
  yaml: ['yml'],
} satisfies Record<string, string[]>;

export type Language = keyof typeof GRAMMARS;

const byName = new Map(
  Object.entries(GRAMMARS).flatMap(([language, names]) =>
    [language, ...names].map((name) => [name, language as Language]),
  ),
);

/** Takes a fence's label or a file's path. */
export const languageOf = (name: string): Language | undefined =>
  byName.get(name.toLowerCase().split(/[./]/).at(-1) ?? '');
