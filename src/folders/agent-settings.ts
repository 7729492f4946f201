import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { SettingsFile } from '../contract/index.ts';
import { isRepositoryRoot } from './git.ts';

/** What can make an agent program run something or allow a call. Agents, commands and skills may declare hooks. */
const SETTINGS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.mcp.json',
  '.codex/config.toml',
  '.codex/hooks.json',
  '.codex/rules',
  '.gemini',
  'opencode.json',
  'opencode.jsonc',
  '.opencode',
  '.claude/agents',
  '.claude/commands',
  '.claude/skills',
];
const SHOWN_BYTES = 256 * 1024;
const SECRET_SETTING = /((?:key|token|secret|password|authorization)["']?\s*[:=]\s*)"[^"\n]*"/gi;

/** The folder and its parents up to the repository's root, which the programs also read. The home is the user's own. */
function searchedDirectories(folder: string): string[] {
  const chain = [];
  for (let directory = folder; directory !== homedir(); directory = dirname(directory)) {
    chain.push(directory);
    if (isRepositoryRoot(directory)) return chain;
    if (dirname(directory) === directory) break;
  }
  return chain.slice(0, 1);
}

async function hasContent(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  // Claude's sandbox puts empty placeholders at these paths while a command runs.
  return stats?.isDirectory() ? (await readdir(path).catch(() => [])).length > 0 : !!stats?.isFile() && stats.size > 0;
}

/** Paths, relative to the folder, of the agent settings that it brings. */
export async function findAgentSettings(folder: string): Promise<string[]> {
  const paths = searchedDirectories(folder).flatMap((directory) => SETTINGS.map((name) => join(directory, name)));
  const present = await Promise.all(paths.map(hasContent));
  return paths.filter((_, index) => present[index]).map((path) => relative(folder, path));
}

async function show(path: string): Promise<string> {
  const real = await realpath(path);
  // A link could point at any of the user's files.
  if (real !== path) return `(a link to ${real})`;
  const stats = await stat(path);
  if (stats.isDirectory()) return (await readdir(path)).join('\n');
  if (stats.size > SHOWN_BYTES) return `(${stats.size} bytes: too long to show here)`;
  return (await readFile(path, 'utf8')).replace(SECRET_SETTING, (whole, name: string) =>
    // A value that holds a space or a substitution can be a command, which the user must see.
    /"(?:Bearer )?[\w.+/=-]+"$/.test(whole) ? `${name}"(hidden)"` : whole,
  );
}

export async function readAgentSettings(folder: string): Promise<SettingsFile[]> {
  const paths = await findAgentSettings(folder);
  return Promise.all(paths.map(async (path) => ({ path, text: await show(join(folder, path)) })));
}
