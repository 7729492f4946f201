import { cx } from '../../ui/classes.ts';
import { useScene } from '../hooks.ts';
import { looks } from '../looks.ts';
import type { Flight } from '../signals.ts';

const SHOWN_HOPS = 6;

/** What the lines mean, and the relay chain that is highlighted, in words. */
export function Legend({ chain = [] }: { chain: Flight[] | undefined }) {
  const { names, links } = useScene();
  const hops = chain.slice(-SHOWN_HOPS);
  const path = [hops[0]?.from, ...hops.map(({ to }) => to)].map((id) => names.get(id ?? '') ?? 'a former agent');
  return (
    <div className="flex h-8 shrink-0 items-center gap-4 border-b px-4 text-muted text-xs">
      <p className="mr-auto truncate">
        {links.length === 0 && 'No links yet. Ask an agent to create teammates or subagents.'}
        {hops.length > 0 && (
          <>
            Relay chain:{' '}
            <span className="text-ink">{(chain.length > SHOWN_HOPS ? '… → ' : '') + path.join(' → ')}</span>
          </>
        )}
      </p>
      {Object.values(looks).map(({ name, className, dashes }) => (
        <span
          key={name}
          className={cx('flex items-center gap-1.5', (hops.length > 0 || links.length === 0) && '@max-2xl:hidden')}
        >
          <svg aria-hidden="true" width={20} height={2} className={className}>
            <path d="M0 1h20" stroke="currentColor" strokeWidth={1.5} strokeDasharray={dashes} />
          </svg>
          {name}
        </span>
      ))}
    </div>
  );
}
