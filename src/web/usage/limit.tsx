import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Budget, describeUse, formatLimit, isLimited } from '../../contract/index.ts';
import { IconButton } from '../ui/button.tsx';
import { Gauge } from './gauge.tsx';
import LimitDialog from './limit-dialog.tsx';

/** One owner's limit with its use, and the way to change it. It saves by itself, so keep it outside a form. */
export function LimitLine({ budget, children }: { budget: Budget; children?: ReactNode }) {
  const { scope, id, name, limit, isDefault, share, level } = budget;
  const [editing, setEditing] = useState(false);
  return (
    <div className="flex items-center gap-3">
      <div className="min-w-0 flex-1 break-words">
        {children}
        <p className="text-muted text-xs">
          <span className="text-ink">{formatLimit(limit)}</span>
          {isDefault && isLimited(limit) && ' (default)'}
          <span className="@max-lg:hidden"> · </span>
          <span className="@max-lg:block">{describeUse(budget)}</span>
        </p>
      </div>
      {isLimited(limit) && <Gauge share={share} level={level} />}
      <IconButton icon={Pencil} label={`Change the limit for ${name}`} onClick={() => setEditing(true)} />
      {editing && <LimitDialog scope={scope} id={id} onClose={() => setEditing(false)} />}
    </div>
  );
}
