/** A shell that the hub keeps for the user. It outlives pages, and ends with the hub. */
export interface Terminal {
  id: string;
  folderId: string;
  title: string;
  running: boolean;
  /** Null while it runs, and where the link to its host was lost. */
  exitCode: number | null;
  createdAt: number;
}

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** A terminal's socket is here, followed by its id. What is printed and what is typed travel as binary frames. */
export const TERMINAL_PATH = '/api/terminal/';
/** The largest frame that a viewer may send. */
export const TERMINAL_FRAME_BYTES = 64 * 1024;
export const SCROLLBACK_LINES = 5000;
export const MAX_TERMINAL_SIZE: TerminalSize = { cols: 500, rows: 300 };

export type TerminalFrame =
  /** Replaces all that the viewer shows. `position` counts the bytes printed so far. */
  ({ type: 'screen'; text: string; position: number } & TerminalSize) | ({ type: 'size' } & TerminalSize);

export type ViewerFrame =
  /** The first frame. A viewer whose `position` is still the terminal's gets no screen. */
  | { type: 'attach'; position?: number }
  /** It has drawn the output up to here. Output waits for this. */
  | { type: 'drawn'; position: number }
  | ({ type: 'size' } & TerminalSize);

export interface FileEntry {
  name: string;
  /** Of what a link points to. `other` cannot be opened: a device, or a link that leads nowhere or out of the folder. */
  kind: 'file' | 'directory' | 'other';
}

export interface FileListing {
  /** Directories first. */
  entries: FileEntry[];
  /** How many more there are. */
  leftOut: number;
}

export type FileContent = { size: number } & (
  | { kind: 'text'; text: string; truncated: boolean }
  | { kind: 'image'; mediaType: string; base64: string }
  | { kind: 'binary' | 'too_large' }
);

/** The latest change of a file by an agent that is neither committed nor reverted. */
export interface FileMark {
  path: string;
  changeSetId: string;
  sessionId: string;
  author: string;
  /** `held`: its turn still runs, so other agents wait for the file. `uncertain`: another agent may have made it. */
  state: 'held' | 'changed' | 'uncertain';
}

export interface Preview {
  id: string;
  folderId: string;
  /** As the folder's own machine knows it. */
  address: string;
}

/** A local address that a running terminal or background task has printed. */
export interface PreviewOffer {
  folderId: string;
  sourceId: string;
  address: string;
}

export interface PreviewRoute {
  /** For a browser on the hub's machine. */
  url: string;
  /**
   * `silent`: nothing answers there. `sandboxed`: the same, as the task that printed the address has a loopback of its own.
   * `unframeable`: the server forbids showing its page inside another.
   */
  obstacle: 'silent' | 'sandboxed' | 'unframeable' | null;
}
