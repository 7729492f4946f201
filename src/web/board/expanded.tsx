import { useEffect } from 'react';
import type { Session } from '../../contract/index.ts';
import Composer from '../composer/index.tsx';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { ApprovalCard } from '../inbox/approval-card.tsx';
import CondensedTranscript from '../transcript/condensed.tsx';

interface Props {
  session: Session;
  inView: boolean;
  onAnswer(): void;
}

export default function Expanded({ session: { id, unseen }, inView, onAnswer }: Props) {
  const approvals = useBoard((board) => board.approvals).filter(({ sessionId }) => sessionId === id);

  useEffect(() => {
    if (!unseen || !inView) return undefined;
    const markSeen = () => document.hidden || act('session.update', { id, unseen: false });
    markSeen();
    document.addEventListener('visibilitychange', markSeen);
    return () => document.removeEventListener('visibilitychange', markSeen);
  }, [id, unseen, inView]);

  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col">
        <CondensedTranscript sessionId={id} />
      </div>
      {approvals.length > 0 && (
        <div className="grid max-h-3/5 shrink-0 grid-cols-1 gap-3 overflow-y-auto rounded-lg border border-warn/40 p-2">
          {approvals.map((approval) => (
            <ApprovalCard key={approval.id} approval={approval} onAnswer={onAnswer} />
          ))}
        </div>
      )}
      <Composer sessionId={id} small />
    </>
  );
}
