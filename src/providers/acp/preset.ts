import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Todo } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import type { DriverOptions, Workplace } from '../driver.ts';

export type Place = Pick<Workplace, 'cwd' | 'trusted'>;

/** What one run of a program needs besides the provider's own arguments and environment. */
export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** Why Crewdeck's tools will be missing, although the program declares that it can use them. */
  withoutTools?: string;
  /** Files from `stage`, removed when the program ends. */
  staged: string[];
}

/** What a program says about a call outside the protocol's own fields. */
export interface CallFacts {
  /** As `mcp__<server>__<tool>` for an MCP tool. */
  tool?: string;
  command?: string;
  /** Where the command runs: absolute, or from the folder. */
  directory?: string;
  input?: string;
  /** Set for a tool that touches no file, whatever its kind says. */
  effect?: 'none' | 'reads';
  /** The edit is fitted to the file as it is once allowed, and does not replace it. */
  fitted?: boolean;
  todos?: Todo[];
}

/** The protocol leaves it to an agent when to ask. A preset knows how to make one program ask before every call. */
export interface Preset {
  command: string;
  install: string;
  signIn: { text: string; command: string };
  launch(options: DriverOptions & { command: string }, place: Place): Promise<Launch>;
  factsOf(call: ToolCallUpdate): CallFacts;
  /** Its requests lack a call's input, which comes with the update that has it `in_progress`, before or after. */
  asksEarly?: boolean;
}

/** The first of `names` in the folder or a parent. What is in the home or above it is the user's own. */
export function findUpwards(folder: string, home: string, names: string[]): string | undefined {
  if (folder === home || folder === dirname(folder)) return undefined;
  return names.map((name) => join(folder, name)).find(existsSync) ?? findUpwards(dirname(folder), home, names);
}

/** Writes a file for the program to load, where no agent's tool can change it. */
export async function stage(dataDir: string, extension: string, text: string): Promise<string> {
  const path = join(dataDir, 'run', `${newId('acp')}.${extension}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  return path;
}
