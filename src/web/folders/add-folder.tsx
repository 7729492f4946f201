import { useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { call, queryClient } from '../data/api.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { DirectoryBrowser, unquoted } from './browser.tsx';

/** Only a place to start from: a stray Enter must not hand an agent the whole home directory. */
const START = '~/';

interface Props {
  onAdded(folder: FolderStatus): void;
  onClose(): void;
}

export function AddFolderDialog({ onAdded, onClose }: Props) {
  const [typed, setTyped] = useState(START);
  const [name, setName] = useState('');
  const path = unquoted(typed);

  async function add() {
    const folder = await call('folder.add', { path, name: name.trim() || undefined });
    await queryClient.invalidateQueries({ queryKey: ['folder.list'] });
    onAdded(folder);
  }

  return (
    <FormDialog title="Add a folder" action="Add folder" disabled={typed === START} onSubmit={add} onClose={onClose}>
      <DirectoryBrowser path={typed} onChange={setTyped} />
      <Field label="Name">
        <input
          value={name}
          placeholder={path.split(/[/\\]/).findLast((part) => part && part !== '~') ?? "The directory's name"}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
