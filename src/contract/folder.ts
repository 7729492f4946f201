export interface Folder {
  id: string;
  name: string;
  /** Absolute, with symlinks resolved. */
  path: string;
  /** The SSH connection whose host it is on; null on the hub's own machine. */
  connectionId: string | null;
  /** The account's home directory on that host. */
  home: string | null;
  /** The folder's own agent settings apply only when `trusted`. */
  trust: 'unasked' | 'trusted' | 'declined';
  /** Each completed turn's ChangeSet is committed. */
  autoCommit: boolean;
}

export interface FolderStatus extends Folder {
  /** The name of its SSH connection. */
  host: string | null;
  /** A remote folder is not looked at until it is used. */
  exists: boolean;
  /** Paths, relative to the folder, of its own agent settings. With trust `unasked`, any of these calls for the question. */
  settings: string[];
}

/** Its path, after its host's name if it is remote: `box:/srv/shop`. */
export const addressOf = ({ host, path }: Pick<FolderStatus, 'host' | 'path'>): string =>
  host ? `${host}:${path}` : path;

export interface SettingsFile {
  path: string;
  /** Keys, tokens and passwords are masked. */
  text: string;
}

export interface DirectoryListing {
  path: string;
  parent: string | null;
  directories: { name: string; path: string; isRepository: boolean }[];
}
