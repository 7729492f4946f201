import { Archive, MessagesSquare, Plus, Search } from 'lucide-react';
import { useRef, useState } from 'react';
import type { Session } from '../../contract/index.ts';
import { useViewKeys } from '../changes/keys.tsx';
import { NotLoaded } from '../changes/parts.tsx';
import { isComposing } from '../composer/keys.ts';
import { useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { ImportButton } from '../history/index.tsx';
import { newAgentOpen } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { fieldClass } from '../ui/classes.ts';
import { counted } from '../ui/counted.ts';
import { Empty } from '../ui/empty.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { states } from '../ui/state-dot.tsx';
import { type Asking, SessionDialog } from './actions.tsx';
import { useNow } from './age.ts';
import { type ListHandle, SessionList } from './list.tsx';
import { agentOf, SessionRow } from './row.tsx';

const shelves = [
  { value: 'active', name: 'Active' },
  { value: 'archived', name: 'Archived' },
];

function Nothing({ archived, filtered, onClear }: { archived: boolean; filtered: boolean; onClear(): void }) {
  if (filtered) {
    return (
      <Empty icon={Search} title="No session matches" action={<Button onClick={onClear}>Clear filter</Button>}>
        The filter looks at title, folder, provider, model and state.
      </Empty>
    );
  }
  if (archived) {
    return (
      <Empty icon={Archive} title="Nothing is archived">
        Archive a session from its menu to put it away and keep its transcript.
      </Empty>
    );
  }
  const start = (
    <Button variant="primary" icon={Plus} onClick={() => newAgentOpen.set(true)}>
      Start an agent
    </Button>
  );
  return (
    <Empty icon={MessagesSquare} title="No sessions yet" action={start}>
      Each conversation with an agent is listed here.
    </Empty>
  );
}

export default function SessionsView() {
  const [shelf, setShelf] = useState('active');
  const [filter, setFilter] = useState('');
  const [asking, setAsking] = useState<Asking>();
  const list = useRef<ListHandle>(null);
  const search = useRef<HTMLInputElement>(null);
  useViewKeys(search, { F: () => search.current?.select() });
  const now = useNow();
  const archived = shelf === 'archived';
  const active = useBoard((board) => board.sessions);
  const archive = useOperation('session.list', { archived: true }, { enabled: archived });
  const folderNames = new Map(useOperation('folder.list', {}).data?.map(({ id, name }) => [id, name]));

  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  function matches(session: Session) {
    const facts = [session.title, folderNames.get(session.folderId), agentOf(session), states[session.state].label];
    const text = facts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  }
  const sessions = (archived ? archive.data : active)?.filter(
    (session) => session.kind !== 'worker' && matches(session),
  );

  return (
    <div data-keys className="flex h-full flex-col bg-surface">
      <div className="flex items-center @lg:gap-3 gap-2 border-b px-3 py-2">
        <input
          ref={search}
          type="search"
          aria-keyshortcuts="F"
          aria-label="Filter sessions"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={(event) => {
            if (isComposing(event) || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
            event.preventDefault();
            const first = list.current?.focusFirst();
            if (event.key === 'Enter') first?.click();
          }}
          className={`${fieldClass} min-w-0 max-w-72 flex-1 self-stretch`}
        />
        <Segmented label="Show" value={shelf} options={shelves} onChange={setShelf} />
        <span className="ml-auto @lg:block hidden pr-1 text-muted text-xs">
          {sessions && counted(sessions.length, 'session')}
        </span>
        <ImportButton />
      </div>
      {archived && archive.error && !archive.data && (
        <NotLoaded what="The archive" error={archive.error} retry={archive.refetch} />
      )}
      {sessions?.length === 0 && (
        <Nothing archived={archived} filtered={words.length > 0} onClear={() => setFilter('')} />
      )}
      {!!sessions?.length && (
        <SessionList
          key={shelf + filter}
          sessions={sessions}
          ref={list}
          row={(session, isEntry) => (
            <SessionRow
              session={session}
              folder={folderNames.get(session.folderId)}
              now={now}
              isEntry={isEntry}
              onAsk={setAsking}
            />
          )}
        />
      )}
      {asking && <SessionDialog {...asking} onClose={() => setAsking(undefined)} />}
    </div>
  );
}
