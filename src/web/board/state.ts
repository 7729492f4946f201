import type { Session } from '../../contract/index.ts';
import { act } from '../data/api.ts';
import { board } from '../data/live.ts';
import { createPreference } from '../data/store.ts';
import { toast } from '../ui/toast.tsx';
import { orderCards } from './order.ts';

export const boardShape = createPreference<'list' | 'graph'>('board.shape', 'list');
export const compactCards = createPreference('board.compact', false);
export const expandedCards = createPreference<string[]>('board.expanded', []);

const cardsOnBoard = () => board.get()?.sessions.filter((session) => session.onBoard) ?? [];

export function toggleExpanded(id: string): void {
  const present = new Set(cardsOnBoard().map((session) => session.id));
  const open = expandedCards.get().filter((other) => present.has(other));
  expandedCards.set(open.includes(id) ? open.filter((other) => other !== id) : [...open, id]);
}

export const arrange = (sessionIds: string[]) => act('board.arrange', { sessionIds });

const orderByHand = () => orderCards(cardsOnBoard().filter((card) => card.boardRank !== null)).map(({ id }) => id);

export async function orderByActivity(): Promise<void> {
  const before = orderByHand();
  if ((await arrange([])) !== undefined) toast('Ordered by activity', { undo: () => arrange(before) });
}

export async function stow({ id, title, boardRank }: Session): Promise<void> {
  const before = orderByHand();
  if (!(await act('session.update', { id, onBoard: false }))) return;
  toast(`Stowed ${title}`, {
    async undo() {
      if ((await act('session.update', { id, onBoard: true })) && boardRank !== null) await arrange(before);
    },
  });
}
