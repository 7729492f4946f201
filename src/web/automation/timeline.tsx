import {
  CircleAlert,
  CircleCheck,
  CircleHelp,
  HardHat,
  LoaderCircle,
  type LucideIcon,
  MessageSquare,
  Pause,
  Play,
  Reply,
  Zap,
} from 'lucide-react';
import { describeEntry, type TimelineEntry } from '../../contract/index.ts';
import { Ticks } from '../ui/ticks.tsx';
import { useLatest } from './page.tsx';
import { formatTime, Part } from './parts.tsx';

const icons = { fire: Zap, report: MessageSquare, hat: HardHat, answer: Reply, paused: Pause, resumed: Play };

function lookOf(entry: TimelineEntry): [LucideIcon, string] {
  const status = 'status' in entry && entry.status;
  if (status === 'running') return [LoaderCircle, 'text-accent motion-safe:animate-spin'];
  if (status === 'failed') return [CircleAlert, 'text-danger'];
  if (status === 'blocked') return [CircleHelp, 'text-warn'];
  return status === 'done' ? [CircleCheck, 'text-ok'] : [icons[entry.type], 'text-muted'];
}

function Entry({ entry }: { entry: TimelineEntry }) {
  const [heading, text] = describeEntry(entry);
  const [Icon, colour] = lookOf(entry);
  return (
    <li className="flex gap-2.5 px-3 py-1.5">
      <Icon size={14} aria-hidden className={`mt-0.75 ${colour}`} />
      <div className="wrap-anywhere min-w-0 flex-1">
        <div className="flex @max-lg:flex-col items-baseline justify-between gap-x-3">
          <span className={text ? 'font-medium' : 'text-muted'}>{heading}</span>
          <time className="shrink-0 text-muted text-xs">{formatTime(entry.at)}</time>
        </div>
        {text && (
          <p className="whitespace-pre-wrap">
            <Ticks text={text} />
          </p>
        )}
      </div>
    </li>
  );
}

export function Timeline({ id }: { id: string }) {
  const { entries, foot } = useLatest(
    'orchestrator.timeline',
    id,
    'It has not fired yet. A dry run shows what its brain will be told.',
  );
  return (
    <Part title="Timeline">
      <ol className="divide-y rounded-lg border empty:hidden">
        {entries?.map((entry) => (
          <Entry key={entry.id} entry={entry} />
        ))}
      </ol>
      {foot}
    </Part>
  );
}
