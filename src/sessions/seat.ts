import type { Checkout } from '../changes/index.ts';
import type { ApprovalRequest, FileEdit } from '../contract/index.ts';
import type { Disk, Host } from '../folders/index.ts';
import type { DriverLease } from '../providers/index.ts';

/** Where a session's calls are carried out. */
export interface Ground {
  root: string;
  host: Disk & Pick<Host, 'shell'> & { sandbox: Pick<Host['sandbox'], 'around'> };
}

/** A checkout on a machine of a pool, in which a worker and its subagents run. */
export interface Seat extends Ground, Checkout {
  machine: string;
  /** The directory there with the copies of a session's attachments. */
  attachmentsOf(sessionId: string): string;
  lease(providerId: string): DriverLease<'open'>;
}

/** The user knows a checkout's files by their paths in the folder. */
export function asInFolder(root: string, folderPath: string) {
  const path = (there: string) =>
    `${there}/`.startsWith(`${root}/`) && !there.includes('/..') ? folderPath + there.slice(root.length) : there;
  const edits = (all: FileEdit[]): FileEdit[] =>
    all.map((edit) => ({ ...edit, path: path(edit.path), movedTo: edit.movedTo && path(edit.movedTo) }));
  return { path, edits };
}

type Asked = Extract<ApprovalRequest, { type: 'tool' }>;

export function askedFrom({ root, machine }: Seat, folderPath: string, { action, cwd, ...request }: Asked): Asked {
  const { path, edits } = asInFolder(root, folderPath);
  const shown = { ...request, machine, action, cwd: path(cwd) };
  if (action.kind === 'write') shown.action = { ...action, edits: edits(action.edits) };
  if (action.kind === 'read') shown.action = { ...action, paths: action.paths.map(path) };
  if (action.kind === 'command') shown.action = { ...action, cwd: path(action.cwd) };
  return shown;
}
