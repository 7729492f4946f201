import { FileDiff } from 'lucide-react';
import { useState } from 'react';
import type { ChangeSet } from '../../contract/index.ts';
import { useOperation } from '../data/api.ts';
import { Gone, isGone } from '../projects/gone.tsx';
import { counted } from '../ui/counted.ts';
import { Empty } from '../ui/empty.tsx';
import { NotLoaded } from './parts.tsx';
import { Review } from './review.tsx';
import { useChangeSets, useSummaries } from './summaries.ts';
import { openTurn } from './turn-link.ts';

const hasAny = (sets: ChangeSet[]): sets is [ChangeSet, ...ChangeSet[]] => sets.length > 0;

/** Changes outlive their session, so only one without any can be unknown. */
function NoChanges({ id }: { id: string }) {
  const { error, isPending } = useOperation('session.get', { id });
  if (isPending) return null;
  if (isGone(error)) return <Gone what="session" list={{ name: 'changes' }} />;
  return (
    <Empty icon={FileDiff} title="No changes are kept for this session">
      Each turn that changes a file shows here.
    </Empty>
  );
}

function Turns({ id }: { id: string }) {
  const summaries = useSummaries({ sessionId: id });
  const { sets, loading, failed } = useChangeSets(summaries.sets?.map((set) => set.id) ?? []);
  const [opened, setOpened] = useState(false);
  if (!opened && summaries.sets && !loading) setOpened(true);
  const { error, refetch } = failed ?? summaries;
  if (error) return <NotLoaded what="The changes" error={error} retry={refetch} />;
  if (opened && summaries.sets?.length === 0) return <NoChanges id={id} />;
  if (!opened || !hasAny(sets)) return null;
  const heading = (
    <>
      <h2 className="truncate font-semibold">{sets[0].author}</h2>
      <div className="flex items-center gap-3 text-muted text-xs">
        {summaries.more && 'The latest '}
        {counted(sets.length, 'turn')} with changes
        <button type="button" className="text-accent leading-6 hover:underline" onClick={() => openTurn(sets[0])}>
          Show in chat
        </button>
      </div>
    </>
  );
  return <Review id={id} scope="session" sets={sets} heading={heading} more={loading ? undefined : summaries.more} />;
}

export default function SessionView({ id }: { id: string }) {
  return (
    <div data-keys className="flex h-full flex-col">
      <Turns id={id} />
    </div>
  );
}
