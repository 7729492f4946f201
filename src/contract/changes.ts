/** The file changes of one turn. */
export interface ChangeSetSummary {
  id: string;
  sessionId: string;
  turnId: string;
  folderId: string;
  /** The session's title and provider when the turn ran; a ChangeSet outlives its session. */
  author: string;
  providerId: string;
  /** The start of the message that began the turn. */
  prompt: string;
  /** Its turn still runs, so it can be neither reverted nor committed. */
  open: boolean;
  /** Counts of files. `pending` ones are neither reverted, committed nor uncertain. */
  counts: { files: number; pending: number; committed: number; reverted: number; uncertain: number; collided: number };
  added: number;
  removed: number;
  /** What this ChangeSet lacks or what failed. With an `error`, it may have changed more than it shows. */
  problems: ChangeProblem[];
  createdAt: number;
}

export const isEmpty = ({ counts, problems }: ChangeSetSummary): boolean => counts.files === 0 && problems.length === 0;

export interface ChangeProblem {
  type: 'error' | 'left_out' | 'commit_failed';
  text: string;
}

/**
 * `declared`: a file tool named it. `inferred`: it changed while a command ran, possibly by the user's hand.
 * `uncertain`: it changed while commands of several sessions ran, and nobody has claimed it.
 */
export type Attribution = 'declared' | 'inferred' | 'uncertain';

/** One file, before and after. A path has more than one where somebody else changed it in between, or a hunk was reverted. */
export interface FileChange {
  id: number;
  /** Relative to the folder with `/`, or absolute if it is outside. */
  path: string;
  op: 'add' | 'update' | 'delete';
  /** The other half of a rename: the path that an added file came from, or that a deleted one went to. */
  renamed: string | null;
  attribution: Attribution;
  /** The other sessions that may have made an uncertain change. */
  rivals: string[];
  /** A command wrote it while another turn held it. Both versions can be read with `changes.content`. */
  collided: boolean;
  binary: boolean;
  /** Git's modes, such as 100755 for a program and 120000 for a symlink; null where the file is absent. */
  modes: { before: string | null; after: string | null };
  added: number;
  removed: number;
  reverted: boolean;
  /** The commit that has it. */
  commit: string | null;
  viewed: boolean;
  /** Changes whenever its contents do. */
  version: string;
}

export interface ChangeSet extends ChangeSetSummary {
  files: FileChange[];
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** Each begins with a space, `+`, `-` or `\`. */
  lines: string[];
}

/** A file that was not reverted or committed, and why. */
export interface Skipped {
  path: string;
  reason: string;
}

export interface Conflict {
  path: string;
  reason: string;
  /** The lines that clash, between conflict markers; empty where the clash is not one of lines. */
  excerpt: string;
}

/** Only `done` has written anything. `unconfirmed`: it lists inferred files and wants `confirmed`. */
export type RevertResult =
  | { status: 'done'; revertId: string; files: string[]; skipped: Skipped[] }
  | { status: 'unconfirmed'; files: string[]; inferred: string[]; skipped: Skipped[] }
  | { status: 'conflict'; conflicts: Conflict[] };

export interface Revert {
  id: string;
  folderId: string;
  files: string[];
  undone: boolean;
  createdAt: number;
}

export interface Commit {
  sha: string;
  /** The repository's root. A submodule's files are committed there. */
  repository: string;
  branch: string | null;
  files: string[];
}

/** `failed`: git or a hook refused, and said `output`. `commits` holds what other repositories had taken by then. */
export type CommitResult =
  | { status: 'done'; commits: Commit[]; skipped: Skipped[] }
  | { status: 'conflict'; conflicts: Conflict[] }
  | { status: 'failed'; output: string; commits: Commit[] };

export interface CommitDraft {
  message: string;
  branch: string | null;
  files: string[];
  skipped: Skipped[];
}

/** What a pull request from the folder's current commit would carry. */
export interface PublishDraft {
  /** Why it cannot be done, such as a missing `gh` or remote. */
  obstacle: string | null;
  remote: string | null;
  branch: string;
  /** The commits that the remote lacks, newest first. All of them are pushed. */
  commits: { sha: string; subject: string; author: string }[];
}

export interface Blame {
  lines: string[];
  /** Runs of lines that a recorded turn wrote, from line 1. Any other line is no agent's. */
  spans: { start: number; count: number; changeSetId: string }[];
  changeSets: ChangeSetSummary[];
}

export interface ChangeStorage {
  changeSets: number;
  bytes: number;
  oldestAt: number | null;
}
