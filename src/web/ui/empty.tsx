import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** What a view shows when it has nothing: why, and what to do next. */
export function Empty({
  icon: Icon,
  title,
  action,
  children,
}: {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1 px-6 py-12 text-center">
      <Icon size={24} aria-hidden className="mb-2 text-muted" />
      <h2 className="font-medium text-base">{title}</h2>
      <p className="text-balance text-muted">{children}</p>
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}
