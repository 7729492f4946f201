import { Pause, Play } from 'lucide-react';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { cx } from '../ui/classes.ts';

/** In the sidebar. A phone has room for it only while it is on, and turns it on in Usage. */
export function PauseAll() {
  const paused = useBoard((board) => board.paused);
  const Icon = paused ? Play : Pause;
  return (
    <button
      type="button"
      title={paused ? 'Let all work go on' : 'Hold all turns at their next step, and all cards and schedules'}
      onClick={() => act('pause.set', { paused: !paused })}
      className={cx(
        'flex h-7 shrink-0 items-center gap-2 px-2 font-medium max-sm:order-first max-sm:h-9 max-sm:w-full max-sm:justify-center sm:mt-auto sm:rounded-md',
        paused ? 'bg-warn-soft text-warn ring-warn/30 ring-inset sm:ring' : 'text-muted hover:bg-hover max-sm:hidden',
      )}
    >
      <Icon size={15} aria-hidden />
      {paused ? 'Paused. Resume' : 'Pause all'}
    </button>
  );
}
