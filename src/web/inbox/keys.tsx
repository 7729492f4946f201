import type { ReactNode } from 'react';

export const isTextField = (target: EventTarget): boolean =>
  target instanceof Element && target.matches('textarea, input:not([type=radio], [type=checkbox])');

export function KeyHint({ keys, children }: { keys: string; children?: ReactNode }) {
  return (
    <span className="inline-flex items-center gap-1 whitespace-nowrap">
      <kbd className="min-w-4.5 rounded border bg-surface px-1 text-center font-sans text-[11px] leading-4">{keys}</kbd>
      {children}
    </span>
  );
}
