import type { Context } from '../context.ts';

/**
 * Brings a card to rest: no worker runs, nothing lands and nobody is asked. One that was at work is blocked with
 * `reason` from the first moment, so that neither the dispatcher nor a crash can start it again. Says whether it was.
 */
export async function halt(
  { store, cards, sessions, signOffs, landing }: Context,
  cardId: string,
  reason: string,
): Promise<boolean> {
  const card = cards.row(cardId);
  if (card.phase === 'idle' && !(card.workerId && sessions.find(card.workerId)?.turn)) return false;
  store.transaction(() => {
    cards.update(card, { phase: 'idle', blocked: card.phase === 'shelving' ? card.blocked : reason, note: null });
    signOffs.withdraw(cardId);
  });
  await Promise.all([card.workerId && sessions.stop(card.workerId), landing.cancel(cardId)]);
  return card.phase !== 'shelving';
}
