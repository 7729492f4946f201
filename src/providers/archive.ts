import type { ItemBody, PastConversation } from '../contract/index.ts';

/** The end of a turn in a program's saved conversation. `at` is the program's own mark; null is before any message. */
export interface Bookmark {
  nativeId: string;
  at: string | null;
}

export type PastItem = { at: number } & (
  | { type: 'message'; text: string }
  | { type: 'text' | 'thinking'; text: string }
  | Extract<ItemBody, { type: 'tool' | 'compaction' | 'notice' }>
);

export interface PastTurn {
  items: PastItem[];
  /** The `at` of its bookmark. */
  end?: string;
}

export type Saved = Omit<PastConversation, 'providerId'>;

/** The conversations that a program has saved, reached through its own API. Nothing here alters one. */
export interface Archive {
  list(): Promise<Saved[]>;
  read(nativeId: string): Promise<Saved & { turns: PastTurn[] }>;
  /** Saves a copy that ends with the mark `at`, and gives its id. */
  fork(nativeId: string, at: string): Promise<string>;
  /** What resumes it in a terminal. `env` says where the program keeps its files, and holds no secret. */
  terminal(nativeId: string, writes: boolean): { words: string[]; env: Record<string, string | undefined> };
}
