import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { McpServerConfig, Settings } from '@anthropic-ai/claude-agent-sdk/core';
import * as z from 'zod';
import { isInside, isRepositoryRoot } from '../../folders/index.ts';
import type { Workplace } from '../driver.ts';
import { anchorRule } from './rules.ts';

const MAX_INSTRUCTION_BYTES = 256 * 1024;

const ruleList = z.array(z.string()).catch([]);
const settingsFile = z.object({ permissions: z.object({ allow: ruleList, ask: ruleList, deny: ruleList }) });

export const configDirectory = (env: Record<string, string>) =>
  env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), '.claude');

/** The program also goes on without a file that is missing or is not JSON. */
function readJson(path: string): unknown {
  try {
    return statSync(path).isFile() ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  } catch {
    return undefined;
  }
}

/** From the root down to the directory. */
function lineage(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [...lineage(dirname(directory)), directory];
}

const repositoryOf = (cwd: string) => lineage(cwd).findLast(isRepositoryRoot) ?? cwd;

/**
 * The folder's permission rules that apply; undefined if there are none. Left alone, the program would read none of an
 * untrusted folder's, and would heed allow rules only after its own trust dialog.
 */
export function folderRules({ cwd, trusted }: Workplace): Settings['permissions'] {
  const local = [...new Set([cwd, repositoryOf(cwd)])].map((path) => join(path, '.claude/settings.local.json'));
  const found = [join(cwd, '.claude/settings.json'), ...local].flatMap(
    (path) => settingsFile.safeParse(readJson(path)).data?.permissions ?? [],
  );
  const all = (kind: 'allow' | 'ask' | 'deny') =>
    found.flatMap((rules) => rules[kind].map((rule) => anchorRule(rule, cwd)));
  return found.length > 0 ? { allow: trusted ? all('allow') : [], ask: all('ask'), deny: all('deny') } : undefined;
}

/** What `claude mcp add` saved for this folder. They are the user's own, yet the program loads them as the folder's. */
export function ownServers(cwd: string, env: Record<string, string>): Record<string, McpServerConfig> {
  const config = readJson(join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? homedir(), '.claude.json')) as
    | { projects?: Record<string, { mcpServers?: Record<string, McpServerConfig> }> }
    | undefined;
  return config?.projects?.[repositoryOf(cwd).replaceAll('\\', '/')]?.mcpServers ?? {};
}

/**
 * Hands over the instruction files that the program skips when a folder's settings are off: all but the CLAUDE.md and
 * the rules of the folder itself.
 */
export class SkippedInstructions {
  private readonly visited = new Set<string>();

  constructor(private readonly cwd: string) {}

  /** Those that apply in a directory of the folder and have not been given yet. */
  take(directory: string): string[] {
    if (!isInside(this.cwd, directory)) return [];
    const fresh = lineage(directory).filter((path) => !this.visited.has(path));
    for (const path of fresh) this.visited.add(path);
    return fresh.flatMap((path) => this.read(path));
  }

  /** For when the conversation has lost them. */
  forget(): void {
    this.visited.clear();
  }

  private read(directory: string): string[] {
    const main = existsSync(join(directory, 'CLAUDE.md')) ? 'CLAUDE.md' : 'AGENTS.md';
    const names = directory === this.cwd && main === 'CLAUDE.md' ? [] : [main];
    return [...names, 'CLAUDE.local.md'].flatMap((name) => {
      const path = join(directory, name);
      try {
        const stats = statSync(path);
        // A link could point at any of the user's files.
        if (!stats.isFile() || stats.size > MAX_INSTRUCTION_BYTES || !isInside(directory, realpathSync(path)))
          return [];
        return `Contents of ${path} (project instructions):\n\n${readFileSync(path, 'utf8')}`;
      } catch {
        return [];
      }
    });
  }
}
