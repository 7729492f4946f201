import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { DriverOptions, Workplace } from '../driver.ts';

export type Place = Pick<Workplace, 'cwd' | 'trusted'>;

/** What one run of a program needs besides the provider's own arguments and environment. */
export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** Why Crewdeck's tools will be missing, although the program declares that it can use them. */
  withoutTools?: string;
  dispose?(): Promise<void>;
}

/** What a program says about a call outside the protocol's own fields. */
export interface CallFacts {
  /** As `mcp__<server>__<tool>` for an MCP tool. */
  tool?: string;
  command?: string;
  /** Where the command runs: absolute, or from the folder. */
  directory?: string;
  input?: string;
  /** It stays inside the conversation. */
  effect?: 'none';
}

/** The protocol leaves it to an agent when to ask. A preset knows how to make one program ask before every call. */
export interface Preset {
  command: string;
  install: string;
  signIn: { text: string; command: string };
  launch(options: DriverOptions & { command: string }, place: Place): Promise<Launch>;
  factsOf(call: ToolCallUpdate): CallFacts;
}
