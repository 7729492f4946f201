import { type Card, cardName, priorities } from '../../contract/index.ts';

export const isOpen = ({ column }: Card): boolean => column !== 'done' && column !== 'wont_do';

const stage = ({ phase, column }: Card) => (phase !== 'idle' ? 0 : column === 'backlog' ? 2 : 1);
const byUrgency = (a: Card, b: Card) =>
  stage(a) - stage(b) || priorities.indexOf(a.priority) - priorities.indexOf(b.priority) || a.number - b.number;

/**
 * Open cards as the dispatcher would start them if each one landed in its turn, then those that wait for the user,
 * then the finished ones, newest first.
 */
export function inStartOrder(cards: ReadonlyMap<string, Card>): Card[] {
  const all = [...cards.values()];
  const open = all.filter(isOpen).sort(byUrgency);
  const dependents = new Map(open.map(({ id }): [string, number[]] => [id, []]));
  const obstacles = open.map(({ phase, blocked, dependsOn }, rank) => {
    if (phase !== 'idle') return 0;
    const unmet = dependsOn.filter((id) => (cards.get(id)?.column ?? 'done') !== 'done');
    for (const id of unmet) dependents.get(id)?.push(rank);
    return unmet.length + Number(blocked !== null);
  });
  const started: Card[] = [];
  for (let rank = obstacles.indexOf(0); rank >= 0; ) {
    const card = open[rank] as Card;
    started.push(card);
    obstacles[rank] = -1;
    let from = rank;
    for (const dependent of dependents.get(card.id) ?? []) {
      obstacles[dependent] = (obstacles[dependent] as number) - 1;
      if (obstacles[dependent] === 0) from = Math.min(from, dependent);
    }
    rank = obstacles.indexOf(0, from);
  }
  const finished = all.filter((card) => !isOpen(card)).sort((a, b) => b.number - a.number);
  return [...started, ...open.filter((_, rank) => obstacles[rank] !== -1), ...finished];
}

/** Every word must occur. `#3` means that card alone. */
export function matcher(filter: string): (card: Card) => boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (card) => {
    const facts = [cardName(card), card.priority, card.workflow, card.blocked !== null && `blocked ${card.blocked}`];
    const text = facts.filter(Boolean).join(' ').toLowerCase();
    return words.every((word) => (/^#\d+$/.test(word) ? word === `#${card.number}` : text.includes(word)));
  };
}
