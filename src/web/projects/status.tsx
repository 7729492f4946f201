import { Archive, Ban, Bot, Clock, GitCommitHorizontal, Info, Server, Unlink } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Card, cardName, type Project, whyWaiting } from '../../contract/index.ts';
import { Activity } from '../board/activity.tsx';
import { act } from '../data/api.ts';
import { useBoard, useSession } from '../data/live.ts';
import { ApprovalCard } from '../inbox/approval-card.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { StateDot } from '../ui/state-dot.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { toast } from '../ui/toast.tsx';
import type { Cards } from './live.ts';

function Line(props: { icon: typeof Ban; tone?: string; full?: boolean; title?: string; children: ReactNode }) {
  return (
    <p title={props.full ? undefined : props.title} className={cx('flex gap-1.5', props.tone ?? 'text-muted')}>
      <span className="flex h-lh items-center">
        <props.icon size={12} aria-hidden />
      </span>
      <span className={cx('wrap-anywhere min-w-0', props.full ? 'whitespace-pre-wrap' : 'line-clamp-3')}>
        {props.children}
      </span>
    </p>
  );
}

function Worker({ id, step }: { id: string; step: Card['step'] }) {
  const session = useSession(id);
  const unseated = session?.hold?.gate === 'machine' && session.hold.text;
  return (
    <div className="flex flex-col gap-0.5">
      <div className="flex items-center gap-1.5">
        <ViewLink
          view={{ name: 'chat', id }}
          title="View Session"
          draggable={false}
          className="relative flex h-6 shrink-0 items-center gap-1 rounded bg-accent-soft px-1.5 font-medium text-accent text-xs hover:underline"
        >
          <Bot size={13} aria-hidden />
          Worker
        </ViewLink>
        <span className="truncate text-muted">
          {step?.name}
          {step && step.count > 1 && ` · step ${step.index + 1} of ${step.count}`}
        </span>
      </div>
      {(unseated || session?.machine) && (
        <Line icon={Server} title={unseated || undefined}>
          <ViewLink view={{ name: 'machines' }} draggable={false} className="relative hover:underline">
            {unseated || session?.machine}
          </ViewLink>
        </Line>
      )}
      {!unseated && (
        <div className="flex h-5 items-center gap-1.5 leading-5">
          {session && <StateDot state={session.state} />}
          {session?.state === 'awaiting_approval' ? (
            <span className="text-warn">Awaiting approval</span>
          ) : (
            session && <Activity session={session} />
          )}
        </div>
      )}
    </div>
  );
}

/** What a worker asks, or its step's sign-off, to be answered in place. */
export function Requests({ workerId, className }: { workerId: string; className: string }) {
  const own = useBoard(({ approvals }) => approvals).filter(({ sessionId }) => sessionId === workerId);
  return own.map((approval, place) => (
    <div key={approval.id} className={className}>
      <ApprovalCard approval={approval} place={place} />
    </div>
  ));
}

async function dropEdge({ id, number, dependsOn }: Card, dropped: Card): Promise<void> {
  if (!(await act('card.update', { id, dependsOn: dependsOn.filter((other) => other !== dropped.id) }))) return;
  toast(`#${number} no longer depends on ${cardName(dropped)}.`, {
    async undo() {
      const now = await act('card.get', { id });
      if (now) await act('card.update', { id, dependsOn: [...now.dependsOn, dropped.id] });
    },
  });
}

interface Props {
  card: Card;
  project: Project;
  cards: Cards;
  /** Nothing is cut short. */
  full?: boolean;
}

/** Who works on a card, or why nobody does. */
export function CardStatus({ card, project, cards, full }: Props) {
  const { phase, workerId, blocked, note } = card;
  const waiting = whyWaiting(card, project, (id) => cards.get(id));
  const text = waiting ?? note;
  const dropped = waiting
    ? card.dependsOn.flatMap((id) => cards.get(id) ?? []).filter(({ column }) => column === 'wont_do')
    : [];
  const isBlocked = waiting !== null && blocked !== null;
  const lands = phase === 'landing';
  const tone = isBlocked
    ? 'text-danger'
    : lands
      ? 'text-accent'
      : phase === 'sign_off' || dropped[0]
        ? 'text-warn'
        : undefined;
  const icon = isBlocked ? Ban : lands ? GitCommitHorizontal : waiting ? Clock : Info;
  return (
    <>
      {phase === 'working' && workerId && <Worker id={workerId} step={card.step} />}
      {text && (
        <Line icon={icon} tone={tone} full={full} title={text}>
          <Ticks text={text} />
        </Line>
      )}
      {full && waiting && note && note !== waiting && (
        <Line icon={Info} full>
          {note}
        </Line>
      )}
      {dropped.map((other) => (
        <Button
          key={other.id}
          icon={Unlink}
          title={cardName(other)}
          className="relative w-fit text-ink"
          onClick={({ detail }) => detail < 2 && dropEdge(card, other)}
        >
          Drop dependency on #{other.number}
        </Button>
      ))}
      {card.shelved && (
        <Line icon={Archive} full={full}>
          {full
            ? 'Its changes are shelved: they are out of the folder, and come back when it resumes.'
            : 'Changes shelved'}
        </Line>
      )}
    </>
  );
}
