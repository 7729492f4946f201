import { useState } from 'react';
import { type PastConversation, Refusal } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { FolderOptions } from '../folders/options.tsx';
import { formatAge, useNow } from '../sessions/age.ts';
import { Rows } from '../settings/section.tsx';
import { openView } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { fieldClass } from '../ui/classes.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Problem, useSubmit } from '../ui/form.tsx';
import { Ticks } from '../ui/ticks.tsx';

const SHOWN = 100;

function Conversation({
  conversation,
  now,
  onClose,
}: {
  conversation: PastConversation;
  now: number;
  onClose(): void;
}) {
  const { providerId, id, title, path, updatedAt } = conversation;
  const folders = useOperation('folder.list', {}).data ?? [];
  const [sessionId, setSessionId] = useState<string>();
  /** Defined once its own directory has been refused. */
  const [folder, setFolder] = useState<string>();
  const { onSubmit, problem } = useSubmit(() =>
    call('history.import', { provider: providerId, id, folder: folder || undefined }).then(
      (session) => setSessionId(session.id),
      (error: unknown) => {
        if (error instanceof Refusal && error.field === 'folder') setFolder('');
        throw error;
      },
    ),
  );
  function open(chatId: string) {
    onClose();
    openView({ name: 'chat', id: chatId });
  }
  return (
    <li className="flex flex-col gap-2 py-2 pr-2 pl-3">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <div className="wrap-anywhere line-clamp-2 font-medium">{title}</div>
          <div title={path} className="truncate text-muted text-xs">
            {path.split(/[\\/]/).at(-1)} · {providerId} · {formatAge(updatedAt, now)}
          </div>
        </div>
        <Button
          className="w-18"
          variant={sessionId ? 'primary' : 'plain'}
          aria-label={`${sessionId ? 'Open' : 'Import'} ${title}`}
          onClick={sessionId ? () => open(sessionId) : onSubmit}
        >
          {sessionId ? 'Open' : 'Import'}
        </Button>
      </div>
      {!sessionId && <Problem text={problem} />}
      {folder !== undefined && !sessionId && (
        <Field label="Folder">
          <select value={folder} onChange={({ target }) => setFolder(target.value)}>
            <option value="">{folders.length > 0 ? 'Choose a folder' : 'Add a folder in Settings first'}</option>
            <FolderOptions folders={folders} />
          </select>
        </Field>
      )}
    </li>
  );
}

export default function ImportDialog({ onClose }: { onClose(): void }) {
  // An imported conversation leaves the list, and its row must stay to be opened.
  const { data, error, refetch } = useOperation('history.list', {}, { gcTime: 0, staleTime: 'static' });
  const [filter, setFilter] = useState('');
  const now = useNow();
  const words = filter.toLowerCase().split(/\s+/);
  const matches = (data?.conversations ?? []).filter(({ title, path, providerId }) =>
    words.every((word) => `${title} ${path} ${providerId}`.toLowerCase().includes(word)),
  );
  const none = filter ? 'No conversation matches.' : 'No saved conversation of Claude Code or Codex is left to import.';
  return (
    <Dialog wide title="Import conversations" onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p className="text-muted">Go on with what you began in Claude Code or Codex. Its past cost is not counted.</p>
        <input
          type="search"
          aria-label="Filter conversations"
          placeholder="Filter by title, folder or provider"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          className={`${fieldClass} max-sm:min-h-9`}
        />
        <PartNotLoaded what="The conversations" query={{ error, refetch }} />
        {!error && (
          <Rows empty={matches.length === 0 && (data ? none : 'Looking for conversations…')}>
            {matches.slice(0, SHOWN).map((one) => (
              <Conversation key={one.id} conversation={one} now={now} onClose={onClose} />
            ))}
          </Rows>
        )}
        {matches.length > SHOWN && (
          <p className="text-muted text-xs">
            The latest {SHOWN} of {matches.length}. Filter to find an older one.
          </p>
        )}
        {data?.problems.map(({ providerId, text }) => (
          <p key={providerId} className="break-words text-muted text-xs">
            <Ticks text={`${providerId} was left out: ${text}`} />
          </p>
        ))}
      </div>
    </Dialog>
  );
}
