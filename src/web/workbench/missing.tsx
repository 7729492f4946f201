import type { FolderStatus } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { Notice } from '../changes/parts.tsx';
import { queryClient } from '../data/api.ts';
import { MoveFolderDialog } from '../folders/move-folder.tsx';
import { Button } from '../ui/button.tsx';

export function FindFolder({ folder }: { folder: FolderStatus }) {
  return (
    <>
      <Button onClick={() => showDialog((close) => <MoveFolderDialog folder={folder} onClose={close} />)}>
        Give its new path…
      </Button>
      <Button onClick={() => queryClient.invalidateQueries()}>Look again</Button>
    </>
  );
}

/** Heads a view of a folder that is not where it was. */
export function MissingFolder({ folder }: { folder: FolderStatus | undefined }) {
  if (!folder || folder.exists) return null;
  return (
    <Notice tone="danger" actions={<FindFolder folder={folder} />}>
      The folder {folder.path} was not found. Put it back, or give its new path.
    </Notice>
  );
}
