import { CircleCheck, CircleX, LoaderCircle, RefreshCw, TriangleAlert } from 'lucide-react';
import type { Check } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { Ticks } from '../ui/ticks.tsx';

const statuses = {
  ok: { icon: CircleCheck, label: 'Fine', className: 'text-ok' },
  warning: { icon: TriangleAlert, label: 'Warning', className: 'text-warn' },
  failed: { icon: CircleX, label: 'Failed', className: 'text-danger' },
};

export function Finding({ status, detail, fix }: Pick<Check, 'status' | 'detail' | 'fix'>) {
  const { icon: Icon, label, className } = statuses[status];
  return (
    <li className="flex gap-2">
      <Icon size={14} role="img" aria-label={label} className={`mt-[3px] ${className}`} />
      <div className="flex min-w-0 flex-1 flex-col gap-1 break-words">
        <p>
          <Ticks text={detail} />
        </p>
        {fix && (
          <p className="-mt-1 text-muted">
            <Ticks text={fix.text} />
          </p>
        )}
        {fix?.command && <Command text={fix.command} />}
      </div>
    </li>
  );
}

export function CheckAgain() {
  const { isFetching, refetch } = useOperation('doctor.run', {});
  return (
    <Button
      icon={isFetching ? LoaderCircle : RefreshCw}
      aria-busy={isFetching}
      onClick={() => refetch({ cancelRefetch: false })}
      className="motion-safe:aria-busy:*:animate-spin"
    >
      Check again
    </Button>
  );
}

/** What `crewdeck doctor` says, by provider. */
export function Checks() {
  const query = useOperation('doctor.run', {});
  const checks = query.data;
  if (query.error) return <PartNotLoaded what="The checks" query={query} />;
  if (!checks)
    return <p className="rounded-lg border px-3 py-2.5 text-muted">Checking programs, logins and sandboxes…</p>;
  return (
    <div className="divide-y rounded-lg border">
      {[...new Set(checks.map(({ subject }) => subject))].map((subject) => (
        <div key={subject} className="flex @lg:flex-row flex-col gap-x-3 gap-y-1 px-3 py-2.5">
          <h3 className="@lg:w-24 shrink-0 truncate font-medium">{subject}</h3>
          <ul aria-label={`Checks of ${subject}`} className="flex min-w-0 flex-1 flex-col gap-1.5">
            {checks
              .filter((check) => check.subject === subject)
              .map((check) => (
                <Finding key={check.topic + check.detail} {...check} />
              ))}
          </ul>
        </div>
      ))}
    </div>
  );
}
