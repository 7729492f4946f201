import { useRef } from 'react';
import type { Session } from '../../contract/index.ts';
import { useMarkSeen } from '../chat/seen.ts';
import Composer from '../composer/index.tsx';
import { useBoard } from '../data/live.ts';
import { ApprovalCard } from '../inbox/approval-card.tsx';
import CondensedTranscript from '../transcript/condensed.tsx';

interface Props {
  session: Session;
  inView: boolean;
  onAnswer(): void;
}

export default function Expanded({ session, inView, onAnswer }: Props) {
  const { id } = session;
  const transcript = useRef<HTMLDivElement>(null);
  const approvals = useBoard((board) => board.approvals).filter(({ sessionId }) => sessionId === id);
  useMarkSeen({ ...session, unseen: session.unseen && inView }, transcript);

  return (
    <div className="flex min-h-0 flex-1 flex-col gap-2 overflow-y-auto">
      <div ref={transcript} className="flex min-h-12 flex-1 flex-col">
        <CondensedTranscript sessionId={id} />
      </div>
      {approvals.length > 0 && (
        <div className="grid max-h-3/5 min-h-12 grid-cols-1 gap-3 overflow-y-auto rounded-lg border border-warn/40 p-2">
          {approvals.map((approval) => (
            <ApprovalCard key={approval.id} approval={approval} onAnswer={onAnswer} />
          ))}
        </div>
      )}
      <Composer sessionId={id} small />
    </div>
  );
}
