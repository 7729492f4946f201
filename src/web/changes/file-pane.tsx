import { useQuery } from '@tanstack/react-query';
import { TextSearch, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { ChangeSet, FileChange } from '../../contract/index.ts';
import { act, call } from '../data/api.ts';
import { createPreference, useStore } from '../data/store.ts';
import { useIsPhone } from '../shell/appearance.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { showBlame } from './blame.tsx';
import { FileDiff } from './file-diff.tsx';
import { FileNotes } from './file-notes.tsx';
import { barClass, NotLoaded, PathHeading } from './parts.tsx';
import { revert } from './revert.tsx';
import { imageTypeOf, Pictures } from './versions.tsx';

const layouts = [
  { value: 'unified', name: 'Unified' },
  { value: 'split', name: 'Split' },
] as const;
const layout = createPreference<'unified' | 'split'>('diffLayout', 'unified');

/** Ticks at once, and goes back if the hub refuses. */
function Viewed({ file: { id, viewed } }: { file: FileChange }) {
  const [draft, setDraft] = useState<boolean>();
  if (draft === viewed) setDraft(undefined);
  async function mark(wanted: boolean) {
    setDraft(wanted);
    if ((await act('changes.view', { fileIds: [id], viewed: wanted })) === undefined) setDraft(undefined);
  }
  return (
    <label className="flex h-7 items-center gap-1.5 rounded-md px-1.5 font-medium text-muted hover:bg-hover">
      <input type="checkbox" checked={draft ?? viewed} onChange={({ target }) => mark(target.checked)} />
      Viewed
    </label>
  );
}

export function FilePane({ set, file }: { set: ChangeSet; file: FileChange }) {
  const {
    data: hunks,
    error,
    refetch,
    isPlaceholderData,
  } = useQuery({
    queryKey: ['changes.hunks', file.id, file.version, file.renamed],
    queryFn: () => call('changes.hunks', { fileId: file.id }),
    enabled: !file.binary,
    gcTime: 30_000,
    // While an agent writes on, the diff keeps its place.
    placeholderData: (previous) => previous,
  });
  const chosen = useStore(layout);
  const phone = useIsPhone();
  const revertible = !set.open && !file.reverted && file.attribution !== 'uncertain';
  const splittable = !phone && !file.binary && (file.op === 'update' || !!file.renamed);
  const split = splittable && chosen === 'split';
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className={barClass}>
        <PathHeading path={file.path} className="flex-1 basis-32" />
        {splittable && <Segmented label="Diff layout" value={chosen} options={layouts} onChange={layout.set} />}
        <Button
          variant="quiet"
          icon={TextSearch}
          title="Who wrote each line"
          disabled={file.binary || file.op === 'delete'}
          onClick={() => showBlame(set.folderId, file.path, hunks?.[0]?.newStart)}
        >
          <span className="@max-5xl:sr-only">Who wrote</span>
        </Button>
        <Button
          variant="quiet"
          icon={Undo2}
          title="Revert file"
          disabled={!revertible}
          onClick={({ detail }) => detail < 2 && revert({ id: set.id, fileIds: [file.id] })}
        >
          <span className="@max-5xl:sr-only">Revert file</span>
        </Button>

        <Viewed file={file} />
      </div>
      <FileNotes set={set} file={file} />
      {imageTypeOf(file) && <Pictures file={file} />}
      {error && <NotLoaded what="The diff" error={error} retry={refetch} />}
      {!error && !file.binary && hunks && (
        <FileDiff set={set} file={file} hunks={hunks} split={split} revertible={revertible && !isPlaceholderData} />
      )}
    </div>
  );
}
