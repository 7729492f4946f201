import type { Connections } from '../connections/index.ts';
import {
  type FileMark,
  type Folder,
  Refusal,
  type TaskOutput,
  type TerminalSize,
  USER_BRANCH,
} from '../contract/index.ts';
import { type Folders, isDirectory } from '../folders/index.ts';
import type { Processes } from '../providers/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { createFiles } from './files/index.ts';
import { createPreviews } from './previews/index.ts';
import { createTerminals } from './terminals/index.ts';
import { remoteShell } from './terminals/remote-shell.ts';
import { localShell } from './terminals/shell.ts';

interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  connections: Connections;
  directory: Directory;
  processes: Processes;
  /** Of a local terminal. */
  env: Record<string, string>;
  hubUrl(): string;
  marksIn(folder: Folder): Promise<FileMark[]>;
  taskOutput(id: string, from: number): TaskOutput;
}

export type Panels = ReturnType<typeof createPanels>;

/** The user's own ways into a folder: terminals, files and previews. No agent has any of them as a tool. */
export function createPanels(dependencies: Dependencies) {
  const { folders, connections, directory, processes, env } = dependencies;

  async function startShell(folder: Folder, size: TerminalSize) {
    const { connectionId, path } = folder;
    if (!(await isDirectory(folders.hostOf(folder), path)))
      throw new Refusal('conflict', `folder: ${path} is not there any more.`, 'folder');
    if (connectionId) return remoteShell(await connections.ssh.open(connectionId), path, size);
    return localShell(path, size, env, processes.branch(USER_BRANCH).branch());
  }

  const files = createFiles(dependencies);
  const previews = createPreviews({
    ...dependencies,
    folderOfSession: (id) => directory.get(id).folderId,
    dialOf: ({ connectionId }) =>
      connectionId ? (host, port) => connections.ssh.tunnel(connectionId, host, port) : undefined,
  });
  const terminals = createTerminals({ ...dependencies, offers: previews.offers, startShell });

  return {
    handlers: { ...terminals.handlers, ...files.handlers, ...previews.handlers },
    acceptViewer: terminals.accept,
    async close(): Promise<void> {
      await terminals.close();
      previews.close();
      files.close();
    },
  };
}
