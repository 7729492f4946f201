import type { FileEdit } from '../contract/index.ts';
import { formatHunks, hunksOf } from '../text/index.ts';

/** Null: the file does not exist. */
export function describeEdit(path: string, before: string | null, after: string | null): FileEdit {
  const op = before === null ? 'add' : after === null ? 'delete' : 'update';
  return { path, op, patch: formatHunks(hunksOf(before ?? '', after ?? '')) };
}
