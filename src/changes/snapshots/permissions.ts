import type { FileFacts } from '../../folders/index.ts';
import { gitMode } from '../content.ts';

/** The modes of the files that git would not give back as they are, by path in the repository. */
export type Permissions = ReadonlyMap<string, number>;

/** `known`, brought up to date. Snapshots share it for as long as nothing differs. */
export function withFacts(known: Permissions, facts: Iterable<[string, FileFacts | undefined]>): Permissions {
  let changed: Map<string, number> | undefined;
  for (const [path, file] of facts) {
    const mode = file?.kind === 'file' && file.mode !== gitMode(file.mode) ? file.mode : undefined;
    if (mode === (changed ?? known).get(path)) continue;
    changed ??= new Map(known);
    if (mode === undefined) changed.delete(path);
    else changed.set(path, mode);
  }
  return changed ?? known;
}

/** The mode that a file had, of which git has kept `stored`. */
export function modeIn(permissions: Permissions, path: string, stored: number): number {
  const mode = permissions.get(path);
  return mode !== undefined && gitMode(mode) === stored ? mode : stored;
}
