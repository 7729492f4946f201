import { and, desc, eq, isNull } from 'drizzle-orm';
import { hashOf, type Version } from '../content.ts';
import type { Site } from '../context.ts';
import { changeSets, fileChanges } from '../tables.ts';
import { shownPath } from '../views.ts';
import type { TurnChanges } from './turn.ts';

/** How a turn waits for a file. */
export interface Waiting {
  signal: AbortSignal;
  /** Gives up the turn's slot until `result` settles. */
  away<T>(result: Promise<T>): Promise<T>;
  /** Says on the agent card what it waits for, or with undefined that it no longer does. */
  show(text: string | undefined): void;
}

/** Takes the locks of `paths` for a turn. Gives the reason, worded for the agent, if it cannot. */
export async function takeLocks(
  context: Site,
  turn: TurnChanges,
  paths: string[],
  waiting: Waiting,
): Promise<string | undefined> {
  const { locks, settings, clock } = context;
  const keys = paths.map(turn.lockName);
  let obstacle = locks.obstacleTo(turn, keys);
  if (!obstacle) return void (await locks.acquire(turn, keys));

  const file = () => shownPath(turn.root, paths[keys.indexOf(obstacle?.key ?? '')] ?? '');
  const holder = () => `"${obstacle?.holder.name}"`;
  const seconds = settings().fileWaitSeconds;
  const timeout = new AbortController();
  const cancel = clock.after(seconds * 1000, () => timeout.abort());
  const acquired = locks.acquire(turn, keys, AbortSignal.any([timeout.signal, waiting.signal]), (next) => {
    obstacle = next;
    waiting.show(`Waiting for ${file()}, held by ${holder()}`);
  });
  const result = await waiting.away(acquired.finally(cancel).finally(() => waiting.show(undefined)));
  if (result.type === 'acquired') return undefined;
  const instead =
    'Nothing was written. Do not change it another way; go on with other work, or end your turn and say what is left.';
  if (result.type === 'deadlock') {
    obstacle = result;
    return `${file()} is held by the agent ${holder()}, which is waiting for a file that you hold. ${instead}`;
  }
  return `${file()} is held by the agent ${holder()}, whose turn had not ended after ${seconds} s. ${instead}`;
}

/** Refuses to replace a file that has a change in it which the session has not seen. */
export async function checkSeen(
  { seen, store, host, here }: Site,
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
    .where(and(eq(fileChanges.path, path), isNull(fileChanges.revertId), here))
    .orderBy(desc(fileChanges.id))
    .all();
  const other = history.find(({ sessionId }) => sessionId !== turn.sessionId);
  const latest = history[0]?.afterHash === hashOf(current.data) ? history[0] : undefined;
  if (isCurrent === undefined && !other && (latest || ((await host.stat(path))?.mtimeMs ?? 0) <= turn.startedAt))
    return undefined;
  const by = latest && latest === other ? ` by the agent "${other.author}"` : '';
  return `${shownPath(turn.root, path)} has been changed${by} in a way that you have not seen, and replacing it would lose that. Nothing was written. Read the file again, then make your change on top of what is there.`;
}
