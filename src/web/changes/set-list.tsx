import { FileDiff } from 'lucide-react';
import { useEffect } from 'react';
import type { ChangeSetSummary } from '../../contract/index.ts';
import { useFolder } from '../data/api.ts';
import { formatAge, useNow } from '../sessions/age.ts';
import { ViewLink } from '../shell/view-link.tsx';
import type { View } from '../shell/views.tsx';
import { cx } from '../ui/classes.ts';
import { Empty } from '../ui/empty.tsx';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';
import { Tally } from './chip.tsx';
import { NotLoaded } from './parts.tsx';
import { useRows } from './rows.ts';
import { type Scope, useSummaries } from './summaries.ts';

const ROW_PX = 37;

export const rowClass = 'flex min-h-9.25 items-center gap-x-3 border-b px-3 py-2 hover:bg-sunken';

function SetRow({ set, view, now, isEntry }: { set: ChangeSetSummary; view: View; now: number; isEntry: boolean }) {
  return (
    <ViewLink
      view={view}
      data-stop
      data-entry={isEntry || undefined}
      tabIndex={isEntry ? 0 : -1}
      className={`${rowClass} @max-xl:flex-wrap gap-y-0.5`}
    >
      <span className="flex min-w-0 flex-1 @max-xl:basis-full gap-3">
        <span className="@xl:w-40 @max-xl:max-w-[40%] shrink-0 truncate font-medium">{set.author}</span>
        <span className="truncate">
          {view.name === 'sessionChanges' && <span className="text-muted">Latest: </span>}
          {set.prompt}
        </span>
      </span>
      <span className="@max-xl:mr-auto flex gap-3">
        {set.open && <span className="text-accent text-xs">running</span>}
        <Tally wordy set={set} />
      </span>
      <span className="@xl:w-24 max-w-24 truncate text-right text-muted text-xs">{useFolder(set.folderId)?.name}</span>
      <span className="@xl:w-14 shrink-0 text-right text-muted text-xs">{formatAge(set.createdAt, now)}</span>
    </ViewLink>
  );
}

interface Props {
  label: string;
  sets: ChangeSetSummary[];
  viewOf(set: ChangeSetSummary): View;
  onEnd?(): unknown;
}

/** Rows keep their places while the mouse is over them. */
export function SetList({ label, sets, viewOf, onEnd }: Props) {
  const { scroller, shown, canvas, place, entry, onKeyDown } = useRows(sets.length, ROW_PX);
  const byId = new Map(sets.map((set) => [set.id, set]));
  const ids = useHeldOrder([...byId.keys()], usePointerOver(scroller));
  const now = useNow();
  const atEnd = shown.at(-1)?.index === sets.length - 1;
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);
  return (
    <div ref={scroller} className={cx('min-h-0 flex-1 overflow-y-auto', sets.length === 0 && 'flex')}>
      {sets.length === 0 && (
        <Empty icon={FileDiff} title="No changes yet">
          Ask an agent to change a file. Each turn’s work shows here, to review, revert or commit on its own.
        </Empty>
      )}
      <ul data-roving aria-label={label} style={canvas} onKeyDown={onKeyDown}>
        {shown.map((item) => {
          const set = byId.get(ids[item.index] ?? '') as ChangeSetSummary;
          return (
            <li key={set.id} {...place(item)} aria-posinset={item.index + 1} aria-setsize={sets.length}>
              <SetRow set={set} view={viewOf(set)} now={now} isEntry={item.index === entry} />
            </li>
          );
        })}
      </ul>
    </div>
  );
}

export function Turns(scope: Scope) {
  const { sets, error, refetch, more } = useSummaries(scope);
  if (error) return <NotLoaded what="The changes" error={error} retry={refetch} />;
  if (!sets) return <div className="flex-1" />;
  return <SetList label="Turns" sets={sets} viewOf={({ id }) => ({ name: 'changeSet', id })} onEnd={more} />;
}
