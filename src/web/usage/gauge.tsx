import { type BudgetLevel, formatShare } from '../../contract/index.ts';
import { cx } from '../ui/classes.ts';

const fills = { ok: 'fill-accent-fill', warning: 'fill-warn', reached: 'fill-danger' };
const inks = { ok: 'text-muted', warning: 'text-warn', reached: 'text-danger' };

/** Decoration: the figure stands beside it. */
export function Bar({ share, level = 'ok' }: { share: number; level?: BudgetLevel }) {
  return (
    <svg aria-hidden className="h-1.5 w-full min-w-0 rounded-full bg-hover">
      <rect width={`${Math.min(share, 1) * 100}%`} height="100%" className={fills[level]} />
    </svg>
  );
}

export function Gauge({ share, level }: { share: number; level: BudgetLevel }) {
  return (
    <div className="flex @lg:w-44 w-13 shrink-0 @max-lg:flex-col-reverse items-center gap-x-2 gap-y-1">
      <Bar share={share} level={level} />
      <span className={cx('w-13 shrink-0 text-right text-xs', inks[level])}>
        {level === 'reached' ? 'Reached' : formatShare(share)}
      </span>
    </div>
  );
}
