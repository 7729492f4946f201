import { and, desc, eq, isNull } from 'drizzle-orm';
import { hashOf, type Version } from '../content.ts';
import type { Context } from '../context.ts';
import type { Obstacle } from '../locks.ts';
import { changeSets, fileChanges } from '../tables.ts';
import { shownPath } from '../views.ts';
import type { TurnChanges } from './turn.ts';

/** How a turn waits for a file. */
export interface Waiting {
  signal: AbortSignal;
  /** The longest that the program can wait. */
  patienceMs: number | undefined;
  /** Gives up the turn's slot until `result` settles. */
  away<T>(result: Promise<T>): Promise<T>;
  /** Says on the agent card what it waits for, or with undefined that it no longer does. */
  show(text: string | undefined): void;
  /** Puts a message in the session's mailbox. */
  tellLater(text: string): void;
}

/** Waits for locks for a limited time. */
function acquireWithin(
  { locks, clock }: Context,
  owner: { name: string },
  keys: string[],
  ms: number,
  more: { signal?: AbortSignal; onWait(obstacle: Obstacle): void },
) {
  const timeout = new AbortController();
  const cancel = clock.after(ms, () => timeout.abort());
  const signal = AbortSignal.any([timeout.signal, ...(more.signal ? [more.signal] : [])]);
  return locks.acquire(owner, keys, signal, more.onWait).finally(cancel);
}

/** Takes the locks of `paths` for a turn. Gives the reason, worded for the agent, if it cannot. */
export async function takeLocks(
  context: Context,
  turn: TurnChanges,
  paths: string[],
  waiting: Waiting,
): Promise<string | undefined> {
  const { locks, settings } = context;
  const keys = paths.map(turn.lockName);
  let obstacle = locks.obstacleTo(turn, keys);
  if (!obstacle) return void (await locks.acquire(turn, keys));

  const file = () => shownPath(turn.root, paths[keys.indexOf(obstacle?.key ?? '')] ?? '');
  const holder = () => `"${obstacle?.holder.name}"`;
  const seconds = settings().fileWaitSeconds;
  const ms = Math.min(seconds * 1000, waiting.patienceMs ?? Number.POSITIVE_INFINITY);
  const note = (next: Obstacle) => {
    obstacle = next;
  };
  const onWait = (next: Obstacle) => {
    note(next);
    waiting.show(`Waiting for ${file()}, held by ${holder()}`);
  };
  const result = await waiting.away(
    acquireWithin(context, turn, keys, ms, { signal: waiting.signal, onWait }).finally(() => waiting.show(undefined)),
  );
  if (result.type === 'acquired') return undefined;
  const instead =
    'Nothing was written. Do not change it another way; go on with other work, or end your turn and say what is left.';
  if (result.type === 'deadlock') {
    obstacle = result;
    return `${file()} is held by the agent ${holder()}, which is waiting for a file that you hold. ${instead}`;
  }
  const refusal = () =>
    `${file()} is held by the agent ${holder()}, whose turn had not ended after ${seconds} s. ${instead}`;
  if (waiting.signal.aborted || ms === seconds * 1000) return refusal();

  // The turn will end before the wait does, so a stand-in that holds nothing waits in its place.
  const standIn = { name: turn.name };
  const wanted = keys.filter((key) => locks.holderOf(key) !== turn);
  void acquireWithin(context, standIn, wanted, seconds * 1000 - ms, { onWait: note }).then(({ type }) => {
    locks.release(standIn, wanted);
    waiting.tellLater(
      type === 'acquired' ? `${file()} is free now. Read it again, then make your pending change.` : refusal(),
    );
  });
  return `Pending: ${file()} is held by the agent ${holder()}, so nothing was written. Do not change it another way. End your turn; a message will say when it is free.`;
}

/** Refuses to replace a file that has a change in it which the session has not seen. */
export async function checkSeen(
  { seen, store, host }: Context,
  turn: TurnChanges,
  path: string,
  current: Version,
): Promise<string | undefined> {
  const isCurrent = current ? seen.isCurrent(turn.sessionId, path, current) : true;
  if (isCurrent || !current) return undefined;
  const history = store.db
    .select({ sessionId: changeSets.sessionId, author: changeSets.author, afterHash: fileChanges.afterHash })
    .from(fileChanges)
    .innerJoin(changeSets, eq(changeSets.id, fileChanges.changeSetId))
    .where(and(eq(fileChanges.path, path), isNull(fileChanges.revertId)))
    .orderBy(desc(fileChanges.id))
    .all();
  const other = history.find(({ sessionId }) => sessionId !== turn.sessionId);
  const latest = history[0]?.afterHash === hashOf(current.data) ? history[0] : undefined;
  if (isCurrent === undefined && !other && (latest || ((await host.stat(path))?.mtimeMs ?? 0) <= turn.startedAt))
    return undefined;
  const by = latest && latest === other ? ` by the agent "${other.author}"` : '';
  return `${shownPath(turn.root, path)} has been changed${by} in a way that you have not seen, and replacing it would lose that. Nothing was written. Read the file again, then make your change on top of what is there.`;
}
