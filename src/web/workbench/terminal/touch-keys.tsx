import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, ClipboardPaste } from 'lucide-react';
import { type SyntheticEvent, useSyncExternalStore } from 'react';
import { useStore } from '../../data/store.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import type { Screen } from './screen.ts';

const KEYS = { Esc: '\x1b', Tab: '\t', '^C': '\x03' };
const ARROWS = [
  ['Left', ArrowLeft, 'D'],
  ['Down', ArrowDown, 'B'],
  ['Up', ArrowUp, 'A'],
  ['Right', ArrowRight, 'C'],
] as const;

/** The on-screen keyboard would close if the terminal lost the focus. */
const keepsFocus = { onMouseDown: (event: SyntheticEvent) => event.preventDefault(), variant: 'quiet' } as const;

function watchViewport(listener: () => void) {
  visualViewport?.addEventListener('resize', listener);
  return () => visualViewport?.removeEventListener('resize', listener);
}

/** How much of the page the on-screen keyboard covers. */
const covered = () =>
  visualViewport ? Math.max(0, Math.round(innerHeight - visualViewport.height * visualViewport.scale)) : 0;

/** The keys that a phone's keyboard lacks, just above it. */
export function TouchKeys({ screen: { emulator, control, paste } }: { screen: Screen }) {
  const marginBottom = useSyncExternalStore(watchViewport, covered);
  const arrow = (final: string) => `\x1b${emulator.modes.applicationCursorKeysMode ? 'O' : '['}${final}`;
  return (
    <div
      role="toolbar"
      aria-label="Keys"
      style={{ marginBottom }}
      className="pointer-coarse:flex hidden shrink-0 items-center justify-between overflow-x-auto border-t bg-sunken px-1 py-0.5"
    >
      {Object.entries(KEYS).map(([name, text]) => (
        <Button key={name} {...keepsFocus} onClick={() => emulator.input(text)}>
          {name}
        </Button>
      ))}
      <Button {...keepsFocus} aria-pressed={useStore(control)} onClick={() => control.set(!control.get())}>
        Ctrl
      </Button>
      {ARROWS.map(([name, icon, final]) => (
        <IconButton key={name} {...keepsFocus} icon={icon} label={name} onClick={() => emulator.input(arrow(final))} />
      ))}
      <IconButton {...keepsFocus} icon={ClipboardPaste} label="Paste" onClick={paste} />
    </div>
  );
}
