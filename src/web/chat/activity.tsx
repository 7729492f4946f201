import { Square } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Session } from '../../contract/index.ts';
import { Step } from '../board/activity.tsx';
import { isAtRest } from '../board/status.ts';
import { act } from '../data/api.ts';
import { Waiting } from '../team/waiting.tsx';
import { formatDuration } from '../transcript/format.ts';
import { Button } from '../ui/button.tsx';
import { StateDot, states } from '../ui/state-dot.tsx';

/** The time since or until an instant. */
function Ticker({ instant }: { instant: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return formatDuration(Math.abs(now - instant));
}

/** What the session is busy with or held by, and the way to stop it. */
export function Activity({ session }: { session: Session }) {
  const { id, state, hold, turn } = session;
  if (isAtRest(session)) return <Waiting id={id} />;
  return (
    <div className="flex items-center gap-2 pr-1.5 pl-3 text-muted">
      <span aria-hidden className="flex">
        <StateDot state={state} />
      </span>
      <span className="truncate">
        {hold?.text ?? (state === 'tool' && turn?.tool ? <Step text={turn.tool} /> : states[state].label)}
      </span>
      <span className="mr-auto shrink-0 text-xs">
        {hold?.until ? (
          <>
            <Ticker instant={hold.until} /> left
          </>
        ) : (
          turn && <Ticker instant={turn.startedAt} />
        )}
        {turn?.stepLimit && ` · step ${turn.step}/${turn.stepLimit}`}
      </span>
      <Button
        variant="quiet"
        icon={Square}
        className="[&>svg]:size-3 [&>svg]:fill-current"
        aria-keyshortcuts="Escape"
        onClick={() => act('session.stop', { id })}
      >
        Stop
        <kbd aria-hidden className="pointer-coarse:hidden rounded border px-1 font-normal font-sans text-xs">
          Esc
        </kbd>
      </Button>
    </div>
  );
}
