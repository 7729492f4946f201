import { useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { FormDialog } from '../ui/form.tsx';
import { DirectoryBrowser, unquoted } from './browser.tsx';

export function MoveFolderDialog({ folder, onClose }: { folder: FolderStatus; onClose(): void }) {
  const parent = folder.path.replace(/[^/\\]+$/, '');
  const [typed, setTyped] = useState(parent);
  return (
    <FormDialog
      title={`New path of ${folder.name}`}
      action="Use this path"
      disabled={typed === parent}
      onSubmit={() => call('folder.move', { folder: folder.id, path: unquoted(typed) })}
      onClose={onClose}
    >
      <p className="text-muted">Its sessions, changes, rules and projects follow. No file is moved.</p>
      <DirectoryBrowser path={typed} connection={folder.connectionId ?? undefined} onChange={setTyped} />
    </FormDialog>
  );
}
