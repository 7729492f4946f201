import { Crosshair } from 'lucide-react';
import { useEffect } from 'react';
import { isTextField } from '../inbox/keys.tsx';
import { Button } from '../ui/button.tsx';
import { cx, popupClass } from '../ui/classes.ts';
import { useScene } from './hooks.ts';
import { focusedAgent } from './signals.ts';

const leave = () => focusedAgent.set(undefined);

/** Says that focus mode is on, and ends it. */
export default function FocusBar({ id }: { id: string }) {
  const title = useScene(({ names }) => names.get(id));
  useEffect(() => {
    function onKeyDown({ key, target }: KeyboardEvent) {
      const forOther = isTextField(target as Element) || (target as Element).closest('[role=dialog], [role=menu]');
      if (key === 'Escape' && !forOther) leave();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  return (
    <div
      role="status"
      className={cx(
        popupClass,
        'absolute inset-x-3 bottom-3 z-10 mx-auto flex w-fit items-center gap-2 py-1 pr-1 pl-3',
      )}
    >
      <Crosshair size={14} aria-hidden className="text-accent" />
      <span className="max-w-48 truncate">Links of {title}</span>
      <Button aria-keyshortcuts="Escape" onClick={leave}>
        Show all
      </Button>
    </div>
  );
}
