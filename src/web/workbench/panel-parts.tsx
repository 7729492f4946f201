import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Folder } from '../../contract/index.ts';
import { NotLoaded } from '../changes/parts.tsx';
import { useFolder, useOperation } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

/** One line, whatever appears in it. */
export const headClass = 'flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-3 max-sm:h-11';

/** A panel for the one entry of a list that has `id`. */
export function Listed<Entry extends { id: string }>(props: {
  what: string;
  id: string;
  query: { data: Entry[] | undefined; error: Error | null; refetch(): unknown };
  gone: string;
  children(entry: Entry): ReactNode;
}) {
  const { data, error, refetch } = props.query;
  const entry = data?.find(({ id }) => id === props.id);
  const back = <Button onClick={() => openView({ name: 'workbench' })}>Go to Workbench</Button>;
  return (
    <div className="flex h-full flex-col">
      {entry && props.children(entry)}
      {!entry && data && (
        <Empty icon={Wrench} title={`There is no such ${props.what}`} action={back}>
          {props.gone}
        </Empty>
      )}
      {!data && error && <NotLoaded what={`The ${props.what}`} error={error} retry={refetch} />}
    </div>
  );
}

/** A folder's path, after its host's name if it is remote. */
export function useLocation(folder: Folder | undefined): string | undefined {
  const connections = useOperation('connection.list', {}, { enabled: !!folder?.connectionId }).data;
  const host = connections?.find(({ id }) => id === folder?.connectionId);
  return host ? `${host.name}:${folder?.path}` : folder?.path;
}

export function Place({ title, folderId }: { title: string; folderId: string }) {
  const location = useLocation(useFolder(folderId));
  return (
    <div className="flex min-w-0 flex-1 items-baseline gap-2">
      <h2 className="truncate font-semibold">{title}</h2>
      <span title={location} className="@max-lg:hidden min-w-0 flex-1 truncate text-muted text-xs">
        {location}
      </span>
    </div>
  );
}
