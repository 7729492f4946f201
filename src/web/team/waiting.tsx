import { Hourglass, Square } from 'lucide-react';
import { act } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { useScene } from './hooks.ts';
import { hasWorkBelow, waitingText } from './scene.ts';

/** In the panel of a session at rest: who is yet to wake it. */
export function Waiting({ id }: { id: string }) {
  const text = useScene((scene) => waitingText(scene, id));
  const stoppable = useScene((scene) => hasWorkBelow(scene, id));
  if (!text) return null;
  return (
    <div className="flex min-h-7 items-center gap-2 pr-1.5 pl-3 text-muted">
      <Hourglass size={14} aria-hidden className="text-pipe" />
      <span className="mr-auto truncate">{text}</span>
      {stoppable && (
        <Button
          variant="quiet"
          icon={Square}
          className="*:size-3 *:fill-current"
          title="Stop its subagents and tasks"
          onClick={() => act('session.stop', { id })}
        >
          Stop
        </Button>
      )}
    </div>
  );
}
