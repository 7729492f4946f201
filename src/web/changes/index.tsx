import { Folder } from 'lucide-react';
import { useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { createPreference, useStore } from '../data/store.ts';
import { openView } from '../shell/navigation.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { counted } from '../ui/counted.ts';
import { Empty } from '../ui/empty.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { barClass, NotLoaded } from './parts.tsx';
import { RevertsButton } from './revert.tsx';
import { rowClass, SetList, Turns } from './set-list.tsx';
import { useKept } from './storage.ts';

const groupings = [
  { value: 'turn', name: 'Turns' },
  { value: 'session', name: 'Sessions' },
  { value: 'folder', name: 'Folders' },
] as const;
const grouping = createPreference<(typeof groupings)[number]['value']>('changesBy', 'turn');

function Sessions() {
  const latest = useBoard(({ changeSets }) => changeSets).toSorted((a, b) => b.createdAt - a.createdAt);
  return (
    <SetList
      label="Sessions, each with its latest turn"
      sets={latest}
      viewOf={({ sessionId }) => ({ name: 'sessionChanges', id: sessionId })}
    />
  );
}

function Folders() {
  const { data, error, refetch } = useOperation('folder.list', {});
  const latest = useBoard(({ changeSets }) => changeSets);
  if (error) return <NotLoaded what="The folders" error={error} retry={refetch} />;
  if (data?.length === 0) {
    return (
      <Empty
        icon={Folder}
        title="No folder yet"
        action={<Button onClick={() => openView({ name: 'workbench' })}>Go to Workbench</Button>}
      >
        Add the folder of a project there, and its changes are listed here.
      </Empty>
    );
  }
  return (
    <ul aria-label="Folders" className="min-h-0 flex-1 overflow-y-auto">
      {data?.map(({ id, name, path }) => (
        <li key={id}>
          <ViewLink view={{ name: 'folderChanges', id }} className={rowClass}>
            <span className="@xl:w-40 truncate font-medium">{name}</span>
            <span className="min-w-0 flex-1 truncate text-muted">{path}</span>
            <span className="shrink-0 text-muted text-xs">
              changed by {counted(latest.filter(({ folderId }) => folderId === id).length, 'session')}
            </span>
          </ViewLink>
        </li>
      ))}
    </ul>
  );
}

export default function ChangesView() {
  const by = useStore(grouping);
  const { keepDays, keepMegabytes } = useBoard(({ settings }) => settings);
  const kept = useKept();
  return (
    <div className="flex h-full flex-col">
      <div className={`${barClass} justify-between`}>
        <h2 className="sr-only">Changes</h2>
        <Segmented label="Show changes by" value={by} options={groupings} onChange={grouping.set} />
        <RevertsButton />
      </div>
      {by === 'turn' ? <Turns /> : by === 'session' ? <Sessions /> : <Folders />}
      <p className="shrink-0 border-t px-3 py-1.5 text-muted text-xs">
        ChangeSets are kept for{' '}
        <ViewLink view={{ name: 'settings' }} className="underline hover:text-ink">
          {counted(keepDays, 'day')}, up to {keepMegabytes.toLocaleString('en')} MiB
        </ViewLink>
        . {kept}
      </p>
    </div>
  );
}
