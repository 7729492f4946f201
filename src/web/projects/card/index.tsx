import { ChevronDown, ChevronRight, Trash2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { type CardDetail, columnNames } from '../../../contract/index.ts';
import { barClass, NotLoaded } from '../../changes/parts.tsx';
import { useOperation } from '../../data/api.ts';
import { openView } from '../../shell/navigation.ts';
import { ViewLink } from '../../shell/view-link.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Menu } from '../../ui/menu.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { blocking, confirmDelete, MoveChoice } from '../actions.tsx';
import { Page } from '../gone.tsx';
import { useCards, useProjects } from '../live.ts';
import { ColumnMark } from '../marks.tsx';
import { isOpen } from '../order.ts';
import { CardChanges, confirmRevert } from './changes.tsx';
import { Details } from './details.tsx';

const sides = [
  { value: 'details', name: 'Details' },
  { value: 'diff', name: 'Diff' },
];

function Loaded({ card }: { card: CardDetail }) {
  const projects = useProjects();
  const list = useCards(card.projectId);
  const [side, setSide] = useState('details');
  const project = projects.data?.find(({ id }) => id === card.projectId);
  const board = { name: 'project', id: card.projectId } as const;
  if (!project || !list.data) {
    const { error } = project ? list : projects;
    return (
      error && <NotLoaded what="The card’s project" error={error} retry={() => [projects.refetch(), list.refetch()]} />
    );
  }
  return (
    <>
      <div className={barClass}>
        <h2 className="flex min-w-0 flex-1 basis-40 items-center gap-1 font-semibold">
          <ViewLink view={board} className="truncate font-normal text-muted leading-7 hover:text-ink hover:underline">
            {project.name}
          </ViewLink>
          <ChevronRight size={13} aria-hidden className="text-muted" />#{card.number}
        </h2>
        <Segmented label="Show" value={side} options={sides} onChange={setSide} />
        <div className="flex @max-xl:basis-full items-center gap-2">
          <Menu
            trigger={
              <Button title="Move to another column" className="mr-auto">
                <ColumnMark column={card.column} named />
                {columnNames[card.column]}
                <ChevronDown size={12} aria-hidden className="-mr-0.5 text-muted" />
              </Button>
            }
          >
            <MoveChoice card={card} />
          </Menu>
          {isOpen(card) && <Button {...blocking(card)} />}
          {card.changeSetIds.length > 0 && !card.shelved && (
            <Button icon={Undo2} disabled={card.phase !== 'idle'} onClick={() => confirmRevert(card)}>
              Revert…
            </Button>
          )}
          <IconButton icon={Trash2} label="Delete card" onClick={() => confirmDelete(card, () => openView(board))} />
        </div>
      </div>
      {side === 'diff' ? <CardChanges card={card} /> : <Details card={card} project={project} cards={list.data} />}
    </>
  );
}

export default function CardView({ id }: { id: string }) {
  return (
    <Page what="card" list={{ name: 'projects' }} query={useOperation('card.get', { id })}>
      {(card) => <Loaded card={card} />}
    </Page>
  );
}
