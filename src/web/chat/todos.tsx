import { ChevronRight, Circle, CircleCheck, CircleDot, ListTodo } from 'lucide-react';
import type { Todo } from '../../contract/index.ts';
import { cx } from '../ui/classes.ts';

const MARKS = {
  pending: { icon: Circle, label: 'To do', className: 'text-muted' },
  in_progress: { icon: CircleDot, label: 'In progress', className: 'text-accent' },
  completed: { icon: CircleCheck, label: 'Done', className: 'text-ok' },
};

export function Todos({ todos }: { todos: Todo[] }) {
  if (todos.length === 0) return null;
  const done = todos.filter(({ status }) => status === 'completed').length;
  return (
    <details className="group rounded-lg border">
      <summary className="flex h-7 cursor-default list-none items-center gap-2 rounded-lg px-3 hover:bg-hover">
        <ListTodo size={14} aria-hidden className="text-muted" />
        <span className="shrink-0 font-medium normal-nums">
          To-dos {done}/{todos.length}
        </span>
        <span className="truncate text-muted group-open:hidden">
          {todos.find(({ status }) => status === 'in_progress')?.text}
        </span>
        <ChevronRight size={14} aria-hidden className="ml-auto text-muted group-open:rotate-90" />
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul tabIndex={0} aria-label="To-dos" className="max-h-40 space-y-0.5 overflow-y-auto px-3 pt-0.5 pb-2">
        {todos.map(({ text, status }, index) => {
          const { icon: Icon, label, className } = MARKS[status];
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a to-do has no identity but its place
            <li key={index} className={cx('wrap-anywhere flex gap-2', status === 'completed' && 'text-muted')}>
              <Icon size={14} role="img" aria-label={label} className={cx('mt-[3px]', className)} />
              {text}
            </li>
          );
        })}
      </ul>
    </details>
  );
}
