import type { RevertResult } from './changes.ts';
import type { Attachment, Session } from './session.ts';
import type { Item } from './transcript.ts';

/** A conversation that an agent program has saved. */
export interface PastConversation {
  providerId: string;
  /** The program's own id. */
  id: string;
  title: string;
  /** The directory that it ran in. */
  path: string;
  updatedAt: number;
}

export interface PastConversations {
  /** Newest first, without those that are sessions already. */
  conversations: PastConversation[];
  /** The providers that could not be asked. */
  problems: { providerId: string; text: string }[];
}

/** Only `done` has changed anything. The others are the answers of the revert. */
export type RewindResult =
  | {
      status: 'done';
      /** The message that was taken back, to be edited and sent again. */
      message: { text: string; attachments: Attachment[] };
      /** The archived session that holds the conversation as it was. */
      keptAs: string;
      revert: Extract<RevertResult, { status: 'done' }> | null;
    }
  | Exclude<RevertResult, { status: 'done' }>;

export interface SessionExport {
  version: 1;
  session: Session;
  folder: { name: string; path: string };
  items: Item[];
}

export const exportFormats = ['markdown', 'json'] as const;

/** A message that began a turn, to which a session can be rewound. */
export const beginsTurn = (item: Item): item is Extract<Item, { type: 'message' }> =>
  item.type === 'message' && !item.steered;
