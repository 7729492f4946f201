import { Ellipsis, Pause, Pencil, Play, Trash2, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentSetup, Schedule } from '../../contract/index.ts';
import { barClass } from '../changes/parts.tsx';
import { useFolder } from '../data/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { FormDialog } from '../ui/form.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';

const tones = {
  plain: 'bg-hover text-muted',
  accent: 'bg-accent-soft text-accent',
  ok: 'bg-ok-soft text-ok',
  warn: 'bg-warn-soft text-warn',
  danger: 'bg-danger-soft text-danger',
};
const looks = {
  active: ['Active', 'accent'],
  blocked: ['Blocked', 'warn'],
  paused: ['Paused', 'warn'],
  done: ['Done', 'ok'],
  running: ['Running', 'accent'],
  waiting: ['Needs you', 'warn'],
  completed: ['Completed', 'plain'],
  failed: ['Failed', 'danger'],
  stopped: ['Stopped', 'plain'],
  interrupted: ['Interrupted', 'warn'],
} as const;

export function Badge({ status }: { status: keyof typeof looks }) {
  const [label, tone] = looks[status];
  return <span className={cx('shrink-0 rounded px-1.5 font-medium text-xs/5', tones[tone])}>{label}</span>;
}

/** Making a format takes far longer than using it. */
const formats = new Map<string | undefined, Intl.DateTimeFormat>();

/** In `timeZone`, or else the browser's. */
export function formatTime(time: number | string, timeZone?: string): string {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat(undefined, {
      weekday: 'short',
      day: 'numeric',
      month: 'short',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
      timeZone,
    });
  formats.set(timeZone, format);
  return format.format(new Date(time));
}

/** A time in the browser's zone, which says so where its schedule reads another. */
export function formatSlot(time: number | string, schedule: Schedule | null): string {
  const here = formatTime(time);
  return schedule && formatTime(time, schedule.tz) !== here ? `${here} your time` : here;
}

export function Setup({ of: { folderId, providerId, model, mode, approval } }: { of: AgentSetup }) {
  return [useFolder(folderId)?.name, model ? `${providerId}/${model}` : providerId, mode, approval]
    .filter(Boolean)
    .join(' · ');
}

/** A page's name and status, with its controls as children. */
export function TitleBar({
  title,
  status,
  children,
}: {
  title: string;
  status?: keyof typeof looks;
  children: ReactNode;
}) {
  return (
    <div className={barClass}>
      <div className="flex min-w-0 flex-1 @max-xl:basis-full basis-40 items-center gap-2">
        <h2 className="truncate font-semibold">{title}</h2>
        {status && <Badge status={status} />}
      </div>
      {children}
    </div>
  );
}

/** A page of a main column and, where there is room, a side one. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }) {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto grid max-w-6xl @3xl:grid-cols-[1fr_20rem] items-start gap-x-8 gap-y-5 p-4">
        <div className="flex min-w-0 flex-col gap-5">{children}</div>
        <div className="@container flex min-w-0 flex-col gap-5">{side}</div>
      </div>
    </div>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="flex flex-col gap-1.5">
      <h3 className="font-medium text-muted text-xs">{title}</h3>
      {children}
    </section>
  );
}

export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="flex flex-col gap-1">
      {Object.entries(of).map(([name, value]) => (
        <div key={name} className="flex gap-3">
          <dt className="w-18 shrink-0 text-muted">{name}</dt>
          <dd className="wrap-anywhere min-w-0">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface ControlsProps {
  name: string;
  /** The label of the button that ends a pause, if there is one to end. */
  resume: string | false;
  onPause(paused: boolean): unknown;
  /** Absent while it cannot run. */
  onRun?: () => unknown;
  onDelete(): Promise<unknown>;
  /** What deleting does. */
  consequence: string;
  form(onClose: () => void): ReactNode;
}

export function Controls({ name, resume, onPause, onRun, onDelete, consequence, form }: ControlsProps) {
  const [open, setOpen] = useState<'edit' | 'delete'>();
  const close = () => setOpen(undefined);
  return (
    <div className="relative flex items-center gap-2">
      <Button icon={Zap} title="Run now" disabled={!onRun} onClick={({ detail }) => detail < 2 && onRun?.()}>
        <span className="@max-lg:in-[li]:sr-only">Run now</span>
      </Button>
      <Button icon={resume ? Play : Pause} className="w-22" onClick={({ detail }) => detail < 2 && onPause(!resume)}>
        {resume || 'Pause'}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}>
        <MenuItem icon={Pencil} onClick={() => setOpen('edit')}>
          Edit…
        </MenuItem>
        <MenuItem icon={Trash2} danger onClick={() => setOpen('delete')}>
          Delete…
        </MenuItem>
      </Menu>
      {open === 'edit' && form(close)}
      {open === 'delete' && (
        <FormDialog danger title={`Delete “${name}”?`} action="Delete" onSubmit={onDelete} onClose={close}>
          <p>{consequence}</p>
        </FormDialog>
      )}
    </div>
  );
}
