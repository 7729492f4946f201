import { useState } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { call, queryClient, useOperation } from '../data/api.ts';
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
  const [connection, setConnection] = useState<string>();
  const hosts = useOperation('connection.list', {}).data?.filter(({ kind }) => kind === 'ssh') ?? [];
  const path = unquoted(typed);

  async function add() {
    const folder = await call('folder.add', { path, connection, name: name.trim() || undefined });
    await queryClient.invalidateQueries({ queryKey: ['folder.list'] });
    onAdded(folder);
  }

  return (
    <FormDialog title="Add a folder" action="Add folder" disabled={typed === START} onSubmit={add} onClose={onClose}>
      {hosts.length > 0 && (
        <Field label="Host">
          <select
            value={connection ?? ''}
            onChange={(event) => {
              setConnection(event.target.value || undefined);
              setTyped(START);
            }}
          >
            <option value="">This machine</option>
            {hosts.map(({ id, name, url }) => (
              <option key={id} value={id}>
                {name} ({url.replace('ssh://', '')})
              </option>
            ))}
          </select>
        </Field>
      )}
      <DirectoryBrowser key={connection} path={typed} connection={connection} onChange={setTyped} />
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
