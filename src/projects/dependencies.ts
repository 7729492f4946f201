import { eq } from 'drizzle-orm';
import { cardName, Refusal } from '../contract/index.ts';
import type { CardRow } from './card-records.ts';
import type { Context } from './context.ts';
import { cardDependencies } from './tables.ts';

const SHOWN_LINKS = 12;

const refuse = (problem: string) => new Refusal('invalid', `dependsOn: ${problem}.`, 'dependsOn');

function resolve({ cards }: Context, card: CardRow, ref: string): CardRow {
  const number = /^#?(\d{1,9})$/.exec(ref.trim())?.[1];
  const other = number ? cards.numbered(card.projectId, Number(number)) : cards.find(ref.trim());
  if (!other) throw refuse(`there is no card "${ref}"`);
  if (other.projectId !== card.projectId) throw refuse(`"${other.title}" is a card of another project`);
  return other;
}

/** A way from `card` through one of `wanted` back to `card`, if there is one. It is sought among the card's dependents, of which a new card has none. */
function findCycle({ store }: Context, card: CardRow, wanted: Set<string>): string[] | undefined {
  /** For each card that needs this one, the next on its way here. */
  const next = new Map<string, string | undefined>([[card.id, undefined]]);
  for (const id of next.keys()) {
    if (wanted.has(id)) {
      const cycle = [card.id];
      for (let at: string | undefined = id; at; at = next.get(at)) cycle.push(at);
      return cycle;
    }
    for (const { cardId } of store.db.select().from(cardDependencies).where(eq(cardDependencies.dependsOn, id)).all()) {
      if (!next.has(cardId)) next.set(cardId, id);
    }
  }
  return undefined;
}

export function setDependencies(context: Context, card: CardRow, refs: string[]): void {
  const { store, cards } = context;
  const wanted = new Set(refs.map((ref) => resolve(context, card, ref).id));
  const cycle = findCycle(context, card, wanted);
  if (cycle) {
    const links = cycle.length > SHOWN_LINKS ? [...cycle.slice(0, SHOWN_LINKS - 2), '', card.id] : cycle;
    throw refuse(`that would make a cycle: ${links.map((id) => (id ? cardName(cards.row(id)) : '…')).join(' → ')}`);
  }
  store.db.delete(cardDependencies).where(eq(cardDependencies.cardId, card.id)).run();
  for (const dependsOn of wanted) store.db.insert(cardDependencies).values({ cardId: card.id, dependsOn }).run();
  cards.touch(card.id);
}
