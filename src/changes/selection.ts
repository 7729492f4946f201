import { type Folder, Refusal, type Skipped } from '../contract/index.ts';
import { among } from '../store/index.ts';
import { Busy } from './busy.ts';
import type { Context } from './context.ts';
import { fileChanges } from './tables.ts';
import { type FileRow, idsOf, type SetRow, shownPath } from './views.ts';

/** `id` is a ChangeSet's, or one or more sessions' in one folder. */
export interface Scope {
  id: string | string[];
  fileIds?: number[];
}

/** The changes that a revert or a commit acts on. */
export interface Selection {
  folder: Folder;
  sets: [SetRow, ...SetRow[]];
  /** Oldest first. */
  rows: FileRow[];
  skipped: Skipped[];
}

const UNCERTAIN = 'it is uncertain whose change it is; claim it first';

/** Never includes an uncertain or a reverted change. Naming one half of a rename selects both. */
export function select({ views, folders }: Context, { id, fileIds }: Scope): Selection {
  const sets = views.named(id);
  const folder = folders.get(sets[0].folderId);
  let rows = views.files(among(fileChanges.changeSetId, idsOf(sets)));
  if (fileIds) {
    const [wanted, known] = [new Set(fileIds), new Set(idsOf(rows))];
    const stranger = fileIds.find((fileId) => !known.has(fileId));
    if (stranger) throw new Refusal('not_found', `fileIds: ${id} has no file change ${stranger}.`, 'fileIds');
    rows = rows.filter((row) => wanted.has(row.id) || wanted.has(row.partnerId ?? 0));
  }
  const involved = new Set(rows.map((row) => row.changeSetId));
  const running = sets.find((set) => set.open && involved.has(set.id));
  if (running) throw new Busy(`The turn of "${running.author}" is still running. Let it end, or stop it.`);

  const live = rows.filter((row) => row.revertId === null);
  return {
    folder,
    sets,
    rows: live.filter((row) => row.attribution !== 'uncertain'),
    skipped: live
      .filter((row) => row.attribution === 'uncertain')
      .map(({ path }) => ({ path: shownPath(folder.path, path), reason: UNCERTAIN })),
  };
}

export function refuseEmpty(verb: string, skipped: Skipped[]): Refusal {
  const reasons = skipped.slice(0, 5).map(({ path, reason }) => ` ${path}: ${reason}.`);
  return new Refusal('not_found', `There is nothing to ${verb}.${reasons.join('')}`);
}

export function groupBy<T>(values: T[], keyOf: (value: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const value of values) {
    const group = groups.get(keyOf(value));
    if (group) group.push(value);
    else groups.set(keyOf(value), [value]);
  }
  return groups;
}

export const pathsOf = ({ path: root }: Folder, rows: { path: string }[]): string[] =>
  [...new Set(rows.map(({ path }) => shownPath(root, path)))].sort();
