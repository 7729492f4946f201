import { useMemo } from 'react';
import type { ChangeSet } from '../../contract/index.ts';
import { useFolder, useOperation } from '../data/api.ts';
import { Page } from '../projects/gone.tsx';
import { formatAge, useNow } from '../sessions/age.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Tally } from './chip.tsx';
import { Review } from './review.tsx';
import { openTurn } from './turn-link.ts';

const linkClass = 'truncate leading-6 hover:text-ink hover:underline';

function Heading({ set }: { set: ChangeSet }) {
  const folder = useFolder(set.folderId);
  const now = useNow();
  return (
    <>
      <h2 title={set.prompt} className="truncate font-semibold">
        {set.prompt || 'A turn'}
      </h2>
      <div className="flex flex-wrap items-center gap-x-3 text-muted text-xs">
        <ViewLink
          view={{ name: 'sessionChanges', id: set.sessionId }}
          title="All changes of this session"
          className={linkClass}
        >
          {set.author}
        </ViewLink>
        <ViewLink
          view={{ name: 'folderChanges', id: set.folderId }}
          title="All changes in this folder"
          className={linkClass}
        >
          {folder?.name ?? 'Folder'}
        </ViewLink>
        <span title={new Date(set.createdAt).toLocaleString()}>{formatAge(set.createdAt, now)}</span>
        <button type="button" className={`${linkClass} text-accent`} onClick={() => openTurn(set)}>
          Show in chat
        </button>
        <Tally wordy set={set} />
      </div>
    </>
  );
}

function Turn({ set }: { set: ChangeSet }) {
  const sets = useMemo((): [ChangeSet] => [set], [set]);
  return <Review id={set.id} scope="turn" sets={sets} heading={<Heading set={set} />} />;
}

export default function TurnView({ id }: { id: string }) {
  return (
    <Page what="ChangeSet" list={{ name: 'changes' }} query={useOperation('changes.get', { id })}>
      {(set) => <Turn set={set} />}
    </Page>
  );
}
