import type { Session } from '../../contract/index.ts';

type Placed = Pick<Session, 'id' | 'state' | 'boardRank' | 'activityAt'>;

const rankOf = ({ boardRank }: Placed) => boardRank ?? Number.MAX_SAFE_INTEGER;
const urgencyOf = ({ state }: Placed) => (state === 'awaiting_approval' ? 2 : state === 'error' ? 1 : 0);

/** Cards placed by hand keep their places. The rest follow: those that need the user, then the latest activity. */
export function orderCards<Card extends Placed>(cards: Card[]): Card[] {
  return cards.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) || urgencyOf(b) - urgencyOf(a) || b.activityAt - a.activityAt || (a.id < b.id ? -1 : 1),
  );
}

/** `ids` with `id` at index `to`, or as near to it as the list allows. */
export function moveCard(ids: string[], id: string, to: number): string[] {
  return ids.filter((other) => other !== id).toSpliced(Math.max(to, 0), 0, id);
}

/** Moves a card by so many places. */
export type Move = (id: string, by: number) => void;
