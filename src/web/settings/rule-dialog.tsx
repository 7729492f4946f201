import { useState } from 'react';
import type { FolderStatus, Grant, Input } from '../../contract/index.ts';
import { call, useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { FolderOptions } from '../folders/options.tsx';
import { Field, FormDialog } from '../ui/form.tsx';

const grantNames: Record<Grant['kind'], string> = {
  command: 'Commands that start with…',
  edits: 'Edits inside the folder',
  tool: 'A tool…',
  all_commands: 'All commands',
  connection: 'On an SSH host or database…',
};

export function RuleDialog({ folders, onClose }: { folders: FolderStatus[]; onClose(): void }) {
  const [place, setPlace] = useState({ folder: folders[0]?.id ?? '', sessionId: '' });
  const [kind, setKind] = useState<Grant['kind']>('command');
  const [text, setText] = useState('');
  const [sandboxedOnly, setSandboxedOnly] = useState(false);
  const sessions = useBoard((board) => board.sessions).filter(({ folderId }) => folderId === place.folder);

  const connections = useOperation('connection.list', {}).data ?? [];
  const [connectionId, setConnectionId] = useState('');
  const connection = connections.find(({ id }) => id === connectionId) ?? connections[0];
  const onHost = kind === 'connection' && connection?.kind === 'ssh';

  function grant(): Input<'rule.add'>['grant'] {
    if (kind === 'connection')
      return { kind, connection: connection?.id ?? '', prefix: (onHost && text.trim()) || null };
    if (kind === 'command') return { kind, prefix: text, sandboxedOnly };
    return kind === 'tool' ? { kind, name: text } : { kind };
  }

  return (
    <FormDialog
      title="Add a rule"
      action="Add rule"
      onSubmit={() =>
        call('rule.add', { folder: place.folder, sessionId: place.sessionId || undefined, grant: grant() })
      }
      onClose={onClose}
    >
      <div className="flex gap-3">
        <Field label="Folder">
          <select value={place.folder} onChange={(event) => setPlace({ folder: event.target.value, sessionId: '' })}>
            <FolderOptions folders={folders} />
          </select>
        </Field>
        <Field label="Session">
          <select value={place.sessionId} onChange={(event) => setPlace({ ...place, sessionId: event.target.value })}>
            <option value="">Every session</option>
            {sessions.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Field
        label="Always allow"
        hint={kind === 'all_commands' && 'Commands then run unasked, outside a sandbox too, with your full rights.'}
      >
        <select value={kind} onChange={(event) => setKind(event.target.value as Grant['kind'])}>
          {Object.entries(grantNames).map(([value, name]) => (
            <option key={value} value={value} disabled={value === 'connection' && !connection}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      {kind === 'connection' && (
        <Field label="Connection" hint={!onHost && 'Sessions that you have let write to it then do so unasked.'}>
          <select value={connection?.id} onChange={(event) => setConnectionId(event.target.value)}>
            {connections.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
      {(kind === 'command' || kind === 'tool' || onHost) && (
        <Field
          label={kind === 'tool' ? 'Name of the tool' : 'Start of the command'}
          hint={onHost && 'Leave it empty to allow every command there.'}
        >
          <input
            required={!onHost}
            spellCheck={false}
            autoCapitalize="off"
            placeholder={kind === 'tool' ? 'WebFetch' : 'npm test'}
            value={text}
            onChange={(event) => setText(event.target.value)}
            className="font-mono"
          />
        </Field>
      )}
      {kind === 'command' && (
        <label className="flex items-center gap-2">
          <input type="checkbox" checked={sandboxedOnly} onChange={(event) => setSandboxedOnly(event.target.checked)} />
          Only inside the sandbox
        </label>
      )}
    </FormDialog>
  );
}
