export const providerKinds = ['claude', 'codex', 'acp', 'scripted'] as const;
export type ProviderKind = (typeof providerKinds)[number];

/** The ACP agents that Crewdeck can make ask before every call. Each is named as its command is. */
export const acpPresets = ['gemini', 'opencode'] as const;
export type AcpPreset = (typeof acpPresets)[number];

export interface Provider {
  /** Also its name. */
  id: string;
  kind: ProviderKind;
  /** Only for the kind `acp`. */
  preset: AcpPreset | null;
  builtIn: boolean;
  /** The program to run in place of the kind's own; for `scripted`, a script file. */
  command: string | null;
  args: string[];
  /** The values are secrets and never leave the hub. */
  envNames: string[];
  concurrency: number;
}

export interface Model {
  id: string;
  name: string;
  description: string;
  isDefault: boolean;
  /** Reasoning efforts, weakest first; empty where the model has no such setting. */
  efforts: string[];
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  description: string;
  argumentHint: string;
}

/** One finding of `crewdeck doctor`. */
export interface Check {
  /** A provider's id, or `system`. */
  subject: string;
  topic: 'program' | 'login' | 'abilities' | 'sandbox' | 'git';
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  /** How to mend it: a sentence, and a command to run where there is one. */
  fix?: { text: string; command?: string };
}

/** Set in the environment of everything that an agent runs. */
export const AGENT_VARIABLE = 'CREWDECK_AGENT';
/** In that variable, marks the user's own terminals, which end with the hub as agents do but have the user's rights. */
export const USER_BRANCH = 'user';
