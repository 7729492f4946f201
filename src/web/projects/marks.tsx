import {
  ChevronDown,
  ChevronsUp,
  ChevronUp,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleSlash,
  Equal,
  Eye,
  type LucideIcon,
} from 'lucide-react';
import { type Column, columnNames, type Priority } from '../../contract/index.ts';

type Mark = { icon: LucideIcon; tone: string };

export const priorityMarks: Record<Priority, Mark & { name: string }> = {
  critical: { name: 'Critical', icon: ChevronsUp, tone: 'text-danger' },
  high: { name: 'High', icon: ChevronUp, tone: 'text-warn' },
  medium: { name: 'Medium', icon: Equal, tone: 'text-muted' },
  low: { name: 'Low', icon: ChevronDown, tone: 'text-muted' },
};

const columnMarks: Record<Column, Mark> = {
  backlog: { icon: CircleDashed, tone: 'text-muted' },
  in_progress: { icon: CircleDot, tone: 'text-accent' },
  review: { icon: Eye, tone: 'text-accent' },
  done: { icon: CircleCheck, tone: 'text-ok' },
  wont_do: { icon: CircleSlash, tone: 'text-muted' },
};

export function PriorityMark({ priority }: { priority: Priority }) {
  const { name, icon: Icon, tone } = priorityMarks[priority];
  return (
    <span className={`flex items-center gap-0.5 ${tone}`}>
      <Icon size={13} aria-hidden />
      {name}
    </span>
  );
}

/** `named`: the column's name stands beside it. */
export function ColumnMark({ column, named }: { column: Column; named?: boolean }) {
  const { icon: Icon, tone } = columnMarks[column];
  return <Icon size={14} role="img" aria-hidden={named} aria-label={columnNames[column]} className={tone} />;
}
