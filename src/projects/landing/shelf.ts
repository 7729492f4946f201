import { Busy } from '../../changes/index.ts';
import { type Conflict, messageOf, Refusal } from '../../contract/index.ts';
import type { CardRow } from '../card-records.ts';
import type { Context } from '../context.ts';
import { GO_ON } from '../prompts.ts';

const describe = (conflicts: Conflict[]) => conflicts.map(({ path, reason }) => `${path}: ${reason}`).join('; ');

/** Only `Busy` is worth waiting out. */
const explain = (error: unknown): string => {
  if (error instanceof Busy) throw error;
  return messageOf(error);
};

/** Takes the changes of a card that stops without landing out of the folder. Gives the card's new state. */
export async function shelve({ workOf }: Context, card: CardRow): Promise<Partial<CardRow>> {
  const work = workOf(card.id);
  if (work.changeSets().some(({ open }) => open)) throw new Busy("Shelving waits for its worker's turn to end.");
  const result = await work.shelve(card.id).catch(explain);
  const reason = card.column === 'wont_do' ? card.verdict?.summary : undefined;
  const problem = typeof result === 'string' ? result : result?.status === 'conflict' && describe(result.conflicts);
  const uncertain = work.uncertainPaths().slice(0, 20).join(', ');
  const note =
    [
      reason,
      problem && `Its changes could not be shelved, and are still in the folder: ${problem}`,
      uncertain && `These may be its changes too, and are still in the folder: ${uncertain}`,
    ]
      .filter(Boolean)
      .join('\n') || null;
  // Found by its label, the revert is the card's also if a crash came between the two.
  return { phase: 'idle', note, shelf: work.revertLabelled(card.id) ?? null, ...(reason && { verdict: null }) };
}

/** Puts the changes that a card made in a pool into the folder. Those that do not fit there are given up. */
async function bringHome({ workOf }: Context, card: CardRow): Promise<Partial<CardRow>> {
  const work = workOf(card.id);
  const conflicts = await work.carry('in');
  work.dropAway(conflicts.map(({ path }) => path));
  await work.carry('in');
  // What is left is what git ignores.
  work.dropAway(work.awayChanges().map(({ path }) => path));
  const lost = `Some of this card's earlier changes do not fit the folder (${describe(conflicts)}), so make them again.`;
  return { phase: 'idle', note: null, ...(conflicts.length > 0 && { message: `${lost}\n\n${card.message ?? GO_ON}` }) };
}

/** Puts them back before the card resumes. If they no longer fit, the worker is told to make them again. */
export async function restore(context: Context, card: CardRow): Promise<Partial<CardRow>> {
  if (!card.shelf) return bringHome(context, card);
  const { workOf } = context;
  const result = await workOf(card.id)
    .unshelve(card.shelf)
    // The user may have undone the shelving already.
    .catch((error: unknown) => {
      if (!(error instanceof Refusal && error.field === 'revertId')) return explain(error);
      return error.code === 'conflict' ? undefined : 'they have expired';
    });
  const problem = typeof result === 'string' ? result : result?.status === 'conflict' && describe(result.conflicts);
  const lost = `This card's earlier changes were shelved and cannot be put back (${problem}), so make them again.`;
  return {
    phase: 'idle',
    note: null,
    shelf: null,
    ...(problem && { verdict: null, message: `${lost}\n\n${card.message ?? GO_ON}` }),
  };
}
