import { dirname } from 'node:path';
import { messageOf, Refusal } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import { Busy } from '../busy.ts';
import { batchesOf, same, type Transition } from '../content.ts';
import type { Site } from '../context.ts';
import { shownPath } from '../views.ts';
import { reversed } from './plan.ts';

/** A disk, or a remote host, does many writes in the time of one. */
const AT_ONCE = 64;

async function writeOne({ host, timeline }: Site, root: string, { path, before, after }: Transition): Promise<void> {
  // An editor takes no lock.
  if (!same(await host.read(path), before)) throw new Error('it was changed at this very moment');
  const announceEnd = timeline.announce(path, before);
  try {
    await (after ? host.write(path, after, true) : host.remove(path));
    announceEnd(after);
  } catch (error) {
    announceEnd(before);
    throw error;
  }
  for (
    let above = dirname(path);
    !after && above !== root && isInside(root, above) && (await host.removeDirectory(above));
  ) {
    above = dirname(above);
  }
}

/** Writes all of the files or, by putting back what it has written, none. */
export async function writeAll(context: Site, root: string, writes: Transition[]): Promise<void> {
  const done: Transition[] = [];
  // Removals go first, since a file may take a directory's place or the other way round.
  const phases = [writes.filter(({ after }) => !after), writes.filter(({ after }) => after)];
  for (const batch of phases.flatMap((phase) => batchesOf(phase, AT_ONCE))) {
    const failures = await Promise.all(
      batch.map((write) =>
        writeOne(context, root, write).then(
          () => void done.push(write),
          (error: unknown) => ({ path: write.path, error }),
        ),
      ),
    );
    const failure = failures.find(Boolean);
    if (!failure) continue;
    const stuck: string[] = [];
    for (const undone of done.reverse())
      await writeOne(context, root, reversed(undone)).catch(() => stuck.push(shownPath(root, undone.path)));
    const outcome =
      stuck.length > 0
        ? `and ${stuck.join(', ')} could not be put back. Mend the cause and try again`
        : 'so nothing was changed';
    throw new Refusal(
      'conflict',
      `${shownPath(root, failure.path)} could not be written, ${outcome}: ${messageOf(failure.error)}`,
    );
  }
}

/** Runs `work` with the files' locks. An agent that wants one meanwhile waits. */
export async function holding<T>(
  { locks, lockNames }: Site,
  root: string,
  paths: string[],
  work: () => Promise<T>,
): Promise<T> {
  const keys = paths.map(await lockNames(root));
  const owner = { name: 'Crewdeck' };
  const obstacle = locks.obstacleTo(owner, keys);
  if (obstacle) {
    const file = shownPath(root, paths[keys.indexOf(obstacle.key)] ?? '');
    throw new Busy(`${file} is held by "${obstacle.holder.name}". Let that turn end, or stop it.`);
  }
  await locks.acquire(owner, keys);
  return work().finally(() => locks.release(owner, keys));
}
