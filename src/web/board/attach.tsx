import { useRef, useState } from 'react';
import type { Session } from '../../contract/index.ts';
import { act, useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { Dialog } from '../ui/dialog.tsx';
import { StateDot } from '../ui/state-dot.tsx';

const SHOWN = 50;

export default function AttachDialog({ onClose }: { onClose(): void }) {
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState('');
  const sessions = useBoard((board) => board.sessions);
  // An attached session keeps its row, so that the next one does not slide under the pointer.
  const [stowed] = useState(() =>
    sessions.filter(({ onBoard }) => !onBoard).sort((a, b) => b.activityAt - a.activityAt),
  );
  const archive = useOperation('session.list', { archived: true }, { gcTime: 0 });
  const [archivedAtFirst, setArchivedAtFirst] = useState<Session[]>();
  if (archive.data && !archive.isFetching && !archivedAtFirst) setArchivedAtFirst(archive.data);
  const folders = useOperation('folder.list', {}).data;
  const folderName = (id: string) => folders?.find((folder) => folder.id === id)?.name ?? '';
  const all = [...stowed, ...(archivedAtFirst ?? [])].filter(({ kind }) => kind !== 'worker');
  const found = all.filter(({ title, folderId }) =>
    `${title} ${folderName(folderId)}`.toLowerCase().includes(query.trim().toLowerCase()),
  );

  return (
    <Dialog title="Attach a session" onClose={onClose} initialFocus={field}>
      <input
        ref={field}
        type="search"
        aria-label="Find a session"
        placeholder="Find by name or folder"
        value={query}
        onChange={({ target }) => setQuery(target.value)}
        className={cx(fieldClass, 'mb-2 w-full')}
      />
      <ul>
        {found.slice(0, SHOWN).map((listed) => {
          const { id, title, folderId, state, onBoard, archived } =
            sessions.find((one) => one.id === listed.id) ?? listed;
          const attached = onBoard && !archived;
          return (
            <li key={id} className="flex items-center gap-2 py-1">
              <StateDot state={state} />
              <span className="truncate font-medium">{title}</span>
              <span className="mr-auto max-w-40 shrink-0 truncate text-muted text-xs">
                {folderName(folderId)}
                {archived && ' · archived'}
              </span>
              <Button
                aria-label={`${attached ? 'Attached' : 'Attach'} ${title}`}
                aria-disabled={attached}
                className="w-20 aria-disabled:border-transparent aria-disabled:text-muted"
                onClick={() => attached || act('session.update', { id, onBoard: true, archived: false })}
              >
                {attached ? 'Attached' : 'Attach'}
              </Button>
            </li>
          );
        })}
      </ul>
      <p role="status" className="py-1 text-muted empty:hidden">
        {archive.error?.message}
        {found.length > SHOWN && `${found.length - SHOWN} more. Type to narrow the list.`}
        {found.length === 0 &&
          archivedAtFirst &&
          (all.length > 0 ? 'No session matches.' : 'Every session is on the board. Those that you stow wait here.')}
      </p>
    </Dialog>
  );
}
