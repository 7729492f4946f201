import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Conflict, Skipped } from '../../contract/index.ts';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { Empty } from '../ui/empty.tsx';
import { Ticks } from '../ui/ticks.tsx';

const tones = { plain: 'bg-sunken text-muted', warn: 'bg-warn-soft text-warn', danger: 'bg-danger-soft text-danger' };

export const barClass = 'flex min-h-10 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b px-3 py-1.5';

export function Notice(props: { tone?: keyof typeof tones; actions?: ReactNode; children: ReactNode }) {
  return (
    <div
      className={cx('flex shrink-0 flex-wrap items-center gap-2 border-b px-3 py-1.5', tones[props.tone ?? 'plain'])}
    >
      <p className="wrap-anywhere min-w-0 flex-1 basis-64 whitespace-pre-wrap">{props.children}</p>
      {props.actions && <div className="flex flex-wrap gap-2 text-ink">{props.actions}</div>}
    </div>
  );
}

export function NotLoaded({ what, error, retry }: { what: string; error: Error; retry(): unknown }) {
  return (
    <Empty
      icon={CircleAlert}
      title={`${what} did not load`}
      action={<Button onClick={() => retry()}>Try again</Button>}
    >
      {error.message}
    </Empty>
  );
}

/** `NotLoaded` for one part of a view or a dialog. It shows nothing unless the query has failed. */
export function PartNotLoaded({
  what,
  query: { error, refetch },
}: {
  what: string;
  query: { error: Error | null; refetch(): unknown };
}) {
  if (!error) return null;
  return (
    <div role="alert" className="flex items-center gap-2 rounded-md bg-danger-soft py-1 pr-1 pl-2.5">
      <p className="wrap-anywhere min-w-0 flex-1 text-danger">
        {what} did not load. <Ticks text={error.message} />
      </p>
      <Button onClick={() => refetch()}>Try again</Button>
    </div>
  );
}

/** On one line. The directory gives way before the file's name does. */
export function PathHeading({ path, className }: { path: string; className?: string }) {
  const cut = path.lastIndexOf('/');
  return (
    <h3 title={path} aria-label={path} className={cx('flex min-w-0 font-mono text-xs', className)}>
      {cut > 0 && <span className="min-w-[2ch] shrink-[9999] truncate text-muted">{path.slice(0, cut)}</span>}
      <span className="truncate font-medium">{path.slice(Math.max(cut, 0))}</span>
    </h3>
  );
}

/** Text of any length, as it is, in a box that scrolls. */
export function Listing({ label, text }: { label: string; text: string }) {
  if (!text) return null;
  return (
    <figure aria-label={label} className="flex flex-col gap-1 text-xs">
      <figcaption className="wrap-anywhere font-medium">{label}</figcaption>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="wrap-anywhere max-h-44 overflow-y-auto whitespace-pre-wrap rounded-md border bg-sunken px-2.5 py-1.5 font-mono leading-5"
      >
        {text.split(/(?<=\n)/).map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its place
          <span key={index} className="block pl-[2ch] -indent-[2ch]">
            {line}
          </span>
        ))}
      </pre>
    </figure>
  );
}

export const LeftOut = ({ skipped }: { skipped: Skipped[] }) => (
  <Listing label="Left out" text={skipped.map(({ path, reason }) => `${path}: ${reason}`).join('\n')} />
);

export function Conflicts({ conflicts }: { conflicts: Conflict[] }) {
  const plain = conflicts.filter(({ excerpt }) => !excerpt);
  return (
    <>
      {conflicts.map(({ path, reason, excerpt }) => (
        <Listing key={path} label={`${path}: ${reason}`} text={excerpt} />
      ))}
      <Listing label="Files in conflict" text={plain.map(({ path, reason }) => `${path}: ${reason}`).join('\n')} />
    </>
  );
}
