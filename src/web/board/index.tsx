import { LayoutList, Paperclip, Plus } from 'lucide-react';
import { useCallback, useMemo, useState } from 'react';
import { Broadcast } from '../broadcast/index.tsx';
import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { Inbox } from '../inbox/index.tsx';
import { OnlyWorkers } from '../projects/elsewhere.tsx';
import { newAgentOpen } from '../shell/navigation.ts';
import { useFocus } from '../team/hooks.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { CardList } from './list.tsx';
import { Rail } from './rail.tsx';
import { boardShape } from './state.ts';

const Welcome = onDemand(() => import('../welcome/index.tsx'));
const TeamGraph = onDemand(() => import('../team/graph/index.tsx'));
const FocusBar = onDemand(() => import('../team/focus-bar.tsx'));
const AttachDialog = onDemand(() => import('./attach.tsx'));

function Cards({ onAttach }: { onAttach(): void }) {
  const sessions = useBoard((board) => board.sessions);
  const cards = useMemo(() => sessions.filter((session) => session.onBoard), [sessions]);
  const shape = useStore(boardShape);
  const focus = useFocus();
  if (cards.length > 0) {
    return (
      <div className="relative flex min-h-0 flex-1 flex-col">
        {shape === 'graph' ? <TeamGraph /> : <CardList cards={cards} />}
        {focus && <FocusBar id={focus} />}
      </div>
    );
  }
  if (sessions.every(({ kind }) => kind === 'worker')) return <OnlyWorkers />;
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <Empty
        icon={LayoutList}
        title="Every agent is stowed"
        action={
          <>
            <Button icon={Paperclip} onClick={onAttach}>
              Attach a session
            </Button>
            <Button variant="primary" icon={Plus} onClick={() => newAgentOpen.set(true)}>
              Start an agent
            </Button>
          </>
        }
      >
        Stowed agents keep working, and their requests still come to the inbox.
      </Empty>
    </div>
  );
}

export default function BoardView() {
  const firstRun = useBoard(({ sessions }) => sessions.length === 0);
  const [attaching, setAttaching] = useState(false);
  const onAttach = useCallback(() => setAttaching(true), []);
  if (firstRun) return <Welcome />;
  return (
    <div className="relative flex h-full flex-col bg-surface">
      <h1 className="sr-only">Agent board</h1>
      <Rail onAttach={onAttach} />
      <Cards onAttach={onAttach} />
      <Inbox />
      <Broadcast />
      {attaching && <AttachDialog onClose={() => setAttaching(false)} />}
    </div>
  );
}
