import { TextSearch } from 'lucide-react';
import { useOperation } from '../data/api.ts';
import { Gone } from '../projects/gone.tsx';
import { Button } from '../ui/button.tsx';
import { MissingFolder } from '../workbench/missing.tsx';
import { showBlame } from './blame.tsx';
import { barClass } from './parts.tsx';
import { PublishButton } from './publish.tsx';
import { RevertsButton } from './revert.tsx';
import { Turns } from './set-list.tsx';

export default function FolderView({ id }: { id: string }) {
  const folders = useOperation('folder.list', {}).data;
  const folder = folders?.find((other) => other.id === id);
  if (folders && !folder)
    return (
      <div className="flex h-full">
        <Gone what="folder" list={{ name: 'changes' }} />
      </div>
    );
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 title={folder?.path} className="min-w-0 flex-1 basis-24 truncate font-semibold">
          {folder?.name ?? 'Folder'}
        </h2>
        <PublishButton folder={id} />
        <Button variant="quiet" icon={TextSearch} disabled={folder?.exists === false} onClick={() => showBlame(id)}>
          Who wrote…
        </Button>
        <RevertsButton folder={id} />
      </div>
      <MissingFolder folder={folder} />
      <Turns folder={id} />
    </div>
  );
}
