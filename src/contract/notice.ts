export const noticeKinds = ['approval', 'error', 'paused', 'turn', 'card', 'goal', 'budget'] as const;
export type NoticeKind = (typeof noticeKinds)[number];
export const noticeKindNames: Record<NoticeKind, string> = {
  approval: 'Approvals and questions',
  error: 'Errors and blocked cards',
  paused: 'Paused projects and orchestrators',
  turn: 'Finished turns',
  card: 'Finished cards',
  goal: 'Finished goals',
  budget: 'Budgets',
};

export const webhookFormats = ['json', 'slack', 'ntfy'] as const;
export type WebhookFormat = (typeof webhookFormats)[number];

/** Something that the user may want to be told of. */
export interface Notice {
  kind: NoticeKind;
  title: string;
  body: string;
  /** The view that shows it. */
  path: string;
}

/** One or more notices as a single message. */
export interface Digest {
  /** The same in the page and in a push, so that a browser that gets both shows one. */
  id: string;
  title: string;
  body: string;
  path: string;
}

/** A place that notices go to. Its address is a secret, and never leaves the hub. */
export interface Channel {
  id: string;
  /** A webhook's host, or the name that a browser gave itself. */
  name: string;
  type: 'browser' | WebhookFormat;
  kinds: NoticeKind[];
  /** A browser that is also reached with its tabs closed. */
  push: boolean;
  /** Why the last delivery failed. */
  problem: string | null;
}
