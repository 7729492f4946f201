import { useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { call, queryClient } from '../data/api.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { DirectoryBrowser, unquoted } from './browser.tsx';

interface Props {
  onAdded(folder: FolderStatus): void;
  onClose(): void;
}

export function AddFolderDialog({ onAdded, onClose }: Props) {
  const [typed, setTyped] = useState('~/');
  const [name, setName] = useState('');
  const path = unquoted(typed);

  async function add() {
    const folder = await call('folder.add', { path, name: name.trim() || undefined });
    await queryClient.invalidateQueries({ queryKey: ['folder.list'] });
    onAdded(folder);
  }

  return (
    <FormDialog title="Add a folder" action="Add folder" onSubmit={add} onClose={onClose}>
      <DirectoryBrowser path={typed} onChange={setTyped} />
      <Field label="Name">
        <input
          value={name}
          placeholder={path.split(/[/\\]/).findLast((part) => part && part !== '~') ?? 'Your whole home directory'}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
