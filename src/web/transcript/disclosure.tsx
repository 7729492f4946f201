import { ChevronRight, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { cx } from '../ui/classes.ts';

export interface Toggle {
  open: boolean;
  onToggle(): void;
}

/** The one line that stands for a step of the agent's work, and opens it. */
export function Disclosure({
  icon: Icon,
  open,
  onToggle,
  children,
}: Toggle & { icon: LucideIcon; children: ReactNode }) {
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onToggle}
      className="-mx-1.5 flex h-7 pointer-coarse:h-9 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-muted text-sm hover:bg-hover"
    >
      <Icon size={14} aria-hidden />
      {children}
      <ChevronRight size={14} aria-hidden className={cx('ml-auto', open && 'rotate-90')} />
    </button>
  );
}
