export const hitKinds = ['session', 'card', 'note', 'report', 'transcript'] as const;
export type HitKind = (typeof hitKinds)[number];

/** Where a hit is. */
export type HitPlace =
  | { kind: 'session' | 'card' | 'report'; id: string }
  /** `id` is the folder's. */
  | { kind: 'note'; id: string; topic: string }
  /** `id` is the session's, and `n` the item's place in its transcript. */
  | { kind: 'transcript'; id: string; n: number };

export type Hit = HitPlace & {
  title: string;
  /** The name of the folder or project. */
  within: string;
  at: number;
  /** The text around the match, unless only the title matched. The parts at odd places are what matched. */
  excerpt: string[];
};
