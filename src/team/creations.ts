import { and, eq, inArray, lte } from 'drizzle-orm';
import { Refusal } from '../contract/index.ts';
import type { Context } from './context.ts';
import { windowStart } from './loop-guard.ts';
import { creations } from './tables.ts';

type Maker = Omit<typeof creations.$inferSelect, 'at'>;

/** An agent and its subagents share one allowance. */
export const spawnsOf = ({ directory }: Context, sessionId: string): Maker => ({
  kind: 'spawn',
  makerId: directory.rootOf(sessionId).id,
});

export function assertMayCreate({ store, clock, settings, charterOf }: Context, { kind, makerId }: Maker): void {
  const charter = kind === 'teammate' && charterOf(makerId);
  if (charter) {
    charter.assertRoom();
    return;
  }
  const { teamCreations, spawnsPerAgent, relayWindowMinutes } = settings();
  const own = and(eq(creations.makerId, makerId), eq(creations.kind, kind));
  store.db
    .delete(creations)
    .where(and(own, lte(creations.at, windowStart(clock.now(), settings()))))
    .run();
  const made = store.db.select().from(creations).where(own).all().length;
  if (made < (kind === 'teammate' ? teamCreations : spawnsPerAgent)) return;
  throw new Refusal(
    'conflict',
    kind === 'teammate'
      ? `A team may create ${teamCreations} teammates in ${relayWindowMinutes} minutes. Give the work to one that you have.`
      : `The loop guard lets an agent start ${spawnsPerAgent} subagents and tasks in ${relayWindowMinutes} minutes without a word from the user. Do this yourself, or end your turn and say what is left.`,
  );
}

/** Call it inside the transaction that creates. */
export function countCreation(context: Context, maker: Maker): void {
  assertMayCreate(context, maker);
  context.store.db
    .insert(creations)
    .values({ ...maker, at: context.clock.now() })
    .run();
}

export function resetSpawns({ store }: Context, sessionIds: string[]): void {
  store.db
    .delete(creations)
    .where(and(inArray(creations.makerId, sessionIds), eq(creations.kind, 'spawn')))
    .run();
}
