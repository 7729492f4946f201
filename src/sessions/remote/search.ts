import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { kindAt, listFiles } from '../../folders/index.ts';
import { quoted } from '../../text/index.ts';
import { defineTool, fitting, locate, RESULT_CHARS } from './calls.ts';

const GREP_MS = 60_000;
const LINE_CHARS = 500;
const MAX_GLOBS = 64;
const MORE = '\n[There is more. Narrow the search.]';

const directory = z.string().optional().describe('Absolute, or relative to the folder, which is the default');

/** `*.{ts,js}` is `*.ts` and `*.js`. A glob without a slash matches a name at any depth. */
function globsOf(glob: string): string[] {
  const plain: string[] = [];
  const open = [glob];
  for (const one of open) {
    const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(one) ?? [];
    if (choices === undefined) plain.push(one.includes('/') ? one.replace(/^\.\//, '') : `**/${one}`);
    else open.push(...choices.split(',').map((choice) => before + choice + after));
    if (open.length > MAX_GLOBS) throw new Error('The glob has too many alternatives.');
  }
  return plain;
}

/** It goes back only to the latest star, so that no pattern can stall the hub as a regular expression could. */
function matches<T>(pattern: T[], items: T[], star: T, same: (part: T, item: T) => boolean): boolean {
  let [at, starAt, resume] = [0, -1, 0];
  for (let index = 0; index < items.length; ) {
    if (pattern[at] === star) [starAt, resume] = [at++, index];
    else if (at < pattern.length && same(pattern[at] as T, items[index] as T)) [at, index] = [at + 1, index + 1];
    else if (starAt < 0) return false;
    else [at, index] = [starAt + 1, ++resume];
  }
  return pattern.slice(at).every((part) => part === star);
}

const matchesGlob = (glob: string, path: string) =>
  matches(glob.split('/'), path.split('/'), '**', (part, name) =>
    matches([...part], [...name], '*', (wanted, letter) => wanted === '?' || wanted === letter),
  );

function listed(lines: string[], none: string, cut = false): string {
  const given = fitting(lines);
  return (given.join('\n') || none) + (cut || given.length < lines.length ? MORE : '');
}

export const list = defineTool({
  label: 'Glob',
  description:
    'List a directory on the host or, with a pattern, find the files below it that match, leaving out what git ignores.',
  input: z.object({
    path: directory,
    pattern: z.string().max(200).optional().describe('A glob with *, **, ? and {a,b}, relative to path: src/**/*.ts'),
  }),
  prepare({ pattern, ...input }, place) {
    const { host } = place;
    const { path, title } = locate(place, input.path);
    return {
      title: `${pattern || '*'} in ${title}`,
      action: { kind: 'read', paths: [path] },
      async perform() {
        if ((await kindAt(host, path)) !== 'directory') throw new Error(`${path} is not a directory.`);
        if (!pattern) {
          const names = (await host.list(path)).map(({ name, kind }) => (kind === 'directory' ? `${name}/` : name));
          return { text: listed(names.sort(), 'The directory is empty.') };
        }
        const globs = globsOf(pattern.startsWith(`${path}/`) ? `.${pattern.slice(path.length)}` : pattern);
        const files = (await listFiles(host, path)).filter((file) => globs.some((glob) => matchesGlob(glob, file)));
        return { text: listed(files.sort(), 'No file matches.') };
      },
    };
  },
});

export const grep = defineTool({
  label: 'Grep',
  description: 'Search the text files on the host, leaving out what git ignores. Gives file:line:text.',
  input: z.object({
    pattern: z.string().min(1).describe('A POSIX extended regular expression, as for grep -E: [0-9], not \\d'),
    path: directory.describe('A directory or a file; by default the folder'),
    glob: z.string().max(200).optional().describe('Only files whose name matches, as *.{ts,tsx}'),
    ignore_case: z.boolean().default(false),
    context: z.int().min(0).max(20).default(0).describe('Lines to give around each match'),
  }),
  prepare({ pattern, glob, ignore_case, context, ...input }, place) {
    const { host } = place;
    const { path, title } = locate(place, input.path);
    const words = (all: string[]) => all.map(quoted).join(' ');
    const flags = words(['-nIHE', ...(ignore_case ? ['-i'] : []), ...(context ? [`-C${context}`] : []), '-e', pattern]);
    const globs = glob ? globsOf(glob) : [];
    // The gate has judged `path` alone.
    if (globs.some((one) => one.startsWith('/') || one.split('/').includes('..')))
      throw new Error('glob must stay below path.');
    // Neither follows a symlink on its way, which could lead out of the folder.
    const git = `git -c core.fsmonitor=false -c core.quotePath=false grep --untracked --no-color --no-recurse-submodules ${flags} -- ${words(globs.map((one) => `:(glob)${one}`))}`;
    const plain = `grep -r --exclude-dir=.git --exclude-dir=node_modules ${words(globs.map((one) => `--include=${basename(one)}`))} ${flags} .`;
    const inDirectory = `git -c core.fsmonitor=false check-ignore -q . 2>/dev/null; if [ $? = 1 ]; then ${git}; else ${plain}; fi`;
    return {
      title: `${pattern} in ${title}`,
      action: { kind: 'read', paths: [path] },
      async perform(signal) {
        const kind = await kindAt(host, path);
        if (kind !== 'directory' && kind !== 'file') throw new Error(`${path} is neither a directory nor a file.`);
        const [cwd, command] =
          kind === 'file' ? [dirname(path), `grep ${flags} ${quoted(`./${basename(path)}`)}`] : [path, inDirectory];
        const enough = new AbortController();
        let output = '';
        const code = await host.shell(`{ ${command}; echo "$?"; } 2>&1 | cut -c 1-${LINE_CHARS}`, {
          cwd,
          launcher: [],
          signal: AbortSignal.any([signal, enough.signal, AbortSignal.timeout(GREP_MS)]),
          onOutput(text) {
            if (output.length > RESULT_CHARS) enough.abort();
            else output += text;
          },
        });
        const lines = output
          .split('\n')
          .slice(0, -1)
          .map((line) => line.replace(/^\.\//, ''));
        if (code === null) return { text: listed(lines, 'The search took too long.', true) };
        // grep also reports an error when it has found matches and could not read one other file.
        const failed = (code > 0 || Number(lines.pop()) > 1) && !lines.some((line) => /:\d+:/.test(line));
        return { text: listed(lines, 'No match.'), failed };
      },
    };
  },
});
