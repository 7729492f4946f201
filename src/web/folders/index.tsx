import { useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { AddFolderDialog } from './add-folder.tsx';
import { needsTrust, TrustDialog } from './trust.tsx';

export { needsTrust };

/** Adding a folder, and the question of trust that may follow. Render `dialog`. */
export function useFolderDialogs(onAdded?: (folder: FolderStatus) => void) {
  const [adding, setAdding] = useState(false);
  const [asking, setAsking] = useState<FolderStatus>();
  function added(folder: FolderStatus) {
    if (needsTrust(folder)) setAsking(folder);
    onAdded?.(folder);
  }
  return {
    add: () => setAdding(true),
    askTrust: (folder: FolderStatus) => setAsking(folder),
    dialog: asking ? (
      <TrustDialog folder={asking} onClose={() => setAsking(undefined)} />
    ) : (
      adding && <AddFolderDialog onAdded={added} onClose={() => setAdding(false)} />
    ),
  };
}
