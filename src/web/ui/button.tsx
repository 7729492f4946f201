import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { cx } from './classes.ts';

const base =
  'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium transition-colors disabled:pointer-events-none disabled:opacity-50';

const variants = {
  primary: 'bg-accent-fill text-on-accent hover:bg-accent-fill/90 focus-visible:outline-offset-2',
  plain:
    'border border-line-strong bg-surface hover:bg-hover aria-pressed:border-accent/40 aria-pressed:bg-accent-soft aria-pressed:text-accent',
  quiet: 'text-muted hover:bg-hover hover:text-ink aria-pressed:bg-accent-soft aria-pressed:text-accent',
  danger: 'border border-danger/40 bg-surface text-danger hover:bg-danger-soft',
};

type Props = ComponentProps<'button'> & { variant?: keyof typeof variants; icon?: LucideIcon };

export function Button({ variant = 'plain', icon: Icon, className, children, ...props }: Props) {
  return (
    <button
      type="button"
      className={cx(base, 'h-7 px-2.5 pointer-coarse:h-9 max-sm:h-9', variants[variant], className)}
      {...props}
    >
      {Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  variant = 'quiet',
  icon: Icon,
  label,
  className,
  ...props
}: Props & { icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={cx(base, 'size-7 pointer-coarse:size-8 max-sm:size-8', variants[variant], className)}
      {...props}
    >
      <Icon size={15} aria-hidden />
    </button>
  );
}
