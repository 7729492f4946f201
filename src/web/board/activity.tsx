import { describeRequest, oneLine, type Session } from '../../contract/index.ts';
import { useBoard, useTail } from '../data/live.ts';
import { revealLine } from '../inbox/reveal.ts';
import { useScene } from '../team/hooks.ts';
import { waitingText } from '../team/scene.ts';
import { readableStep } from '../team/step.ts';
import { cx } from '../ui/classes.ts';
import { Ticks } from '../ui/ticks.tsx';
import { canContinue, statusOf } from './status.ts';

const lineClass = 'min-w-0 flex-1 truncate';
const tones = { warn: 'text-warn', danger: 'text-danger' };

/** The only part of a card that redraws as text streams. What does not fit is cut from the start. */
function Tail({ id, thinking }: { id: string; thinking: boolean }) {
  const tail = useTail(id);
  return (
    <span className="flex h-5 min-w-0 flex-1 justify-end overflow-hidden text-muted contain-strict">
      <span className="grow whitespace-nowrap">{thinking ? 'Thinking…' : `…${tail ?? ''}`}</span>
    </span>
  );
}

/** One line about an agent's work. */
export function Step({ text }: { text: string }) {
  return useScene(({ names }) => readableStep(text, names));
}

function Asking({ id }: { id: string }) {
  const request = useBoard(({ approvals }) => approvals.find(({ sessionId }) => sessionId === id)?.request);
  return (
    <span className={cx(lineClass, tones.warn)}>
      Waiting for you{request && ` · ${revealLine(oneLine(describeRequest(request), 200))}`}
    </span>
  );
}

/** What the agent is doing now, or why it is not: always one line. `alone`: the card has no other line. */
export function Activity({ session, alone }: { session: Session; alone?: boolean }) {
  const { id, state, turn } = session;
  const waiting = useScene((scene) => waitingText(scene, id));
  if (state === 'awaiting_approval') return <Asking id={id} />;
  if (state === 'streaming' || state === 'thinking') return <Tail id={id} thinking={state === 'thinking'} />;
  if (state === 'tool') {
    return (
      <span className={cx(lineClass, 'font-mono text-muted text-xs')}>
        <Step text={turn?.tool ?? 'Running a tool'} />
      </span>
    );
  }
  if (waiting && state === 'idle' && !canContinue(session))
    return <span className={cx(lineClass, 'text-pipe')}>{waiting}</span>;
  if (alone && state === 'idle' && session.recent && !canContinue(session)) {
    return (
      <span className={cx(lineClass, 'text-muted')}>
        <Step text={session.recent} />
      </span>
    );
  }
  const { text, tone } = statusOf(session);
  return (
    <span className={cx(lineClass, tone ? tones[tone] : 'text-muted')}>
      <Ticks text={text} />
    </span>
  );
}
