import { mkdir, readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside } from './paths.ts';

/** `conversations` is a directory. Skills, plugins and helper programs lie beside these, and commands need them. */
const PROGRAMS = [
  {
    directory: '.claude',
    variable: 'CLAUDE_CONFIG_DIR',
    conversations: 'projects',
    others: /^(file-history|debug|history\.jsonl|\.credentials\.json)$/,
  },
  {
    directory: '.codex',
    variable: 'CODEX_HOME',
    conversations: 'sessions',
    others: /^(archived_sessions|log|history\.jsonl|auth\.json)$|\.sqlite(-wal)?$/,
  },
  { directory: '.gemini', variable: '', conversations: 'tmp', others: /^oauth_creds\.json$/ },
];

async function recordsIn(home: string, { conversations, others }: (typeof PROGRAMS)[number]): Promise<string[]> {
  // A sandbox is set up once and can close only what exists. This fails where the program has never run.
  await mkdir(join(home, conversations), 0o700).catch(() => {});
  const names = (await readdir(home).catch(() => [])).filter((name) => name === conversations || others.test(name));
  return (await Promise.all(names.map((name) => realpath(join(home, name)).catch(() => [])))).flat();
}

/**
 * Where the agent programs keep their logins and every conversation, with its tool results. No sandboxed command at work
 * in `root` may read them, unless they lie there.
 */
export async function agentRecords(env: Record<string, string>, root: string | undefined): Promise<string[]> {
  const found = PROGRAMS.flatMap((program) =>
    [join(env.HOME ?? homedir(), program.directory), env[program.variable]].map((home) =>
      home ? recordsIn(home, program) : [],
    ),
  );
  const paths = new Set((await Promise.all(found)).flat());
  return [...paths].filter((path) => !root || !(isInside(root, path) || isInside(path, root)));
}
