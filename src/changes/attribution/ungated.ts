import { readWithinLimit, same, TOO_LARGE } from '../content.ts';
import type { Site } from '../context.ts';
import { shownPath } from '../views.ts';
import { recordChange } from './findings.ts';
import type { TurnChanges } from './turn.ts';

/** A file that a program wrote without asking, and what it held by the program's own account. */
export interface UngatedFile {
  path: string;
  before: string | null;
}

const PLAIN_FILE = 0o100644;

/** Such a write counts as inferred. It is flagged where another turn holds the file, and kept off other commands' accounts. */
export async function recordUngated(context: Site, turn: TurnChanges, files: UngatedFile[]): Promise<void> {
  const { host, store, journal, timeline } = context;
  for (const file of files) {
    const path = await host.resolve(file.path);
    const after = await readWithinLimit(host, path);
    if (after === 'too_large') throw new Error(`${shownPath(turn.root, path)} is left out: ${TOO_LARGE}.`);
    const before = file.before === null ? null : { mode: after?.mode ?? PLAIN_FILE, data: Buffer.from(file.before) };
    if (same(before, after)) continue;
    timeline.announce(path, before)(after);
    store.transaction(() => recordChange(context, { path, before, after }, [turn]));
  }
  store.transaction(() => journal.pairRenames(turn.id));
}
