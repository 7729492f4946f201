import { SquareKanban } from 'lucide-react';
import { cardName, type Session } from '../../contract/index.ts';
import { useOperation } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

// How workers appear in other views. This file is part of the first page.

function useCardOf(workerId: string) {
  const { data, error } = useOperation('card.get', { id: workerId });
  return error ? undefined : data;
}

export function WorkerHeading({ worker }: { worker: Session }) {
  const card = useCardOf(worker.id);
  const name = card ? cardName(card) : worker.title;
  return (
    <h3 className="flex h-7 min-w-0 items-center gap-1.5">
      <SquareKanban size={13} role="img" aria-label="Card" className="text-muted" />
      <ViewLink
        view={card ? { name: 'card', id: card.id } : { name: 'chat', id: worker.id }}
        title={`Open ${name}`}
        className="truncate rounded py-0.5 font-medium hover:underline"
      >
        {name}
      </ViewLink>
    </h3>
  );
}

export function BackToCard({ workerId }: { workerId: string }) {
  const card = useCardOf(workerId);
  if (!card) return null;
  return (
    <ViewLink
      view={{ name: 'card', id: card.id }}
      title={cardName(card)}
      className="ml-1 flex h-7 shrink-0 items-center gap-1.5 rounded-md px-1.5 text-accent hover:bg-hover"
    >
      <SquareKanban size={13} aria-hidden />
      Card #{card.number}
    </ViewLink>
  );
}

export function OnlyWorkers() {
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <Empty
        icon={SquareKanban}
        title="Only workers are here"
        action={<Button onClick={() => openView({ name: 'projects' })}>Show projects</Button>}
      >
        You follow them on their cards. Their requests come to the inbox below.
      </Empty>
    </div>
  );
}
