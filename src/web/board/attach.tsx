import { useRef, useState } from 'react';
import type { Session } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { stepFocus } from '../changes/rows.ts';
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
      {/* biome-ignore lint/a11y/noStaticElementInteractions: arrow keys among the controls inside it */}
      <div onKeyDown={stepFocus}>
        <input
          data-stop
          ref={field}
          type="search"
          aria-label="Find a session"
          placeholder="Find by name or folder"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          className={cx(fieldClass, 'mb-2 w-full')}
        />
        <PartNotLoaded what="The archived sessions" query={archive} />
        <ul>
          {found.slice(0, SHOWN).map((listed) => {
            const { id, title, folderId, state, onBoard, archived } =
              sessions.find((one) => one.id === listed.id) ?? listed;
            const attached = onBoard && !archived;
            return (
              <li key={id} className="flex items-center gap-2 py-1">
                <StateDot state={state} />
                <div className="min-w-0 flex-1 *:truncate">
                  <div title={title} className="font-medium">
                    {title}
                  </div>
                  <div className="text-muted text-xs">
                    {archived && 'Archived · '}
                    {folderName(folderId)}
                  </div>
                </div>
                <Button
                  data-stop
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
      </div>
      <p role="status" className="py-1 text-muted empty:hidden">
        {found.length > SHOWN && `${found.length - SHOWN} more. Type to narrow the list.`}
        {found.length === 0 &&
          archivedAtFirst &&
          (all.length > 0 ? 'No session matches.' : 'Every session is on the board. Those that you stow wait here.')}
      </p>
    </Dialog>
  );
}
