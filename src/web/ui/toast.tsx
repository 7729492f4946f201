import { X } from 'lucide-react';
import { createStore, useStore } from '../data/store.ts';
import { Button, IconButton } from './button.tsx';
import { cx, popupClass } from './classes.ts';

interface Toast {
  text: string;
  tone?: 'danger';
  undo?: () => void;
}

const SHOWN_MS = 8000;
const toasts = createStore<Toast[]>([]);
const dismiss = (gone: Toast) => toasts.set(toasts.get().filter((other) => other !== gone));

export function toast(text: string, options?: Omit<Toast, 'text'>): void {
  const added = { text, ...options };
  toasts.set([
    ...toasts
      .get()
      .filter((other) => other.text !== text)
      .slice(-2),
    added,
  ]);
  setTimeout(() => dismiss(added), SHOWN_MS);
}

function takeBack(shown: Toast): void {
  dismiss(shown);
  shown.undo?.();
}

/** What the latest Undo button that is still shown does. */
export function latestUndo(): (() => void) | undefined {
  const shown = toasts.get().findLast(({ undo }) => undo);
  return shown && (() => takeBack(shown));
}

export function Toasts() {
  return (
    <div role="status" className="pointer-events-none fixed inset-x-3 top-3 z-50 flex flex-col items-center gap-2">
      {useStore(toasts).map((shown) => (
        <div
          key={shown.text}
          className={cx(popupClass, 'pointer-events-auto flex max-w-lg items-center gap-2 py-1 pr-1 pl-3')}
        >
          <span className={cx('min-w-0 break-words py-1', shown.tone === 'danger' && 'text-danger')}>{shown.text}</span>
          {shown.undo && (
            <Button title="Ctrl or Cmd + Z" onClick={() => takeBack(shown)}>
              Undo
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
